"""The pool of Gaussian-mixture states that all words draw on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isoword.features.speech import bounds_of

STAY, NEXT, SKIP = range(3)
BITS = 1 / np.log(2)  # in a nat


class Packed(NamedTuple):
    """A pool as the kernels read it. Logarithms are to base 2.

    Each frame pays for staying in its state as part of its density, and a move gives that back. So the
    commonest step needs no constant, whose rounding would pile up over a long utterance.
    """

    first: np.ndarray  # (states + 1,) each state's first Gaussian
    coefficients: np.ndarray  # (gaussians, 2 * dimensions + 1): a, b, a, b, ..., c for c - Σ (a x + b)²
    stay: np.ndarray  # (states,) its log probability
    next: np.ndarray  # (states,) the plain odds against staying
    skip: np.ndarray  # (states,) likewise


class Centres(NamedTuple):
    """Each state as one point, in units of the Gaussians' usual deviation, from the middle of all states."""

    middle: np.ndarray  # (dimensions,)
    deviation: np.ndarray  # (dimensions,)
    points: np.ndarray  # (states, dimensions)
    lengths: np.ndarray  # (states,) of the points


@dataclass(frozen=True)
class Pool:
    """States with any number of diagonal Gaussians each."""

    state: np.ndarray  # (gaussians,) whose each Gaussian is, ascending
    weights: np.ndarray  # (gaussians,)
    means: np.ndarray  # (gaussians, dimensions)
    variances: np.ndarray  # (gaussians, dimensions)
    transitions: np.ndarray  # (states, 3) the probabilities of STAY, NEXT and SKIP

    @property
    def states(self) -> int:
        return len(self.transitions)

    @cached_property
    def first(self) -> np.ndarray:
        return bounds_of(np.bincount(self.state))

    @cached_property
    def slots(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each Gaussian stands in a (states, mixtures) array, which is how hmmlearn holds them."""
        return self.state, np.arange(len(self.state)) - self.first[self.state]

    def padded(self, values: np.ndarray, fill: float = 0.0) -> np.ndarray:
        """(gaussians, ...) -> (states, mixtures, ...)."""
        table = np.full((self.states, self.slots[1].max() + 1, *values.shape[1:]), fill)
        table[self.slots] = values
        return table

    def by_state(self, values: np.ndarray) -> np.ndarray:
        """Sum (gaussians, ...) over each state's Gaussians."""
        return np.add.reduceat(values, self.first[:-1])

    @cached_property
    def centres(self) -> Centres:
        means = self.by_state(self.weights[:, None] * self.means)
        middle, deviation = means.mean(axis=0), np.sqrt(self.variances.mean(axis=0))
        points = (means - middle) / deviation
        arrays = middle, deviation, points, np.linalg.norm(points, axis=1)
        return Centres(*(array.astype(np.float32) for array in arrays))

    @cached_property
    def packed(self) -> Packed:
        stay, onward, skip = self.transitions.T
        scale = np.sqrt(BITS / 2 / self.variances)
        table = np.empty((len(scale), 2 * scale.shape[1] + 1), np.float32)
        table[:, :-1:2], table[:, 1::2] = scale, -scale * self.means
        volume = np.log2(2 * np.pi * self.variances).sum(axis=1) / 2
        table[:, -1] = np.log2(self.weights) - volume + np.log2(stay)[self.state]
        moves = np.log2(stay), onward / stay, skip / stay
        return Packed(self.first, table, *(x.astype(np.float32) for x in moves))
