"""The base model: maximum likelihood over the first front end's frames and their deltas."""

import logging
from dataclasses import replace

import numpy as np
from msgspec import structs

from isoword.corpus.findings import some
from isoword.errors import IsowordError
from isoword.features.endpoints import ENDPOINTS, has_sound
from isoword.features.normalise import Normaliser
from isoword.features.observations import FeatureSet
from isoword.features.projection import delta_matrix, project
from isoword.features.speech import group
from isoword.model.model import Member, Model
from isoword.settings import ModelSettings
from isoword.training.data import WordModels
from isoword.training.examples import Examples
from isoword.training.likelihood import Trainer

log = logging.getLogger(__name__)

FEW_SPEAKERS = 12  # up to this many, even the base model trains on warped copies
SLOWEST_TAKE = 1.3  # times the usual length of the longest word
ECHO_S = 0.3  # that a room adds to a word


def train_base(examples: Examples, settings: ModelSettings, *, seed: int) -> Model:
    """Every system starts from this model."""
    if not has_sound(examples.speech).any():
        raise IsowordError("every training utterance is digital silence; is corpus.channel the right one?")
    normaliser, matrix = Normaliser.fit(examples.speech), delta_matrix(examples.speech.dimensions)
    speakers = examples.speaker_count
    warped = examples.worth_augmenting(settings) and speakers <= FEW_SPEAKERS
    data = examples.training_set(warped=warped, seed=seed)
    features = project(normaliser(data.speech), matrix)
    data = data.with_features(replace(features, loudness=data.speech.loudness))  # for the flat start
    trainer = Trainer(settings, np.random.default_rng(seed), whole_words=examples.lexicon is None)
    models = trainer.from_flat_start(data, speakers)
    return Model(
        feature_sets=[FeatureSet(examples.front_ends[0], normaliser)],
        members=[Member(matrix, models.tying, models.pool)],
        lexicon=examples.lexicon,
        spelled=examples.spelled,
        vocabulary=sorted(set(examples.words)),
        steps=trainer.steps,
        unused=_too_short(examples, models),
        augmented=warped,
        endpoints=structs.replace(ENDPOINTS, longest_s=_longest_s(examples)),
    )


def _longest_s(examples: Examples) -> float:
    """How long the trimmed span of one word can well be."""
    word = np.unique(np.array(examples.words, object), return_inverse=True)[1]
    frames = max(np.median(examples.speech.lengths[takes]) for takes in group(word))
    return float(SLOWEST_TAKE * frames * examples.front_ends[0].hop_s + ECHO_S)


def _too_short(examples: Examples, models: WordModels) -> list[str]:
    """The ids of the utterances that their own word can't produce."""
    loglik = models.statistics().loglik[: len(examples.ids)]
    unused = [examples.ids[u] for u in np.flatnonzero(loglik == -np.inf).tolist()]
    if len(unused) == len(examples.ids):
        raise IsowordError("every training utterance is too short for its word's states; lower model.states")
    if unused:
        names = some(unused, separator=", ")
        log.warning(
            "%d training utterances are too short for their words, and go unused: %s", len(unused), names
        )
    return unused
