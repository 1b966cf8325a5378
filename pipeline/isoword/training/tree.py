"""Growing the decision trees that tie context-dependent states (Young, Odell and Woodland, 1994)."""

import heapq
from dataclasses import replace

import numpy as np

from isoword.model.pool import BITS
from isoword.model.statistics import Moments
from isoword.model.tying import GENERIC, Pronunciations, Tying
from isoword.simd import LANES, aligned, broadcast, kernel, load, log2, maximum, splat, store, whole
from isoword.training.variances import pooled_variance

LEAST_FRAMES = 50  # in a leaf
SMOOTHING_FRAMES = 20.0
ASKED = 0.3  # the share of questions that each node tries, when trees are to differ


def find_questions(roots: Moments, tying: Tying, variance: np.ndarray) -> np.ndarray:
    """Sets of phones that sound alike: every cluster of a bottom-up clustering of their starts, middles
    and ends, each with and without the edge of the word."""
    from scipy.cluster.hierarchy import linkage

    count, parts = len(tying.phones), tying.parts[:-1]
    first = GENERIC + 1 + np.cumsum(parts) - parts
    sets = list(np.eye(count + 2, dtype=bool)[:count])
    for part in (0, parts // 2, parts - 1) if count > 1 else ():
        clusters = sets[:count]
        for a, b, *_ in linkage(roots.mean[first + part] / np.sqrt(variance), "ward").astype(int):
            clusters.append(clusters[a] | clusters[b])
        sets += clusters[count:]
    edge = np.arange(count + 2) == count + 1
    return np.unique(np.vstack([sets, np.array(sets) | edge, edge]), axis=0)


def grow_tree(
    tying: Tying,
    words: Pronunciations,
    positions: Moments,
    leaves: int,
    rng: np.random.Generator | None = None,
) -> Tying:
    """Split the roots of `tying`, always where the likelihood gains most, until there are `leaves` states.

    positions: the frames at each position of the words' chains.
    rng: if given, each node tries a random part of the questions, so that trees differ.
    """
    tying = tying.roots()
    chains, around = tying.contexts(words)
    roots = positions.merged(chains.state, tying.states)
    variance = pooled_variance(roots)
    questions = find_questions(roots, tying, variance)
    answers = np.ascontiguousarray(questions.T, np.float32)  # (phones, questions)
    table, variance = positions.table.astype(np.float32), variance.astype(np.float32)
    nodes = tying.nodes.tolist()
    heap: list[tuple[float, int, int, np.ndarray]] = []

    def consider(node: int, members: np.ndarray) -> None:
        rows = table[members]
        total = rows.sum(axis=0)
        if total[0] < 2 * LEAST_FRAMES:
            return
        said = answers[around[members]].reshape(len(members), -1)  # an ask is a neighbour with a question
        count = rows[:, 0] @ said
        allowed = (count >= LEAST_FRAMES) & (total[0] - count >= LEAST_FRAMES)
        asks = np.flatnonzero(allowed if rng is None else allowed & (rng.random(len(count)) < ASKED))
        if len(asks):
            gain = _gains(rows.T @ said.take(asks, axis=1), total, variance)
            heapq.heappush(heap, (-gain.max(), node, asks[gain.argmax()], members))

    for root in range(GENERIC + 1, len(nodes)):
        consider(root, np.flatnonzero(chains.state == root))
    for _ in range(leaves - len(nodes)):
        if not heap:
            break
        _, node, ask, members = heapq.heappop(heap)
        neighbour, question = divmod(ask, len(questions))
        nodes[node] = [neighbour, question, len(nodes), len(nodes) + 1]
        is_yes = questions[question, around[members, neighbour]]
        for side in (~is_yes, is_yes):
            nodes.append([-1, 0, 0, 0])
            consider(len(nodes) - 1, members[side])
    grown = np.array(nodes)
    leaf = grown[:, 0] < 0
    grown[leaf, 1] = np.arange(leaf.sum())
    return replace(tying, questions=questions, nodes=grown)


@kernel
def _gains(yes: np.ndarray, total: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """How much log-likelihood each question gains, if the frames on each side get one Gaussian.

    total: a row of `Moments.table`, for all the frames. yes: a column of the same for each question.
    """
    size, asks = yes.shape
    dims, width = len(variance), whole(2 * asks + 1, LANES)
    classes, loglik = aligned(size * width), aligned(width)  # lanes are the yeses, the noes and the total
    for k in range(size):
        yeses, noes, both = classes[k * width :], classes[k * width + asks :], total[k]
        for ask in range(asks):
            yeses[ask], noes[ask] = yes[k, ask], both - yes[k, ask]
        noes[asks] = both
    for c in range(0, width, LANES):
        count, volume = maximum(load(classes, c), 1.0), splat(0.0)
        for d in range(dims):
            sums, squares = load(classes, (1 + d) * width + c), load(classes, (1 + dims + d) * width + c)
            relative_scatter = maximum(squares - sums * sums / count, 0.0) / broadcast(variance, d)
            volume += log2((relative_scatter + SMOOTHING_FRAMES) / (count + SMOOTHING_FRAMES))
        store(loglik, c, count * volume * (-0.5 / BITS))
    gains = np.empty(asks, np.float32)
    for ask in range(asks):
        gains[ask] = loglik[ask] + loglik[asks + ask] - loglik[2 * asks]
    return gains
