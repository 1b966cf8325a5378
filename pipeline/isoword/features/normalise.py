"""Mean and variance normalisation for each speaker."""

from dataclasses import dataclass

import numpy as np

from isoword.features.endpoints import loud_frames
from isoword.features.speech import Speech, allocate

QUIET_WEIGHT = 0.2  # of a quiet frame, so that the amount of silence matters little
MEAN_PRIOR_FRAMES = 30.0
VARIANCE_PRIOR_FRAMES = 300.0


def _speaker_moments(speech: Speech) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each speaker's weighted count (speakers, 1), and mean and scatter (speakers, dimensions)."""
    weight = np.where(loud_frames(speech), 1.0, QUIET_WEIGHT)
    totals = np.zeros((3, speech.speakers.max() + 1, speech.dimensions))
    for block in speech.blocks(np.arange(len(speech))):
        bounds = speech.bounds[block.start : block.stop + 1]
        term = weight[bounds[0] : bounds[-1], None]
        for total in totals:
            np.add.at(total, speech.speakers[block], np.add.reduceat(term, bounds[:-1] - bounds[0]))
            term = term * speech.frames[bounds[0] : bounds[-1]]
    count, sums, squares = totals
    return count[:, :1], sums / count, np.maximum(squares - sums**2 / count, 0)


@dataclass(frozen=True)
class Normaliser:
    """The training speakers' typical mean and variance. A speaker with little speech is drawn to them."""

    mean: np.ndarray
    variance: np.ndarray

    @classmethod
    def fit(cls, speech: Speech) -> "Normaliser":
        count, mean, scatter = _speaker_moments(speech)
        return cls((count * mean).sum(axis=0) / count.sum(), scatter.sum(axis=0) / count.sum() + 1e-6)

    def __call__(self, speech: Speech) -> Speech:
        count, mean, scatter = _speaker_moments(speech)
        mean = (count * mean + MEAN_PRIOR_FRAMES * self.mean) / (count + MEAN_PRIOR_FRAMES)
        variance = (scatter + VARIANCE_PRIOR_FRAMES * self.variance) / (count + VARIANCE_PRIOR_FRAMES)
        mean, deviation = mean.astype(np.float32), np.sqrt(variance).astype(np.float32)
        out = allocate(*speech.frames.shape)
        for block in speech.blocks(np.arange(len(speech))):
            rows = slice(speech.bounds[block.start], speech.bounds[block.stop])
            who = np.repeat(speech.speakers[block], speech.lengths[block])
            out[rows] = (speech.frames[rows] - mean[who]) / deviation[who]
        return Speech(out, speech.bounds, speech.speakers)
