"""Sums, means and extremes for each utterance, of values that lie in one array."""

import numpy as np

from isoword.features.speech import bounds_of

GRAIN = 2**-16  # running sums of whole numbers of these are exact, so no utterance affects the next


class Runs:
    """Values that lie one utterance after another. An utterance may have none, and then its results are 0."""

    def __init__(self, utterance: np.ndarray, utterances: int) -> None:
        """utterance: (values,) whose each value is, ascending."""
        self.utterance, self.count = utterance, np.bincount(utterance, minlength=utterances)
        self.bounds = bounds_of(self.count)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.utterance, values, minlength=len(self.count))

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.sum(values) / np.maximum(self.count, 1)

    def max(self, values: np.ndarray) -> np.ndarray:
        largest, filled = np.zeros(len(self.count)), self.count > 0
        largest[filled] = np.maximum.reduceat(values, self.bounds[:-1][filled])
        return largest

    def min(self, values: np.ndarray) -> np.ndarray:
        return -self.max(-values)

    def moving_mean(self, values: np.ndarray, width: int) -> np.ndarray:
        """The mean of `width` values around each. At an utterance's ends, the window stays inside it."""
        widths = np.minimum(width, self.count)[self.utterance]
        first = np.maximum(np.arange(len(values)) - widths // 2, self.bounds[self.utterance])
        first = np.minimum(first, self.bounds[self.utterance + 1] - widths)
        sums = bounds_of(np.rint(values / GRAIN).astype(np.int64))
        return (sums[first + widths] - sums[first]) * GRAIN / widths
