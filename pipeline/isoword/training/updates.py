"""The two updates, from the statistics of the numerator and the denominator."""

from dataclasses import replace

import numpy as np

from isoword.model.pool import Pool
from isoword.model.statistics import Moments
from isoword.training.variances import TINY, VARIANCE_PRIOR_FRAMES, pooled_variance, smoothed_variance

E = 2.0  # D is at least this many denominator counts
I_SMOOTHING_FRAMES = 100.0
LEAST_VARIANCE_RATIO = 0.5  # of the old variance, in one update
GPD_RATE = 1.0
GPD_DAMPING_FRAMES = 40.0


def _about_means(pool: Pool, stats: Moments) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The count, and the sum and squares of (x - μ) / σ."""
    n = stats.count[:, None]
    squares = stats.squares - 2 * pool.means * stats.sum + n * pool.means**2
    return n, (stats.sum - n * pool.means) / np.sqrt(pool.variances), squares / pool.variances


def gradients(pool: Pool, net: Moments) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of the objective whose weights made `net`: by μ/σ, by log σ, and by the logits of the weights."""
    n, x, s = _about_means(pool, net)
    return x, s - n, net.count - pool.weights * pool.by_state(net.count)[pool.state]


def _moved(pool: Pool, shift: np.ndarray, ratio: np.ndarray, weights: np.ndarray) -> Pool:
    """Shift the means by so many σ, and scale the variances."""
    weights = np.maximum(weights, 1e-5 * pool.by_state(weights)[pool.state])
    return replace(
        pool,
        weights=weights / pool.by_state(weights)[pool.state],
        means=pool.means + shift * np.sqrt(pool.variances),
        variances=pool.variances * np.clip(ratio, LEAST_VARIANCE_RATIO, 1 / LEAST_VARIANCE_RATIO),
    )


def ebw(pool: Pool, numerator: Moments, denominator: Moments, ml: Moments) -> Pool:
    """Extended Baum-Welch with I-smoothing, and a D for each Gaussian (Povey, 2003).

    ml: the maximum-likelihood statistics.
    """
    # I-smoothing adds frames at the estimate that Baum-Welch would make.
    estimate = Moments(
        ml.table + TINY * np.column_stack([np.ones(len(pool.state)), pool.means, pool.means**2])
    )
    offset = (estimate.mean - pool.means) / np.sqrt(pool.variances)
    spread = smoothed_variance(ml, pooled_variance(ml), VARIANCE_PRIOR_FRAMES)
    tau = I_SMOOTHING_FRAMES
    n, x, s = _about_means(pool, Moments(numerator.table - denominator.table))
    n, x, s = n + tau, x + tau * offset, s + tau * (spread / pool.variances + offset**2)
    # The variance is positive where (s + D)(n + D) > x², so beyond that quadratic's larger root.
    least = ((np.sqrt((s - n) ** 2 + 4 * x**2) - s - n) / 2).max(axis=1)
    D = np.maximum(E * denominator.count, 2 * least)[:, None]
    shift = x / (n + D)

    gained = numerator.count + tau * pool.weights
    cost = denominator.count / pool.weights
    k = np.maximum.reduceat(cost, pool.first[:-1])[pool.state] - cost
    weights = pool.weights
    for _ in range(20):
        weights = gained + k * weights
        weights /= pool.by_state(weights)[pool.state]
    return _moved(pool, shift, (s + D) / (n + D) - shift**2, weights)


def gpd(pool: Pool, numerator: Moments, denominator: Moments) -> Pool:
    """One step of gradient ascent on μ/σ, log σ and the weights' logits (Juang and Katagiri, 1992).

    Each Gaussian's step is divided by the frames that push on it, so that one rate serves any corpus.
    """
    by_mean, by_deviation, by_logit = gradients(pool, Moments(numerator.table - denominator.table))
    rate = GPD_RATE / (numerator.count + denominator.count + GPD_DAMPING_FRAMES)
    ratio = np.exp(np.clip(rate[:, None] * by_deviation, -1, 1))
    return _moved(pool, rate[:, None] * by_mean, ratio, pool.weights * np.exp(rate * by_logit))
