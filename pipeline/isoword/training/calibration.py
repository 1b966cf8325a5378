"""Fitting a model's confidence to its own training data."""

from collections import Counter
from dataclasses import replace

import numpy as np

from isoword.features.mfcc import Mfcc
from isoword.model.model import Model
from isoword.model.verifier import MEASURES, Verifier
from isoword.training.examples import Examples

MOST_RIVALS = 200
USUAL_CONTRAST_DB = 40.0  # between the peak of a clip and its quietest frame

# The log odds of each kind of junk against a word, from held-out speakers of several corpora.
USUAL_WEIGHTS = {
    "match": (0.5, -3.8, -1.8, 0.8),
    "match_by_state": (-1.2, -0.1, -2.0, 0.2),
    "worst_match": (-2.5, -1.5, 1.9, 0.0),
    "advantage": (-0.8, -3.2, -6.2, 0.5),
    "advantage_by_state": (-1.6, -2.9, -3.5, -0.8),
    "worst_advantage": (0.2, 2.0, -0.6, 0.1),
    "unexplained": (0.5, 0.5, 1.0, -0.2),
    "length": (-1.6, -2.0, -1.7, 0.5),
    "slow": (-3.6, -3.1, -0.1, 0.0),
    "fast": (-1.1, -1.2, 0.6, 0.6),
    "uneven": (2.1, 3.4, 1.8, 0.8),
    "contrast": (4.4, 4.3, -1.0, 0.2),
    "loud_outside": (1.7, 1.3, 1.6, 1.9),
    "energy_outside": (0.0, 0.9, 0.5, 0.6),
    "pause": (-0.3, 0.5, 0.4, 1.4),
    "lead": (-0.8, -0.7, -1.4, -0.6),
    "constant": (-6.6, -5.4, 4.2, -6.2),
}


def calibrate(model: Model, examples: Examples) -> Model:
    weights = np.array([USUAL_WEIGHTS[name] for name in (*MEASURES, "constant")]).T
    rivals = [word for word, _ in Counter(examples.words).most_common(MOST_RIVALS)]
    return replace(model, verifier=Verifier(weights, rivals, _decibel(examples)))


def _decibel(examples: Examples) -> float:
    """In the units of the loudness track. Those of the user's own frames can only be guessed."""
    clock, speech = examples.front_ends[0], examples.speech
    if isinstance(clock, Mfcc):
        return float(np.sqrt(len(clock.filters)))
    assert speech.loudness is not None
    contrasts = [np.ptp(level) for level in np.split(speech.loudness, speech.bounds[1:-1])]
    return float(np.mean(contrasts)) / USUAL_CONTRAST_DB or 1.0
