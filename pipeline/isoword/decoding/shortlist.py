"""Each utterance's few best words, among which `auto` decides."""

from dataclasses import dataclass

import numpy as np

from isoword.decoding.batch import Batch
from isoword.decoding.classes import Others
from isoword.decoding.patterns import Patterns

SIZE = 8  # words; the right one is seldom further down, and the work grows with the square
LOWEST_SCORE = -1e6  # units; stands for -inf, which would turn differences into NaN


@dataclass(frozen=True)
class Shortlists:
    """All scores here are in the patterns' unit. The first word of each row is its first answer."""

    words: np.ndarray  # (utterances, size) columns of the batch
    scores: np.ndarray  # (utterances, size) with the priors
    patterns: np.ndarray  # (utterances, all words)
    listed: np.ndarray  # (utterances, size) the patterns' entries for `words`

    @classmethod
    def of(cls, batch: Batch, patterns: Patterns, labels: np.ndarray) -> "Shortlists":
        """labels: (utterances,) the answers of the pass before."""
        size = min(SIZE, batch.scores.shape[1])
        words = np.argpartition(batch.scores, -size, axis=1)[:, -size:]
        scores = np.take_along_axis(batch.scores, words, axis=1)
        order = np.lexsort((words, -scores, words != labels[:, None]), axis=1)
        words = np.take_along_axis(words, order, axis=1)
        scores = np.take_along_axis(scores, order, axis=1)
        scores = patterns.units * np.maximum(scores, LOWEST_SCORE / patterns.units)
        return cls(words, scores, patterns.rows, np.take_along_axis(patterns.rows, words, axis=1))

    def __len__(self) -> int:
        return len(self.words)

    def take(self, rows: np.ndarray) -> "Shortlists":
        if len(rows) == len(self):
            return self  # and no copy of the large patterns
        return Shortlists(self.words[rows], self.scores[rows], self.patterns[rows], self.listed[rows])

    def misfit(self, others: Others) -> np.ndarray:
        """(utterances, size) how far the utterance's pattern is from that of each word's other utterances."""
        errors = self.listed[:, None, :] - others.means
        size = errors.shape[2]
        errors -= np.einsum("uij->ui", errors)[:, :, None] / size  # einsum sums short rows faster than mean
        return np.sqrt(np.einsum("uij,uij->ui", errors, errors) / size)

    def first_beliefs(self, sharpness: float) -> np.ndarray:
        """(utterances, size) soft labels, in which no word is likelier than the first answer."""
        scores = self.scores.copy()
        scores[:, 0] = scores.max(axis=1)
        return _softmax(sharpness * scores)

    def next_beliefs(self, alpha: np.ndarray, beliefs: np.ndarray, sharpness: float) -> np.ndarray:
        """Soft labels once each word has its bias `alpha` against the words believed so far."""
        return _softmax(sharpness * (self.scores + np.einsum("uij,uj->ui", alpha, beliefs)))


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
