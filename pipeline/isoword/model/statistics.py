"""The accumulator: weighted sufficient statistics, which add."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels, Posteriors, over_posteriors
from isoword.simd import LANES, aligned, broadcast, kernel, load, store, whole


@dataclass(frozen=True)
class Moments:
    """The weighted count, sum and sum of squares of frames in each of some classes."""

    table: np.ndarray  # (..., 1 + 2 * dimensions)

    @property
    def count(self) -> np.ndarray:
        return self.table[..., 0]

    @property
    def sum(self) -> np.ndarray:
        return self.table[..., 1 : 1 + self.table.shape[-1] // 2]

    @property
    def squares(self) -> np.ndarray:
        return self.table[..., 1 + self.table.shape[-1] // 2 :]

    @property
    def mean(self) -> np.ndarray:
        return self.sum / np.maximum(self.count, 1e-10)[..., None]

    @cached_property
    def scatter(self) -> np.ndarray:
        """The sum of squares about the mean."""
        return np.maximum(self.squares - self.sum * self.mean, 0)

    def merged(self, into: np.ndarray, classes: int) -> "Moments":
        """Add each class to the class `into` which it goes."""
        table = np.zeros((classes, self.table.shape[1]))
        np.add.at(table, into, self.table)
        return Moments(table)


@dataclass(frozen=True)
class Statistics:
    gaussians: Moments
    transitions: np.ndarray  # (states, 3)
    loglik: np.ndarray  # (pairs,)


def accumulate(pool: Pool, chains: Chains, speech: Speech, labels: Labels) -> Statistics:
    """The E-step over weighted labels. Every objective and update works from this."""

    def use(found: Posteriors) -> tuple[np.ndarray, ...]:
        table = moments(speech.frames, found.frame, found.gaussian, found.weight, len(pool.state))
        return table, found.transitions, found.loglik

    table = np.zeros((len(pool.state), 1 + 2 * speech.dimensions))
    transitions, loglik = np.zeros((pool.states, 3)), [np.zeros(0)]
    for block in over_posteriors(use, pool, chains, speech, labels):
        table += block[0]
        transitions += block[1]
        loglik.append(block[2])
    return Statistics(Moments(table), transitions, np.concatenate(loglik))


@kernel
def moments(
    rows: np.ndarray, row: np.ndarray, target: np.ndarray, weight: np.ndarray, targets: int
) -> np.ndarray:
    """Add rows[row[k]] with weight[k] to class target[k], for each k. Returns a `Moments` table."""
    dims = rows.shape[1]
    width = whole(dims, LANES)
    sums, spare = aligned(targets * 2 * width), aligned(width)
    table = np.zeros((targets, 1 + 2 * dims))
    for k in range(len(row)):
        w, at, start = broadcast(weight, k), target[k] * 2 * width, np.intp(row[k]) * dims
        table[np.uintp(target[k]), 0] += weight[k]
        overrun = start + width > rows.size  # a load there would pass the end of the array
        if overrun:
            for d in range(dims):
                spare[d] = rows[row[k], d]
        for d in range(0, width, LANES):
            x = load(spare, d) if overrun else load(rows, start + d)
            store(sums, at + d, load(sums, at + d) + w * x)
            store(sums, at + width + d, load(sums, at + width + d) + w * x * x)
    for c in range(targets):
        source, out = sums[c * 2 * width :], table[c]
        for d in range(dims):
            out[1 + d], out[1 + dims + d] = source[d], source[width + d]
    return table
