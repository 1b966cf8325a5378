"""The part of a model that tells whether one of its words was said at all."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from isoword.model.measures import Fit, Shape
from isoword.model.pool import Pool

Kind = Literal["linear", "network", "encoder"]
"""Members are of three kinds, by where their features come from. Each kind tells something else."""

KINDS: tuple[Kind, ...] = get_args(Kind)
FITS = tuple(f"{kind} {name}" for kind in KINDS for name in Fit._fields)
MEASURES = (*FITS, *Shape._fields, "drift", "lead", "over junk")


class JunkModel(NamedTuple):
    """A mixture of Gaussians for the sounds of the user's own junk."""

    member: int  # whose features it describes
    pool: Pool  # of one state


@dataclass(frozen=True)
class Verifier:
    """A multinomial logistic model: each kind of junk competes with a word as the cause of a sound."""

    weights: np.ndarray  # (kinds of junk, measures + 1) from centred measures and a 1 to each kind's log odds
    centre: np.ndarray  # (measures,) their means on the model's own words
    adapted_centre: np.ndarray  # the same without the members that can't adapt to a speaker
    rivals: list[str]  # training's commonest words, which a narrower vocabulary must tell from its own
    decibel: float  # in the units of the loudness track
    junk: JunkModel | None = None

    def probability(self, measures: np.ndarray, *, adapted: bool) -> np.ndarray:
        """(utterances, measures) -> (utterances,) that the sound is a word and not junk."""
        centred = measures - (self.adapted_centre if adapted else self.centre)
        log_odds = (centred[:, None] * self.weights[:, :-1]).sum(axis=2) + self.weights[:, -1]
        return np.exp(-np.logaddexp(0, np.logaddexp.reduce(log_odds, axis=1)))
