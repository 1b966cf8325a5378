"""The scorer: the full forward log-likelihood of every utterance under every word."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from isoword.features.speech import Speech, ranges
from isoword.model.chains import Chains, Trie
from isoword.model.densities import PANEL, evaluate
from isoword.model.pool import BITS, Packed, Pool
from isoword.parallel import each
from isoword.simd import (
    LANES,
    NEVER,
    aligned,
    broadcast,
    from_mitchell,
    gather,
    in_common_unit,
    kernel,
    load,
    make_mitchell,
    mitchell_product,
    store,
    whole,
)

BATCH = 2 * LANES  # utterances in one piece of work
FEW = LANES // 2  # fewer utterances than this are quicker one at a time


class Wiring(NamedTuple):
    """A trie over a pool, as the kernel reads it. The nodes are padded to whole vectors."""

    states: np.ndarray  # those in use
    gaussians: np.ndarray  # theirs
    parent: np.ndarray  # (nodes,)
    grandparent: np.ndarray  # (nodes,)
    density: np.ndarray  # (nodes,) where the row of its state begins in a panel's densities
    step: np.ndarray  # (nodes,) the odds of coming from the parent, against staying there
    skip: np.ndarray  # (nodes,) and from the grandparent


def forward_scores(pool: Pool, chains: Chains, speech: Speech) -> np.ndarray:
    """(utterances, words) natural logarithms, summed over all paths; -inf where there is no path.

    Words share the work on their common prefixes.
    """
    packed, trie, wires = pool.packed, chains.trie, _latest_wiring(pool, chains)
    scores = np.empty((len(speech), chains.words), np.float32)
    order = np.argsort(-speech.lengths, kind="stable")  # the longest first, so that threads end together

    def run(first: int) -> None:
        _forward(packed, trie, wires, speech.frames, speech.bounds, order[first : first + BATCH], scores)

    list(each(run, range(0, len(order), BATCH)))
    return scores


_wirings: WeakKeyDictionary[Chains, tuple[Pool, Wiring]] = WeakKeyDictionary()


def _latest_wiring(pool: Pool, chains: Chains) -> Wiring:
    """It is kept while the chains meet the same pool, since it costs a third of scoring one utterance."""
    latest = _wirings.get(chains)
    if latest is None or latest[0] is not pool:
        latest = _wirings[chains] = pool, wiring(pool, chains.trie)
    return latest[1]


def wiring(pool: Pool, trie: Trie) -> Wiring:
    used = np.bincount(trie.state) > 0
    states, row = np.flatnonzero(used), np.cumsum(used) - 1
    parent, state = (np.pad(x, (0, -len(x) % LANES)).astype(np.int32) for x in (trie.parent, trie.state))
    return Wiring(
        states=states,
        gaussians=ranges(pool.first[states], np.diff(pool.first)[states]),
        parent=parent,
        grandparent=parent[parent],
        density=(row[state] * PANEL).astype(np.int32),
        step=pool.packed.next[state[parent]],
        skip=pool.packed.skip[state[parent[parent]]],
    )


@kernel
def _forward(
    pool: Packed,
    trie: Trie,
    wires: Wiring,
    frames: np.ndarray,
    bounds: np.ndarray,
    batch: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill the rows `batch` of `scores`. `batch` is sorted by falling length.

    `alpha` holds Mitchell logarithms. Adding a whole number, such as a node's `start`, is exact in them.
    """
    dims, nodes, states = frames.shape[1], len(wires.parent), len(wires.states)
    panel, alpha = aligned(dims * PANEL), aligned(nodes * (LANES if len(batch) >= FEW else 1))
    shares, density = aligned((len(wires.gaussians) + 3) * PANEL), aligned((states + 1) * PANEL)
    while len(batch):
        width = LANES if len(batch) >= FEW else 1  # of a node in alpha
        group, batch = batch[:width], batch[width:]
        lanes = len(group)
        steps = PANEL // lanes  # a panel holds this many frames of each utterance
        offset = np.zeros(lanes)
        alpha[: nodes * width] = NEVER
        for t in range(bounds[group[0] + 1] - bounds[group[0]]):
            column = t % steps * lanes
            if column == 0:
                for k in range(steps * lanes):
                    u = group[k % lanes]
                    frame = frames[min(bounds[u] + t + k // lanes, bounds[u + 1] - 1)]
                    for d in range(dims):
                        panel[d * PANEL + k] = frame[d]
                evaluate(pool, wires.states, wires.gaussians, panel, shares, density)
                make_mitchell(density, states * PANEL)
            reached = trie.reachable[min(2 * t + 1, len(trie.reachable) - 1)]
            if t == 0:
                for n in range(1, reached):
                    for lane in range(lanes):
                        alpha[n * width + lane] = trie.start[n] + density[wires.density[n] + lane]
            else:
                advance(wires, width == 1, whole(reached * width, LANES) // LANES, density[column:], alpha)
            for lane, u in enumerate(group):
                offset[lane] += density[states * PANEL + column + lane]
                if t == bounds[u + 1] - bounds[u] - 1:
                    _finish(pool, trie, alpha[lane::width], offset[lane], scores[u])


@kernel
def advance(wires: Wiring, alone: bool, vectors: int, density: np.ndarray, alpha: np.ndarray) -> None:
    """One frame. A vector holds one node for several utterances, or several nodes for one that is `alone`.

    Children come first, so that a parent still holds the frame before.
    """
    _, _, parent, grandparent, row, step, skip = wires
    for v in range(vectors - 1, -1, -1):
        at = v * LANES
        if alone:
            one_back, two_back = gather(alpha, parent, at), gather(alpha, grandparent, at)
            step_odds, skip_odds, here = load(step, at), load(skip, at), gather(density, row, at)
        else:
            node = np.uintp(v)
            one_back, two_back = load(alpha, parent[node] * LANES), load(alpha, grandparent[node] * LANES)
            step_odds, skip_odds, here = broadcast(step, v), broadcast(skip, v), load(density, row[node])
        unit, stayed, stepped, skipped = in_common_unit(load(alpha, at), one_back, two_back)
        store(alpha, at, mitchell_product(unit, stayed + stepped * step_odds + skipped * skip_odds, here))


@kernel
def _finish(pool: Packed, trie: Trie, alpha: np.ndarray, offset: float, row: np.ndarray) -> None:
    """Sum each word's ways to end."""
    total = np.full(len(row), -np.inf)
    for k, node in enumerate(trie.end_node):
        value = from_mitchell(alpha[node]) - pool.stay[trie.state[node]] + trie.end_weight[k]
        if value > NEVER / 2:
            word = trie.end_word[k]
            high, gap = max(total[word], value), abs(total[word] - value)
            total[word] = high + np.log2(1 + 2.0**-gap) if gap < 30 else high
    for word in range(len(row)):
        row[word] = (total[word] + offset) / BITS
