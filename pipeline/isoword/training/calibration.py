"""Fitting a model's confidence to fresh copies of its own training speech."""

import logging
from collections import Counter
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
from isoword.training.junk_weights import WEIGHTS

log = logging.getLogger(__name__)

USUAL_SCALE = 0.03  # on held-out speakers, the best lay between 0.02 and 0.04
SCALE_DEVIATION = 0.2  # of its logarithm, beforehand; the few errors of a good model say little
SCALES = np.geomspace(0.005, 0.2, 38)  # a tenth apart
LEAST_RIGHT = 10  # copies; with fewer, the model is too poor for a calibration
# Without noisy rooms, fresh copies are easier than new speech. This much of junk's log odds makes up for it.
ALLOWANCE_WITHOUT_ROOMS = 2.0
MOST_RIVALS = 200
USUAL_CONTRAST_DB = 40.0  # between the peak of a clip and its quietest frame


def calibrate(model: Model, examples: Examples, *, seed: int) -> Model:
    """The model with the scale of its posteriors, and with a verifier."""
    clips, words = fresh_copies(examples, seed=seed)
    vocabulary, truth = np.unique(np.array(words, object), return_inverse=True)
    fresh = Hearing(model, vocabulary.tolist(), clips)
    own = fresh.loglik[np.arange(len(truth)), truth]
    usable = fresh.has_word & np.isfinite(own)
    right = usable & (own == fresh.loglik.max(axis=1))
    if right.sum() < LEAST_RIGHT:
        log.warning("the model recognises hardly any of its own words, so its confidence is not calibrated")
        return model

    scale = best_scale(fresh.loglik[usable] - own[usable, None])
    log.info("confidence: %d of %d fresh copies right, scale %.3f", right.sum(), len(right), scale)
    rivals = [word for word, _ in Counter(examples.words).most_common(MOST_RIVALS)]
    uncentred = Verifier(_usual_weights(examples), rivals, _decibel(examples))
    verifier = _centred(uncentred, fresh.measures(scale, uncentred)[right].mean(axis=0))
    model = replace(model, decoding=structs.replace(model.decoding, scale=scale), verifier=verifier)
    return (
        replace(model, verifier=with_junk(model, examples, fresh, right, seed=seed))
        if examples.junk
        else model
    )


def best_scale(scores: np.ndarray) -> float:
    """The likeliest scale of the posterior. scores: (utterances, words), each less that of the true word."""
    losses = [logsumexp(scale * scores.astype(float), axis=1).sum() for scale in SCALES]
    surprise = (np.log(SCALES / USUAL_SCALE) / SCALE_DEVIATION) ** 2 / 2
    return round(float(SCALES[np.argmin(losses + surprise)]), 4)


def _usual_weights(examples: Examples) -> np.ndarray:
    unused = np.zeros(len(WEIGHTS["constant"]))
    weights = np.array([WEIGHTS.get(name, unused) for name in (*MEASURES, "constant")]).T
    if not examples.has_copies:
        weights[:, -1] -= ALLOWANCE_WITHOUT_ROOMS
    return weights


def _centred(verifier: Verifier, centre: np.ndarray) -> Verifier:
    """With each measure counted from `centre`, its mean on the model's own words."""
    weights, constants = verifier.weights[:, :-1], verifier.weights[:, -1]
    return replace(verifier, weights=np.column_stack([weights, constants - weights @ centre]))


def _decibel(examples: Examples) -> float:
    """In the units of the loudness track. Those of the user's own frames can only be guessed."""
    clock, speech = examples.front_ends[0], examples.speech
    if isinstance(clock, Mfcc):
        return float(np.sqrt(len(clock.filters)))
    assert speech.loudness is not None
    contrasts = [np.ptp(level) for level in np.split(speech.loudness, speech.bounds[1:-1])]
    return float(np.mean(contrasts)) / USUAL_CONTRAST_DB or 1.0
