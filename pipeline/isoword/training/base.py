"""The base model: maximum likelihood over MFCCs and their deltas."""

import logging

import numpy as np

from isoword.corpus.findings import some
from isoword.corpus.manifest import Lexicon
from isoword.errors import IsowordError
from isoword.features.endpoints import has_sound
from isoword.features.mfcc import Mfcc
from isoword.features.normalise import Normaliser
from isoword.features.projection import delta_matrix, project
from isoword.model.model import Member, Model
from isoword.settings import ModelSettings
from isoword.training.data import Examples
from isoword.training.likelihood import Trainer

log = logging.getLogger(__name__)

FEW_SPEAKERS = 12  # up to this many, even the base model trains on warped copies


def train_base(
    examples: Examples,
    settings: ModelSettings,
    *,
    mfcc: Mfcc | None,
    lexicon: Lexicon | None,
    spelled: bool,
    seed: int,
) -> Model:
    """Every system starts from this model."""
    if not has_sound(examples.speech).any():
        raise IsowordError("every training utterance is digital silence; is corpus.channel the right one?")
    normaliser, matrix = Normaliser.fit(examples.speech), delta_matrix(examples.speech.dimensions)
    speakers = int(examples.speech.speakers.max()) + 1
    augmented = examples.worth_augmenting(settings) and speakers <= FEW_SPEAKERS
    data = examples.labelled(lexicon, mfcc, augmented=augmented)
    data = data.seen_as(project(normaliser(data.speech), matrix))
    trainer = Trainer(settings, np.random.default_rng(seed), whole_words=lexicon is None)
    fit = trainer.train(data, speakers)
    unused = [
        name for name, loglik in zip(examples.ids, fit.statistics().loglik, strict=False) if loglik == -np.inf
    ]
    if len(unused) == len(examples.ids):
        raise IsowordError("every training utterance is too short for its word's states; lower model.states")
    if unused:
        names = some(unused, separator=", ")
        log.warning(
            "%d training utterances are too short for their words, and go unused: %s", len(unused), names
        )
    members = [Member(matrix, fit.tying, fit.pool)]
    return Model(
        mfcc,
        normaliser,
        members,
        lexicon,
        spelled,
        sorted(set(examples.words)),
        trainer.steps,
        unused,
        augmented,
    )
