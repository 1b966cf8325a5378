"""The scorer: the full forward log-likelihood of every utterance under every word."""

import numpy as np

from isoword.features.speech import Speech, ranges
from isoword.model.chains import Chains, Trie
from isoword.model.densities import PANEL, evaluate
from isoword.model.pool import BITS, Packed, Pool
from isoword.parallel import each
from isoword.simd import LANES, NEVER, aligned, broadcast, kernel, load, log_add, store

BATCH = 8 * LANES  # utterances in one piece of work


def forward_scores(pool: Pool, chains: Chains, speech: Speech) -> np.ndarray:
    """(utterances, words) natural logarithms, summed over all paths; -inf where there is no path.

    Each lane of a vector holds one utterance, and words share the work on their common prefixes.
    """
    packed, trie = pool.packed, chains.trie
    states, links, moves = wiring(pool, trie)
    gaussians = ranges(pool.first[states], np.diff(pool.first)[states])
    scores = np.empty((len(speech), chains.words), np.float32)
    order = np.argsort(speech.lengths, kind="stable")

    def run(first: int) -> None:
        batch = order[first : first + BATCH]
        _forward(packed, trie, links, moves, states, gaussians, speech.frames, speech.bounds, batch, scores)

    list(each(run, range(0, len(order), BATCH)))
    return scores


def wiring(pool: Pool, trie: Trie) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The states in use; where each node finds its parent, its grandparent and its density; and the log
    probabilities of coming from those two."""
    used = np.bincount(trie.state) > 0
    states, row = np.flatnonzero(used), (np.cumsum(used) - 1)[trie.state]
    grandparent = trie.parent[trie.parent]
    links = np.column_stack([trie.parent * LANES, grandparent * LANES, row * PANEL]).astype(np.int32)
    moves = np.column_stack(
        [pool.packed.next[trie.state[trie.parent]], pool.packed.skip[trie.state[grandparent]]]
    )
    return states, links, moves


@kernel
def _forward(
    pool: Packed,
    trie: Trie,
    links: np.ndarray,
    moves: np.ndarray,
    states: np.ndarray,
    gaussians: np.ndarray,
    frames: np.ndarray,
    bounds: np.ndarray,
    batch: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill the rows `batch` of `scores`. `batch` is sorted by length."""
    dims, nodes = frames.shape[1], len(links)
    panel, alpha = aligned(dims * PANEL), aligned(nodes * LANES)
    shares, density = aligned((len(gaussians) + 3) * PANEL), aligned((len(states) + 1) * PANEL)
    for first in range(0, len(batch), LANES):
        group = batch[first : first + LANES]
        lanes = len(group)
        steps = PANEL // lanes  # a panel holds this many frames of each utterance
        offset = np.zeros(lanes)
        alpha[:] = NEVER
        for t in range(bounds[group[-1] + 1] - bounds[group[-1]]):
            column = t % steps * lanes
            if column == 0:
                for k in range(steps * lanes):
                    u = group[k % lanes]
                    frame = frames[min(bounds[u] + t + k // lanes, bounds[u + 1] - 1)]
                    for d in range(dims):
                        panel[d * PANEL + k] = frame[d]
                evaluate(pool, states, gaussians, panel, shares, density)
            reached = trie.reachable[min(2 * t + 1, len(trie.reachable) - 1)]
            if t == 0:
                for n in range(1, reached):
                    store(alpha, n * LANES, broadcast(trie.start, n) + load(density, links[n, 2]))
            else:
                advance(links, moves, reached, density[column:], alpha)
            for lane, u in enumerate(group):
                offset[lane] += density[len(states) * PANEL + column + lane]
                if t == bounds[u + 1] - bounds[u] - 1:
                    _finish(pool, trie, alpha[lane:], offset[lane], scores[u])


@kernel
def advance(
    links: np.ndarray, moves: np.ndarray, reached: int, density: np.ndarray, alpha: np.ndarray
) -> None:
    """One frame. Children come first, so that a parent still holds the frame before."""
    for back in range(1, reached):
        n = np.uintp(reached - back)
        stepped = load(alpha, links[n, 0]) + broadcast(moves, 2 * np.intp(n))
        skipped = load(alpha, links[n, 1]) + broadcast(moves, 2 * np.intp(n) + 1)
        at = np.intp(n) * LANES
        store(alpha, at, log_add(load(alpha, at), stepped, skipped) + load(density, links[n, 2]))


@kernel
def _finish(pool: Packed, trie: Trie, alpha: np.ndarray, offset: float, row: np.ndarray) -> None:
    """Sum each word's ways to end."""
    total = np.full(len(row), -np.inf)
    for k, node in enumerate(trie.end_node):
        value = np.float64(alpha[node * LANES]) - pool.stay[trie.state[node]] + trie.end_weight[k]
        if value > NEVER / 2:
            word = trie.end_word[k]
            high, gap = max(total[word], value), abs(total[word] - value)
            total[word] = high + np.log2(1 + 2.0**-gap) if gap < 30 else high
    for word in range(len(row)):
        row[word] = (total[word] + offset) / BITS
