"""The `auto` bias: `kl` for each speaker, with the evidence that makes it safe at any word frequencies.

Each utterance gets a bias among its own few best words, from the other utterances alone. The constants
are in units of the scores' own spread, so they hold for any classifier. docs/correction.md has the formula.
"""

import numpy as np

from isoword.decoding.batch import Batch
from isoword.decoding.contest import Contest
from isoword.decoding.peers import Peers, others_mean

SHORTLIST = 8  # words
PASSES = 4  # of soft labels
SPREAD = 15.0  # units from the best word to the median one
GAPS_IN_SPREAD = 30.0  # at most, in case most scores are -inf or a floor
KL = 1.0
KL_UNKNOWN = 0.5
MISFIT_OWN = 0.75
MISFIT_ALL = 0.25
VOTES = 5.0
COUNT = 0.5
LEVEL_OWN = 0.55
LEVEL_ALL = 0.25
# Imagined utterances that say nothing, which shrink each estimate where its count is small.
SHRINK_OWN = 1.5
SHRINK_ALL = 1.0
SHRINK_COUNT = 3.0
SHRINK_LEVEL = 10.0


def auto(batch: Batch, labels: np.ndarray) -> Contest:
    from isoword.decoding.classes import Classes  # Numba is slow to import

    units = _units(batch)
    if units is None:
        return Contest.unbiased(batch.scores)
    size = min(SHORTLIST, batch.scores.shape[1])
    words = np.sort(np.argpartition(batch.scores, -size, axis=1)[:, -size:], axis=1)
    scores = np.maximum(units * np.take_along_axis(batch.scores, words, axis=1), -1e6)
    profiles = np.maximum(units * batch.loglik, -2 * SPREAD)
    profiles -= profiles.mean(axis=1, keepdims=True)

    everyone = np.zeros_like(batch.speakers)
    own, shared = Classes(profiles, words, batch.speakers), Classes(profiles, words, everyone)
    peers = Peers.find(profiles, batch.speakers)
    level = LEVEL_OWN * others_mean(profiles, words, batch.speakers, shrink=SHRINK_LEVEL)
    level -= LEVEL_ALL * others_mean(profiles, words, everyone, shrink=SHRINK_LEVEL)

    beliefs = _softmax(np.where(words == labels[:, None], scores.max(axis=1, keepdims=True), scores))
    for _ in range(PASSES):
        (n, means), (n_all, means_all) = own.of_others(beliefs), shared.of_others(beliefs)
        support = (
            VOTES * peers.votes(words, beliefs)
            + COUNT * np.log(n_all + SHRINK_COUNT)
            - MISFIT_OWN * n / (n + SHRINK_OWN) * _misfit(own.profiles, means)
            - MISFIT_ALL * n_all / (n_all + SHRINK_ALL) * _misfit(own.profiles, means_all)
            - level
        )
        kl = _kl(n, means) * np.where(batch.known, np.float32(KL), np.float32(KL_UNKNOWN))[:, None, None]
        beliefs = _softmax(scores + support + np.einsum("uij,uj->ui", kl, beliefs))
    alpha = kl + (support[:, :, None] - support[:, None, :])
    return Contest.of(batch.scores, words, alpha / units[:, :, None])


def _kl(n: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Equation 5, shrunk where the two counts are small or unequal.

    A word that was never said is chosen only by a few near misses. Unshrunk, it would claim many more.
    """
    ratios = means - np.einsum("uii->ui", means)[:, :, None]
    fewer, more = np.minimum(n[:, :, None], n[:, None, :]), np.maximum(n[:, :, None], n[:, None, :])
    trust = fewer / (fewer + SHRINK_OWN) * np.sqrt((fewer + 1) / (more + 1))
    return trust * (ratios - ratios.transpose(0, 2, 1)) / 2


def _misfit(profiles: np.ndarray, means: np.ndarray) -> np.ndarray:
    """(utterances, shortlist) how far the utterance's scores are from those of each word's utterances."""
    return (profiles[:, None, :] - means).std(axis=2)


def _units(batch: Batch) -> np.ndarray | None:
    """(utterances, 1) what turns scores into units of their spread. None if there is nothing to compare."""
    utterances, words = batch.loglik.shape
    if utterances < 2 or words < 2:
        return None
    sample = slice(None, None, -(-utterances // 1000))
    ranked = np.sort(batch.loglik[sample], axis=1)
    gap, spread = np.median(
        batch.scale[sample] * (ranked[:, -1:] - ranked[:, [-2, (words - 1) // 2]]), axis=0
    )
    spread = min(float(spread), GAPS_IN_SPREAD * float(gap))
    return batch.scale * (SPREAD / spread) if 1e-20 < spread < 1e20 else None


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
