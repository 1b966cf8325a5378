"""Scores with a pairwise bias: the relation S_ij = L_ij + α_ij that the second pass decides on."""

from dataclasses import dataclass

import numpy as np

SLOT = np.uint16
MAX_WORDS = int(np.iinfo(SLOT).max)


@dataclass(frozen=True)
class Contest:
    """α_ij is alpha[slots[i], slots[j]]. Words with no bias of their own share the last slot.

    So a large vocabulary needs no words x words matrix. The first axis of `alpha` and `slots` has one
    entry for all utterances, or one for each.
    """

    scores: np.ndarray  # (utterances, words) float32
    alpha: np.ndarray  # (1 or utterances, slots, slots) float32, finite and antisymmetric
    slots: np.ndarray  # (1 or utterances, words) SLOT

    @classmethod
    def of(
        cls, scores: np.ndarray, words: np.ndarray, alpha: np.ndarray, *, others: np.ndarray | float = 0
    ) -> "Contest":
        """Bias `words` (tables, n) by `alpha` (tables, n, n), and each by `others` against the rest."""
        tables, n = words.shape
        slots = np.full((tables, scores.shape[1]), n, dtype=SLOT)
        np.put_along_axis(slots, words, np.arange(n, dtype=SLOT), axis=1)
        padded = np.zeros((tables, n + 1, n + 1), dtype=np.float32)
        padded[:, :n, :n], padded[:, :n, n], padded[:, n, :n] = alpha, others, -others
        return cls(scores, padded, slots)

    @classmethod
    def unbiased(cls, scores: np.ndarray) -> "Contest":
        return cls.of(scores, np.zeros((1, 0), dtype=np.intp), np.zeros((1, 0, 0)))

    def margins(self, rows: np.ndarray, words: np.ndarray) -> np.ndarray:
        """(rows, all words): S_ij of each row's word i, whose score must be finite, against every j."""
        margins = self.scores[rows]
        np.subtract(self.scores[rows, words, None], margins, out=margins)
        if len(self.alpha) == 1:
            margins += self.alpha[0, self.slots[0, words]].take(self.slots[0], axis=1)
        else:
            alpha = self.alpha[rows, self.slots[rows, words]]
            margins += np.take_along_axis(alpha, self.slots[rows], axis=1)
        return margins


def blocks(items: int, cells_each: int) -> list[slice]:
    """Slices of `items` whose temporary arrays are small enough to stay in the processor's cache."""
    step = max(16, 2**18 // max(cells_each, 1))
    return [slice(start, start + step) for start in range(0, items, step)]
