"""Fitting a model's confidence to fresh copies of its own training speech."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs
from scipy.special import logsumexp

from isoword.features.mfcc import Mfcc
from isoword.model.model import Model
from isoword.model.verifier import MEASURES, Verifier
from isoword.training.examples import Examples
from isoword.training.fresh import fresh_copies
from isoword.training.hearing import Hearing
from isoword.training.junk import with_junk
from isoword.training.junk_weights import WEIGHTS, WEIGHTS_WITH_ENCODER

log = logging.getLogger(__name__)

USUAL_SCALE = 0.03  # on held-out speakers, the best lay between 0.02 and 0.04
USUAL_SCALE_WITH_ENCODER = 0.011  # its members' scores lie further apart
SCALE_DEVIATION = 0.2  # of its logarithm, beforehand; the few errors of a good model say little
SCALES = np.geomspace(0.002, 0.2, 47)  # a tenth apart
LEAST_RIGHT = 10  # copies; with fewer, the model is too poor for a calibration
# Without noisy rooms, fresh copies are easier than new speech. This much of junk's log odds makes up for it.
ALLOWANCE_WITHOUT_ROOMS = 2.0
MOST_RIVALS = 200
USUAL_CONTRAST_DB = 40.0  # between the peak of a clip and its quietest frame


def calibrate(model: Model, examples: Examples, *, seed: int) -> Model:
    """The model with the scale of its posteriors, and with a verifier."""
    (clips, words), decibel = fresh_copies(examples, seed=seed), _decibel(examples)
    vocabulary, truth = np.unique(np.array(words, object), return_inverse=True)
    fresh = Hearing(model, vocabulary.tolist(), clips, decibel)
    own = fresh.loglik[np.arange(len(truth)), truth]
    usable = fresh.has_word & np.isfinite(own)
    right = usable & (own == fresh.loglik.max(axis=1))
    if right.sum() < LEAST_RIGHT:
        log.warning("the model recognises hardly any of its own words, so its confidence is not calibrated")
        return model

    has_encoder = len(model.feature_sets) > 1
    usual_scale = USUAL_SCALE_WITH_ENCODER if has_encoder else USUAL_SCALE
    scale = best_scale(fresh.loglik[usable] - own[usable, None], usual_scale)
    log.info("confidence: %d of %d fresh copies right, scale %.3f", right.sum(), len(right), scale)
    verifier = Verifier(
        weights=_weights(WEIGHTS_WITH_ENCODER if has_encoder else WEIGHTS, has_rooms=examples.has_copies),
        centre=fresh.measures(scale)[right].mean(axis=0),
        adapted_centre=fresh.measures(scale, adapted=True)[right].mean(axis=0),
        rivals=[word for word, _ in Counter(examples.words).most_common(MOST_RIVALS)],
        decibel=decibel,
    )
    model = replace(model, decoding=structs.replace(model.decoding, scale=scale), verifier=verifier)
    if examples.junk:
        model = replace(model, verifier=with_junk(model, examples, fresh, right, seed=seed))
    return model


def best_scale(scores: np.ndarray, usual: float) -> float:
    """The likeliest scale of the posterior. scores: (utterances, words), each less that of the true word."""
    losses = [logsumexp(scale * scores.astype(float), axis=1).sum() for scale in SCALES]
    surprise = (np.log(SCALES / usual) / SCALE_DEVIATION) ** 2 / 2
    return round(float(SCALES[np.argmin(losses + surprise)]), 4)


def _weights(table: Mapping[str, Sequence[float]], *, has_rooms: bool) -> np.ndarray:
    unused = np.zeros(len(table["constant"]))
    weights = np.array([table.get(name, unused) for name in (*MEASURES, "constant")]).T
    if not has_rooms:
        weights[:, -1] -= ALLOWANCE_WITHOUT_ROOMS
    return weights


def _decibel(examples: Examples) -> float:
    """In the units of the loudness track. Those of the user's own frames can only be guessed."""
    clock, speech = examples.front_ends[0], examples.speech
    if isinstance(clock, Mfcc):
        return float(np.sqrt(len(clock.filters)))
    assert speech.loudness is not None
    contrasts = [np.ptp(level) for level in np.split(speech.loudness, speech.bounds[1:-1])]
    return float(np.mean(contrasts)) / USUAL_CONTRAST_DB or 1.0
