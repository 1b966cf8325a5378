"""A silence that can absorb any sound, so that talk or a cough beside the word doesn't choose it."""

import numpy as np

from isoword.model.pool import Pool
from isoword.model.tying import GENERIC, SILENCE

BORROWED = 64  # Gaussians of speech
WEIGHT = 0.2  # that they share; silence itself keeps the rest


def with_broad_silence(
    pool: Pool, frames: np.ndarray, rng: np.random.Generator, weight: float = WEIGHT
) -> Pool:
    """The pool with a sample of its speech Gaussians added to silence. frames: (states,) each one's count."""
    use = np.where(pool.state > GENERIC, frames[pool.state] * pool.weights, 0)
    if not (count := min(BORROWED, int(np.count_nonzero(use)))):
        return pool
    borrowed = rng.choice(len(use), count, replace=False, p=use / use.sum())
    own = pool.first[SILENCE + 1]
    source = np.concatenate([np.arange(own), borrowed, np.arange(own, len(use))])
    state, weights = pool.state[source], pool.weights[source]
    weights[:own] *= 1 - weight
    state[own : own + count], weights[own : own + count] = SILENCE, weight / count
    return Pool(state, weights, pool.means[source], pool.variances[source], pool.transitions)
