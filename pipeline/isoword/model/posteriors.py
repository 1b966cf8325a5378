"""The forward-backward algorithm: which Gaussians made each frame of an utterance, given its word."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains, Positions
from isoword.model.densities import PANEL, evaluate
from isoword.model.pool import BITS, NEXT, SKIP, STAY, Packed, Pool
from isoword.parallel import each
from isoword.simd import LANES, NEVER, aligned, exp2, kernel, load, log_add, splat, store, whole

NEGLIGIBLE = 1e-3  # smaller posteriors of a Gaussian on a frame are left out

Result = TypeVar("Result")


class Labels(NamedTuple):
    """Weighted pairs of an utterance and a word. An utterance may have several, or none."""

    utterance: np.ndarray
    word: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, words: np.ndarray) -> "Labels":
        """One word for each utterance."""
        return cls(np.arange(len(words)), words, np.ones(len(words)))

    @classmethod
    def joined(cls, parts: Iterable["Labels"]) -> "Labels":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, pairs: slice | np.ndarray) -> "Labels":
        return Labels(self.utterance[pairs], self.word[pairs], self.weight[pairs])


class Posteriors(NamedTuple):
    """A sparse list of weighted posteriors, with totals."""

    frame: np.ndarray  # (entries,) a row of Speech.frames
    position: np.ndarray  # (entries,) in Chains.state
    gaussian: np.ndarray  # (entries,)
    weight: np.ndarray  # (entries,) the posterior times the label's weight
    transitions: np.ndarray  # (states, 3) weighted expected counts
    loglik: np.ndarray  # (pairs,) -inf where the word can't produce the utterance


def posteriors(pool: Pool, chains: Chains, speech: Speech, labels: Labels) -> Posteriors:
    arrays = (
        np.ascontiguousarray(x, kind) for x, kind in zip(labels, (np.int64, np.int64, float), strict=True)
    )
    index, *rest = _posteriors(
        pool.packed, chains.positions, speech.frames, speech.bounds, NEGLIGIBLE, *arrays
    )
    return Posteriors(*index[:, : len(rest[0])], *rest)


def over_posteriors(
    use: Callable[[Posteriors], Result], pool: Pool, chains: Chains, speech: Speech, labels: Labels
) -> Iterator[Result]:
    """Apply `use` to the posteriors of one block of labels after another."""
    _ = pool.packed, chains.positions  # made once, before the threads want them
    blocks = speech.blocks(labels.utterance)
    return each(lambda block: use(posteriors(pool, chains, speech, labels.take(block))), blocks)


@kernel
def _posteriors(
    pool: Packed,
    chains: Positions,
    frames: np.ndarray,
    bounds: np.ndarray,
    negligible: float,
    utterances: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    dims = frames.shape[1]
    transitions, loglik = np.zeros((len(pool.stay), 3)), np.full(len(words), -np.inf)
    room = 0
    for u in utterances:
        room += 6 * (bounds[u + 1] - bounds[u])
    index, weight, entries = np.empty((3, room), np.int32), np.empty(room, np.float32), 0
    row_of, first_share = np.full(len(pool.stay), -1), np.zeros(len(pool.stay), np.int64)
    states, gaussians = np.empty(len(pool.stay), np.int64), np.empty(pool.first[-1], np.int64)
    panel, shares, grid = aligned(dims * PANEL), aligned(0), aligned(0)
    density = aligned((len(pool.stay) + 1) * PANEL)

    for pair, word in enumerate(words):
        begin, length = bounds[utterances[pair]], bounds[utterances[pair] + 1] - bounds[utterances[pair]]
        origin, size = chains.words[word], chains.words[word + 1] - chains.words[word]
        if size == 0:
            continue
        chain = chains.state[origin : origin + size]

        # Only the states of this word are evaluated, each of them once.
        used, mixed = 0, 0
        for state in chain:
            row_of[state] = -1
        for state in chain:
            if row_of[state] < 0:
                states[used], row_of[state], first_share[state] = state, used, mixed
                used += 1
                for g in range(pool.first[state], pool.first[state + 1]):
                    gaussians[mixed] = g
                    mixed += 1
        width, stride = whole(size, LANES), (mixed + 3) * PANEL
        if len(shares) < stride * (length // PANEL + 1):
            shares = aligned(2 * stride * (length // PANEL + 1))
        if len(grid) < width * length:
            grid = aligned(2 * width * length)
        offset = 0.0
        for t0 in range(0, length, PANEL):
            count = min(PANEL, length - t0)
            for k in range(count):
                frame = frames[begin + t0 + k]
                for d in range(dims):
                    panel[d * PANEL + k] = frame[d]
            evaluate(pool, states[:used], gaussians[:mixed], panel, shares[t0 // PANEL * stride :], density)
            for n, state in enumerate(chain):
                source, target = np.uintp(row_of[state] * PANEL), np.uintp(t0 * width + n)
                for k in range(count):
                    grid[target + np.uintp(k * width)] = density[source + np.uintp(k)]
            for k in range(count):
                offset += density[used * PANEL + k]
                for n in range(size, width):
                    grid[(t0 + k) * width + n] = 0

        total, counts = _occupy(pool, chains, origin, size, length, grid)
        if total < NEVER / 2:
            continue
        loglik[pair] = (total + offset) / BITS

        for n, state in enumerate(chain):
            for move in range(3):
                transitions[state, move] += weights[pair] * counts[move * width + n]
            first, mixtures = pool.first[state], pool.first[state + 1] - pool.first[state]
            if entries + length * mixtures > len(weight):
                index, weight = _grown(index, weight, entries, 2 * (entries + length * mixtures))
            for t in range(length):
                occupancy = grid[np.uintp(t * width + n)]
                if occupancy > negligible:
                    at = t // PANEL * stride + first_share[state] * PANEL + t % PANEL
                    for m in range(mixtures):  # write each, and keep those that count: no branch to guess
                        posterior, e = occupancy * shares[np.uintp(at + m * PANEL)], np.uintp(entries)
                        index[0, e], index[1, e], index[2, e] = begin + t, origin + n, first + m
                        weight[e] = weights[pair] * posterior
                        entries += posterior > negligible
    return index, weight[:entries], transitions, loglik


@kernel
def _grown(index: np.ndarray, weight: np.ndarray, entries: int, room: int) -> tuple[np.ndarray, np.ndarray]:
    new_index, new_weight = np.empty((3, room), np.int32), np.empty(room, np.float32)
    for e in range(entries):
        new_index[0, e], new_index[1, e], new_index[2, e] = index[0, e], index[1, e], index[2, e]
        new_weight[e] = weight[e]
    return new_index, new_weight


@kernel
def _occupy(
    pool: Packed, chains: Positions, origin: int, size: int, length: int, grid: np.ndarray
) -> tuple[float, np.ndarray]:
    """Turn `grid`, (frames, positions) log densities, into occupancies. Lanes are positions.

    Returns the log-likelihood and the (3, positions) transition counts.
    """
    width = whole(size, LANES)
    span = width + LANES  # the gap between rows stays NEVER, for loads that reach past an end
    onward, skip, counts = aligned(span + LANES), aligned(span + LANES), aligned(3 * width)
    alpha, beta = aligned(length * span + LANES), aligned(length * span + LANES)
    for at in range(0, length * span + LANES, LANES):
        store(alpha, at, splat(NEVER))
        store(beta, at, splat(NEVER))
    onward[:], skip[:] = NEVER, NEVER
    last = length - 1
    for n in range(size):
        p = origin + n
        state = chains.state[p]
        if n + 1 < size and chains.depth[p + 1] >= 1:
            onward[LANES + n] = pool.next[state]
        if n + 2 < size and chains.depth[p + 2] >= 2:
            skip[LANES + n] = pool.skip[state]
        alpha[LANES + n] = chains.start[p] + grid[n]
        if chains.final[p]:
            beta[LANES + last * span + n] = grid[last * width + n] - pool.stay[state]

    # Both include the density of their own frame. They run together, as each waits on its last step.
    for t in range(1, length):
        for n in range(0, width, LANES):
            m = LANES + n
            a, b = m + (t - 1) * span, m + (length - t) * span
            stepped, skipped = (
                load(alpha, a - 1) + load(onward, m - 1),
                load(alpha, a - 2) + load(skip, m - 2),
            )
            store(alpha, a + span, log_add(load(alpha, a), stepped, skipped) + load(grid, t * width + n))
            stepped, skipped = load(beta, b + 1) + load(onward, m), load(beta, b + 2) + load(skip, m)
            here = load(grid, (last - t) * width + n)
            store(beta, b - span, log_add(load(beta, b), stepped, skipped) + here)

    total = np.float64(NEVER)
    for n in range(size):
        value = np.float64(beta[LANES + n]) + chains.start[origin + n]
        if value > NEVER / 2:
            total = max(total, value) + np.log2(1 + 2.0 ** -abs(total - value))
    if total < NEVER / 2:
        return total, counts
    for n in range(0, width, LANES):
        m = LANES + n
        stays = steps = skips = splat(0.0)
        for t in range(length):
            at = m + t * span
            before = load(alpha, at) - total
            store(grid, t * width + n, exp2(before + load(beta, at) - load(grid, t * width + n)))
            if t < last:
                stays += exp2(before + load(beta, at + span))
                steps += exp2(before + load(beta, at + span + 1) + load(onward, m))
                skips += exp2(before + load(beta, at + span + 2) + load(skip, m))
        store(counts, STAY * width + n, stays)
        store(counts, NEXT * width + n, steps)
        store(counts, SKIP * width + n, skips)
    return total, counts
