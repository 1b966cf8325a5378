"""The paper's sets c_i with soft labels, for each group of utterances, leaving each utterance out."""

from typing import NamedTuple

import numpy as np

from isoword.simd import kernel

LEAST_BELIEF = 1e-3  # below it, an utterance is no member of a word's set


class Others(NamedTuple):
    """For each utterance u and each word i of its shortlist, the rest of its group's c_i."""

    counts: np.ndarray  # [u, i]
    means: np.ndarray  # [u, i, j] their mean score for the word j of u's shortlist

    @property
    def own_means(self) -> np.ndarray:
        """[u, i] their mean score for i itself."""
        return np.einsum("uii->ui", self.means)

    @property
    def ratios(self) -> np.ndarray:
        """[u, i, j] the mean of L_ji over c_i."""
        return self.means - self.own_means[:, :, None]


class Classes:
    def __init__(self, patterns: np.ndarray, words: np.ndarray, groups: np.ndarray) -> None:
        """Takes (utterances, all words) scores, (utterances, shortlist) words and (utterances,) groups."""
        keys = (groups[:, None] * patterns.shape[1] + words).ravel()
        self._entries = np.argsort(keys, kind="stable")
        self._bounds = np.flatnonzero(np.diff(keys[self._entries], prepend=-1, append=-1))
        self._patterns, self._words = patterns, words

    def of_others(self, beliefs: np.ndarray) -> Others:
        """beliefs: (utterances, shortlist) how far each utterance belongs to each of its words' sets."""
        weights = np.where(beliefs < LEAST_BELIEF, 0, beliefs)
        return Others(*_of_others(self._patterns, self._words, weights, self._entries, self._bounds))


@kernel
def _of_others(
    patterns: np.ndarray, words: np.ndarray, weights: np.ndarray, entries: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    utterances, size = words.shape
    counts, means = np.zeros((utterances, size), np.float32), np.zeros((utterances, size, size), np.float32)
    total = np.empty(patterns.shape[1])
    for k in range(len(bounds) - 1):
        members = entries[bounds[k] : bounds[k + 1]]
        if len(members) == 1:
            continue
        count = 0.0
        total[:] = 0
        for entry in members:
            u, i = entry // size, entry % size
            weight = np.float64(weights[u, i])
            if weight > 0:
                count += weight
                for word in range(len(total)):
                    total[word] += weight * patterns[u, word]
        for entry in members:
            u, i = entry // size, entry % size
            weight = np.float64(weights[u, i])
            if count - weight > LEAST_BELIEF / 2:
                counts[u, i] = count - weight
                for j in range(size):
                    word = words[u, j]
                    means[u, i, j] = (total[word] - weight * patterns[u, word]) / (count - weight)
    return counts, means
