"""The paper's pairwise biases, estimated from the labels of the pass before."""

from collections.abc import Callable

import numpy as np

from isoword.decoding.batch import Batch
from isoword.decoding.contest import Contest, blocks

Squash = Callable[[np.ndarray], np.ndarray]

PRINTED: dict[str, Squash] = {
    "sign": np.sign,  # equation 8
    "tanh": np.tanh,  # equation 9
    "atan": lambda z: 2 / np.pi * np.arctan(z),  # equation 10
    "kl": np.positive,  # equation 5
}
POOLED_SHRINK = 5  # imagined ties; without them, one utterance would give a pair the whole Taylor scale


def sigmoid(beta: float) -> Squash:
    """Equation 11: 2 / (1 + exp(-βz)) - 1."""
    return lambda z: np.tanh(beta / 2 * z)


def printed(f: Squash) -> Callable[[Batch, np.ndarray], Contest]:
    """α_ij = ½ (mean over c_i of f(L_ji) + mean over c_j of f(L_ji)), or 0 if either set is empty."""

    def bias(batch: Batch, labels: np.ndarray) -> Contest:
        chosen, sums, counts = _sums(f, batch.loglik, labels)
        with np.errstate(invalid="ignore"):
            means = np.divide(sums, 2 * counts, out=sums)
            alpha = np.subtract(means, means.T, out=counts)  # f is odd
        alpha[~np.isfinite(alpha)] = 0
        return Contest.of(batch.scores, chosen[None], alpha[None])

    return bias


def pooled(batch: Batch, labels: np.ndarray) -> Contest:
    """α_ij = mean of sgn L_ji / mean of sgn' L_ji, both over c_i and c_j together."""
    chosen, sums, counts = _sums(np.sign, batch.loglik, labels)
    scale, sizes = taylor_scale(batch.loglik), counts.diagonal()
    alpha = scale * (sums - sums.T) / (counts + counts.T + POOLED_SHRINK)
    against_unchosen = -scale * sizes / (sizes + POOLED_SHRINK)  # c_j is empty, and sgn L_ji is -1 on c_i
    return Contest.of(batch.scores, chosen[None], alpha[None], others=against_unchosen)


def taylor_scale(loglik: np.ndarray) -> float:
    """1 / mean sgn'(L), which is 1 / the density of |L| at zero.

    One pair has too few utterances to tell, so the two best words of every utterance stand for all pairs.
    The density is taken as flat up to the median of their gaps.
    """
    if loglik.shape[1] < 2:
        return 0.0
    second, best = np.partition(loglik, -2, axis=1)[:, -2:].T
    gaps = (best - second)[np.isfinite(second)]
    return 2 * float(np.median(gaps)) if gaps.size else 0.0


def _sums(f: Squash, loglik: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The chosen words, and (chosen, chosen) the sum and the count of the finite f(L_ji) over each c_i."""
    chosen, sets = np.unique(labels, return_inverse=True)
    sums, counts = np.zeros((2, len(chosen), len(chosen)), dtype=np.float32)
    by_set = np.argsort(sets, kind="stable")
    for block in blocks(len(labels), len(chosen)):
        rows = by_set[block]
        present, starts, sizes = np.unique(sets[rows], return_index=True, return_counts=True)
        ratios = loglik[rows].take(chosen, axis=1) - loglik[rows, labels[rows], None]
        counts[present] += sizes[:, None]
        if (infinite := np.isinf(ratios)).any():
            ratios[infinite] = 0
            counts[present] -= np.add.reduceat(infinite, starts, dtype=np.float32)
        with np.errstate(over="ignore"):
            sums[present] += np.add.reduceat(f(ratios), starts)
    return chosen, sums, counts
