"""Mean and variance normalisation for each speaker."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from isoword.features.endpoints import LOUD, loud_frames
from isoword.features.speech import Speech, allocate


class NormaliserOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """Part of the model file. `NORMALISING` has the values for new models, and what each means."""

    loud: float
    quiet_weight: float
    mean_prior_frames: float
    variance_prior_frames: float


NORMALISING = NormaliserOptions(
    loud=LOUD,
    quiet_weight=0.2,  # of a frame that isn't loud, so that the amount of silence matters little
    mean_prior_frames=30.0,  # of the training speakers' mean, added to a speaker's own
    variance_prior_frames=300.0,  # more, since one word says little of a voice's variance
)


class Scaling(NamedTuple):
    """The mean and deviation of each speaker, (speakers, dimensions)."""

    mean: np.ndarray
    deviation: np.ndarray

    def apply(self, speech: Speech) -> Speech:
        out = allocate(*speech.frames.shape)
        for block in speech.blocks(np.arange(len(speech))):
            rows = slice(speech.bounds[block.start], speech.bounds[block.stop])
            who = np.repeat(speech.speakers[block], speech.lengths[block])
            out[rows] = (speech.frames[rows] - self.mean[who]) / self.deviation[who]
        return Speech(out, speech.bounds, speech.speakers)


@dataclass(frozen=True)
class Normaliser:
    """The training speakers' typical mean and variance. A speaker with little speech is drawn to them."""

    mean: np.ndarray
    variance: np.ndarray
    options: NormaliserOptions = NORMALISING

    @classmethod
    def fit(cls, speech: Speech, options: NormaliserOptions = NORMALISING) -> "Normaliser":
        count, mean, scatter = _speaker_moments(speech, options)
        total = count.sum()
        return cls((count * mean).sum(axis=0) / total, scatter.sum(axis=0) / total + 1e-6, options)

    def estimate(self, speech: Speech) -> Scaling:
        count, mean, scatter = _speaker_moments(speech, self.options)
        mean_prior, variance_prior = self.options.mean_prior_frames, self.options.variance_prior_frames
        mean = (count * mean + mean_prior * self.mean) / (count + mean_prior)
        variance = (scatter + variance_prior * self.variance) / (count + variance_prior)
        return Scaling(mean.astype(np.float32), np.sqrt(variance).astype(np.float32))

    def __call__(self, speech: Speech) -> Speech:
        """Normalise each speaker by that speaker's own speech."""
        return self.estimate(speech).apply(speech)


def _speaker_moments(speech: Speech, options: NormaliserOptions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each speaker's weighted count (speakers, 1), and mean and scatter (speakers, dimensions)."""
    weight = np.where(loud_frames(speech, options.loud), 1.0, options.quiet_weight)
    totals = np.zeros((3, speech.speakers.max() + 1, speech.dimensions))
    for block in speech.blocks(np.arange(len(speech))):
        bounds = speech.bounds[block.start : block.stop + 1]
        term = weight[bounds[0] : bounds[-1], None]
        for total in totals:
            np.add.at(total, speech.speakers[block], np.add.reduceat(term, bounds[:-1] - bounds[0]))
            term = term * speech.frames[bounds[0] : bounds[-1]]
    count, sums, squares = totals
    return count[:, :1], sums / count, np.maximum(squares - sums**2 / count, 0)
