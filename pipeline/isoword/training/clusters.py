"""Tying the states of whole words that sound alike, so that words with few examples share their frames."""

from dataclasses import replace

import numpy as np

from isoword.model.statistics import Moments
from isoword.model.tying import GENERIC, Pronunciations, Tying
from isoword.training.variances import VARIANCE_PRIOR_FRAMES, pooled_variance, smoothed_variance

ROUNDS = 5
STATES_AT_ONCE = 1024


def cluster_states(
    tying: Tying, words: Pronunciations, positions: Moments, clusters: int, rng: np.random.Generator
) -> Tying:
    """K-means from a random start: each word's state joins the Gaussian that gives its frames best.

    positions: the frames at each position of the words' chains. A state with none becomes the generic one.
    """
    tying = tying.roots()
    roots = positions.merged(tying.chains(words).state, tying.states)
    heard = GENERIC + 1 + np.flatnonzero(roots.count[GENERIC + 1 :] > 0)
    own, pooled = Moments(roots.table[heard]), pooled_variance(roots)
    means, variances = own.mean[rng.permutation(len(heard))[:clusters]], pooled[None]
    blocks = np.array_split(own.table.astype(np.float32), 1 + len(heard) // STATES_AT_ONCE)
    for _ in range(ROUNDS):
        cluster = np.unique(_likeliest(blocks, means, variances), return_inverse=True)[1]
        merged = own.merged(cluster, int(cluster.max(initial=-1)) + 1)
        means, variances = merged.mean, smoothed_variance(merged, pooled, VARIANCE_PRIOR_FRAMES)
    nodes = tying.nodes.copy()
    nodes[GENERIC + 1 :, 1] = GENERIC
    nodes[heard, 1] = GENERIC + 1 + cluster
    return replace(tying, nodes=nodes)


def _likeliest(blocks: list[np.ndarray], means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """For each row of a `Moments` table in blocks, the Gaussian under which its frames are likeliest."""
    precisions = np.broadcast_to(1 / variances, means.shape)
    constants = (means**2 * precisions - np.log(precisions)).sum(axis=1)
    costs = np.column_stack([constants, -2 * means * precisions, precisions]).T  # of count, sum and squares
    costs = costs.astype(np.float32)
    return np.concatenate([(block @ costs).argmin(axis=1) for block in blocks])
