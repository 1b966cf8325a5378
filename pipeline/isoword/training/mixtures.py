"""Making Gaussians: one for each state from its frames, then more by splitting."""

import numpy as np

from isoword.model.pool import Pool
from isoword.model.statistics import Moments
from isoword.training.variances import LEAST_VARIANCE

START_TRANSITIONS = (0.7, 0.299, 0.001)
SPLIT_DISTANCE = 0.2  # standard deviations
MOST_GAUSSIANS = 16  # in one state, unless the user asks for more
LEAST_FRAMES = 30  # for each Gaussian


def single_gaussians(states: Moments) -> Pool:
    """A state with no frames gets the mean and variance of all speech."""
    everything = Moments(states.table[1:].sum(axis=0))
    smoothed = Moments(states.table + everything.table / max(everything.count, 1))
    count = len(states.table)
    variances = np.maximum(smoothed.scatter / np.maximum(smoothed.count, 1)[:, None], LEAST_VARIANCE)
    transitions = np.tile(START_TRANSITIONS, (count, 1))
    return Pool(np.arange(count), np.ones(count), smoothed.mean, variances, transitions)


def share_out(occupancy: np.ndarray, average: float) -> np.ndarray:
    """How many Gaussians each state gets, for a given average: more where there are more frames."""
    claim = occupancy**0.4
    counts = np.minimum(average * claim / max(claim.mean(), 1e-10), occupancy / LEAST_FRAMES)
    return np.clip(np.round(counts), 1, MOST_GAUSSIANS).astype(int)


def split(pool: Pool, targets: np.ndarray, rng: np.random.Generator) -> Pool:
    """Split each state's heaviest Gaussians in two, each at most once, toward its target count."""
    rank = np.empty(len(pool.state), int)
    rank[np.lexsort((-pool.weights, pool.state))] = pool.slots[1]
    copies = 1 + (rank < (targets - np.diff(pool.first))[pool.state])
    source = np.repeat(np.arange(len(copies)), copies)
    side = np.where(np.diff(source, prepend=-1), 1, -1) * (copies[source] - 1)
    step = SPLIT_DISTANCE * np.sqrt(pool.variances) * rng.standard_normal(pool.means.shape)
    means = pool.means[source] + side[:, None] * step[source]
    weights = (pool.weights / copies)[source]
    return Pool(pool.state[source], weights, means, pool.variances[source], pool.transitions)
