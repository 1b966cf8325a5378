"""The part of a model that tells whether one of its words was said at all."""

from dataclasses import dataclass

import numpy as np

from isoword.model.measures import Fit, Shape

MEASURES = (*Fit._fields, *Shape._fields, "lead")
JUNK = ("other word", "talk", "noise", "several words")


@dataclass(frozen=True)
class Verifier:
    """A multinomial logistic model: each kind of junk competes with a word as the cause of a sound."""

    weights: np.ndarray  # (kinds of junk, measures + 1) from the measures and a 1 to each kind's log odds
    rivals: list[str]  # training's commonest words, which a narrower vocabulary must tell from its own
    decibel: float  # in the units of the loudness track

    def probability(self, measures: np.ndarray) -> np.ndarray:
        """(utterances, measures) -> (utterances,) that the sound is a word and not junk."""
        log_odds = (measures[:, None] * self.weights[:, :-1]).sum(axis=2) + self.weights[:, -1]
        return np.exp(-np.logaddexp(0, np.logaddexp.reduce(log_odds, axis=1)))
