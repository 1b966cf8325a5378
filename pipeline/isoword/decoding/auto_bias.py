"""The `auto` bias: `kl` for each speaker, with the evidence that makes it safe at any word frequencies.

Each utterance gets a bias among its own few best words, from the other utterances alone. The constants
are in units of the scores' own spread, not in nats. docs/correction.md has the formula.
"""

import numpy as np

from isoword.decoding.batch import Batch
from isoword.decoding.contest import Contest
from isoword.decoding.patterns import measure_patterns
from isoword.decoding.peers import Peers, others_sum

SHORTLIST = 8  # words
PASSES = 4  # of soft labels
# The weight of each term beside kl's 1, over the speaker's own utterances or over all.
VOTES = 3.5
COUNT = 0.6
MISFIT_OWN, MISFIT_ALL = 1.3, 0.35
LEVEL_OWN, LEVEL_ALL = 0.25, 0.2
FEW = 50  # utterances in all give the terms over all speakers half their weight
MOST_SKEW = 2.0  # of the word counts
UNKNOWN = 0.3  # unknown speakers share one group, which is trusted this far
SURE = 3  # the power of a belief that counts it only where it is near 1
# Imagined utterances that say nothing, which shrink each estimate where its count is small.
SHRINK_OWN, SHRINK_ALL, SHRINK_LEVEL = 2.5, 1.0, 10.0
# The paper's bias, squared and over the variance within a word, is 0 for a true model.
ASYMMETRY_FULL = 0.08  # from here up, the bias has its full strength
ASYMMETRY_PRIOR, ASYMMETRY_PAIRS = 0.2, 1000.0  # it is taken as usual for speech until enough pairs say no


def auto(batch: Batch, labels: np.ndarray) -> Contest:
    """α_ij = kl_ij + support_i - support_j."""
    if min(batch.scores.shape) < 2 or (measured := measure_patterns(batch)) is None:
        return Contest.unbiased(batch.scores)
    from isoword.decoding.classes import Classes  # Numba is slow to import

    patterns, units = measured
    size = min(SHORTLIST, batch.scores.shape[1])
    words = np.argpartition(batch.scores, -size, axis=1)[:, -size:].copy()
    scores = units * np.maximum(np.take_along_axis(batch.scores, words, axis=1), -1e6 / units)
    beliefs = _softmax(np.where(words == labels[:, None], scores.max(axis=1, keepdims=True), scores))
    shortlisted = np.take_along_axis(patterns, words, axis=1)

    everyone = np.zeros_like(batch.speakers)
    own, shared = Classes(patterns, words, batch.speakers), Classes(patterns, words, everyone)
    peers = Peers.find(patterns, batch.speakers)
    trust = np.where(batch.known, 1, UNKNOWN).astype(np.float32)[:, None]
    (others, sums), (others_all, sums_all) = (
        others_sum(patterns, words, g) for g in (batch.speakers, everyone)
    )

    strength = _strength(shortlisted, beliefs, *own.of_others(beliefs))
    for _ in range(PASSES):
        (n, means), (n_all, means_all) = own.of_others(beliefs), shared.of_others(beliefs)
        kl = strength * trust[:, :, None] * _kl(n, means)
        repeated = float(np.sum(beliefs * np.minimum(n, 1))) / len(n)  # the share that a speaker says again
        level = trust * (sums - n * np.einsum("uii->ui", means)) / (others - n + SHRINK_LEVEL)
        from_speaker = (
            VOTES * repeated**0.5 * peers.votes(words, beliefs)
            - MISFIT_OWN * trust * n / (n + SHRINK_OWN) * _misfit(shortlisted, means)
            - LEVEL_OWN * level
        )
        from_all = (
            COUNT * _popularity(words, beliefs**SURE, patterns.shape[1])
            - MISFIT_ALL * n_all / (n_all + SHRINK_ALL) * _misfit(shortlisted, means_all)
            - LEVEL_ALL * (level - sums_all / (others_all + SHRINK_LEVEL))
        )
        support = strength * (from_speaker + from_all / (1 + (FEW / len(words)) ** 2))
        beliefs = _softmax(scores + support + np.einsum("uij,uj->ui", kl, beliefs))
    alpha = kl + (support[:, :, None] - support[:, None, :])
    return Contest.of(batch.scores, words, alpha / units[:, :, None])


def _kl(n: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Equation 5, shrunk where the two counts are small or unequal.

    A word that was never said is chosen only by a few near misses. Unshrunk, it would claim many more.
    """
    ratios = _ratios(means)
    fewer, more = np.minimum(n[:, :, None], n[:, None, :]), np.maximum(n[:, :, None], n[:, None, :])
    shrink = fewer / (fewer + SHRINK_OWN) * np.sqrt((fewer + 1) / (more + 1))
    return shrink * (ratios - ratios.transpose(0, 2, 1)) / 2


def _ratios(means: np.ndarray) -> np.ndarray:
    """(utterances, i, j) the mean of L_ji over c_i."""
    return means - np.einsum("uii->ui", means)[:, :, None]


def _strength(shortlisted: np.ndarray, beliefs: np.ndarray, n: np.ndarray, means: np.ndarray) -> float:
    """From 0 to 1: how clearly the models are biased at all. Any change harms a classifier that is right."""
    rows, best = np.arange(len(n)), beliefs.argmax(axis=1)
    ratios, fewer = _ratios(means), np.minimum(n[rows, best, None], n)
    weights = beliefs[rows, best, None] * fewer / (fewer + SHRINK_OWN)
    weights[rows, best] = 0
    bias = (ratios[rows, best] - ratios[rows, :, best]) / 2
    inverse = 1 / np.maximum(n, 1)
    residuals = shortlisted - shortlisted[rows, best, None] - ratios[rows, best]
    variance = residuals**2 / (1 + inverse[rows, best, None])
    by_chance = variance * (inverse[rows, best, None] + inverse) / 4
    seen = np.sum(weights * (bias**2 - by_chance)) / (np.sum(weights * variance) + 1e-6)
    doubt = np.exp(-((weights.sum() / ASYMMETRY_PAIRS) ** 2))
    return float(np.clip((doubt * ASYMMETRY_PRIOR + (1 - doubt) * seen) / ASYMMETRY_FULL, 0, 1))


def _misfit(shortlisted: np.ndarray, means: np.ndarray) -> np.ndarray:
    """(utterances, shortlist) how far the utterance's scores are from those of each word's utterances."""
    errors = shortlisted[:, None, :] - means
    size = errors.shape[2]
    errors -= np.einsum("uij->ui", errors)[:, :, None] / size
    return np.sqrt(np.einsum("uij,uij->ui", errors, errors) / size)


def _popularity(words: np.ndarray, weights: np.ndarray, vocabulary: int) -> np.ndarray:
    """(utterances, shortlist) each word's log prior, from its count in the other utterances.

    This is Pólya's urn. Its skew is how much more often than by chance two utterances are the same word.
    It is never below 0, so counts that look even give no word an advantage.
    """
    others = np.bincount(words.ravel(), weights.ravel()).astype(np.float32)[words] - weights
    each = weights.sum(axis=1, dtype=float)
    skew = vocabulary * np.sum(weights * others) / (each.sum() ** 2 - each @ each) - 1
    return np.log1p(float(np.clip(skew, 0, MOST_SKEW)) * others)


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
