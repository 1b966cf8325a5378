"""The accumulator: weighted sufficient statistics, which add."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels, Posteriors, over_posteriors
from isoword.simd import LANES, aligned, broadcast, kernel, load, store, whole

Part = tuple[np.ndarray, np.ndarray]
"""Some classes, and their rows of a `Moments` table. One block of frames meets few of a large model's."""


@dataclass(frozen=True)
class Moments:
    """The weighted count, sum and sum of squares of frames in each of some classes."""

    table: np.ndarray  # (..., 1 + 2 * dimensions)

    @classmethod
    def total(cls, parts: Iterable[Part], classes: int, dimensions: int) -> "Moments":
        table = np.zeros((classes, 1 + 2 * dimensions))
        for part in parts:
            _add_rows(table, *part)
        return cls(table)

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
        return Moments.total([(into, self.table)], classes, self.table.shape[1] // 2)


@dataclass(frozen=True)
class Statistics:
    gaussians: Moments
    transitions: np.ndarray  # (states, 3)
    loglik: np.ndarray  # (pairs,)


def accumulate(pool: Pool, chains: Chains, speech: Speech, labels: Labels) -> Statistics:
    """The E-step over weighted labels. Every objective and update works from this."""

    def use(found: Posteriors) -> tuple[Part, np.ndarray, np.ndarray]:
        part = moments(speech.frames, found.frame, found.gaussian, found.weight, len(pool.state))
        return part, found.transitions, found.loglik

    transitions, loglik = np.zeros((pool.states, 3)), [np.zeros(0)]

    def parts() -> Iterator[Part]:
        for part, moves, scores in over_posteriors(use, pool, chains, speech, labels):
            transitions[:] += moves
            loglik.append(scores)
            yield part

    gaussians = Moments.total(parts(), len(pool.state), speech.dimensions)
    return Statistics(gaussians, transitions, np.concatenate(loglik))


@kernel
def moments(rows: np.ndarray, row: np.ndarray, target: np.ndarray, weight: np.ndarray, targets: int) -> Part:
    """Add rows[row[k]] with weight[k] to class target[k], for each k."""
    dims = rows.shape[1]
    width = whole(dims, LANES)
    place, present = np.zeros(targets, np.int32), np.empty(targets, np.intp)
    for c in target:
        place[np.uintp(c)] = 1
    count = 0
    for c in range(targets):
        present[count], place[c], count = c, count, count + place[c]
    sums, spare = aligned(count * 2 * width), aligned(width)
    table = np.zeros((count, 1 + 2 * dims))
    for k in range(len(row)):
        own = place[np.uintp(target[k])]
        w, at, start = broadcast(weight, k), own * 2 * width, np.intp(row[k]) * dims
        table[np.uintp(own), 0] += weight[k]
        overrun = start + width > rows.size  # a load there would pass the end of the array
        if overrun:
            for d in range(dims):
                spare[d] = rows[row[k], d]
        for d in range(0, width, LANES):
            x = load(spare, d) if overrun else load(rows, start + d)
            store(sums, at + d, load(sums, at + d) + w * x)
            store(sums, at + width + d, load(sums, at + width + d) + w * x * x)
    for c in range(count):
        source, out = sums[c * 2 * width :], table[c]
        for d in range(dims):
            out[1 + d], out[1 + dims + d] = source[d], source[width + d]
    return present[:count], table


@kernel
def _add_rows(table: np.ndarray, targets: np.ndarray, rows: np.ndarray) -> None:
    """`np.add.at`, many times as fast. Between two EM passes, all threads wait for it."""
    for k, target in enumerate(targets):
        source, out = rows[k], table[target]
        for d in range(len(out)):
            out[d] += source[d]
