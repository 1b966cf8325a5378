"""Li's training objectives. Each maps rows of the score matrix to values to maximise, and their gradients.

g: (utterances, words) log-likelihoods. true: (utterances,) the column of each one's word.
Equation numbers are those of Li, "Analysis and comparison of discriminative training objectives".
"""

from collections.abc import Callable

import numpy as np

Objective = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""(g, true) -> the value (utterances,) and d value / d g (utterances, words)."""

BOOST = 1.0  # the margin of boosted MMI, in scaled nats


def _is_true(g: np.ndarray, true: np.ndarray) -> np.ndarray:
    return np.arange(g.shape[1]) == true[:, None]


def _softmax(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's log Σ exp z, and exp z over that sum."""
    top = z.max(axis=1, keepdims=True)
    odds = np.exp(z - top)
    total = odds.sum(axis=1, keepdims=True)
    return (top + np.log(total))[:, 0], odds / total


def mmi(
    g: np.ndarray, true: np.ndarray, *, scale: float, margin: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """log P(true word), equations 23 to 25. With a `margin` taken off the true word, boosted MMI."""
    own = _is_true(g, true)
    z = scale * g - margin * own
    evidence, posterior = _softmax(z)
    return z[own] - evidence, scale * (own - posterior)


def mer(g: np.ndarray, true: np.ndarray, *, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """P(true word), equations 3 and 4. Its gradient is MMI's times that posterior."""
    log_posterior, gradient = mmi(g, true, scale=scale)
    return np.exp(log_posterior), np.exp(log_posterior)[:, None] * gradient


def mce(
    g: np.ndarray, true: np.ndarray, *, eta: float, zeta: float, alpha: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """1 - ℓ, where ℓ is the smoothed error of equations 5 to 9."""
    own = _is_true(g, true)
    rivals, share = _softmax(np.where(own, -np.inf, eta * g))
    d = -g[own] + (rivals - np.log(g.shape[1] - 1)) / eta  # 8
    loss = (1 + np.tanh((zeta * d - alpha) / 2)) / 2  # 7, the sigmoid in a form that can't overflow
    return 1 - loss, (zeta * loss * (1 - loss))[:, None] * (own - share)


def objective_named(name: str, scale: float, words: int) -> Objective:
    """A discriminative objective at an acoustic scale. Words are equally likely, as they are in decoding."""
    # This α undoes the 1/(M - 1) of equation 8, which would make errors look right among many words.
    shift = -np.log(words - 1) / 2
    objectives: dict[str, Objective] = {
        "mmi": lambda g, true: mmi(g, true, scale=scale),
        "bmmi": lambda g, true: mmi(g, true, scale=scale, margin=BOOST),
        "mer": lambda g, true: mer(g, true, scale=scale),
        "mce": lambda g, true: mce(g, true, eta=2 * scale, zeta=scale, alpha=shift),
    }
    return objectives[name]
