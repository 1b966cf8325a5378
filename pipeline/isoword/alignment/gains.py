"""Where in an utterance one word fits better than another."""

import numpy as np

from isoword.alignment.aligner import aligning_members
from isoword.features.front_end import Clip
from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.model import Model
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels, posteriors


def frame_gains(model: Model, clip: Clip, said: str, heard: str) -> tuple[np.ndarray, np.ndarray]:
    """The time of each frame, and its log-likelihood along `heard` less that along `said`, in nats."""
    observations = model.observe([clip], [""])
    normalised = model.normalise(observations)
    gains = []
    for member in aligning_members(model):
        speech, chains = member.features(normalised), member.tying.chains(model.pronunciations([said, heard]))
        gains.append(
            _frame_scores(member.pool, chains, speech, 1) - _frame_scores(member.pool, chains, speech, 0)
        )
    return model.clock.times(observations.first_frame[0] + np.arange(len(gains[0]))), np.mean(gains, axis=0)


def _frame_scores(pool: Pool, chains: Chains, speech: Speech, word: int) -> np.ndarray:
    """(frames,) the log density of each frame, averaged over the states that the word may be in there."""
    found = posteriors(pool, chains, speech, Labels.of(np.array([word])))
    state = pool.state[found.gaussian]
    _, cell = np.unique(found.frame * np.int64(pool.states) + state, return_inverse=True)
    share = found.weight / np.bincount(cell, found.weight)[cell]  # of the Gaussian in its state's density

    variances = pool.variances[found.gaussian]
    squares = (speech.frames[found.frame] - pool.means[found.gaussian]) ** 2 / variances
    gaussian = (
        np.log(pool.weights[found.gaussian]) - (squares + np.log(2 * np.pi * variances)).sum(axis=1) / 2
    )
    frames = len(speech.frames)
    total = np.bincount(found.frame, found.weight * (gaussian - np.log(share)), frames)
    return total / np.maximum(np.bincount(found.frame, found.weight, frames), np.finfo(float).tiny)
