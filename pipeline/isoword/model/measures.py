"""What tells a word from other sounds: a few numbers about an utterance and its best word.

A stored verifier holds a weight for each of them. So their order and their constants belong to the model's
format.
"""

from typing import NamedTuple

import numpy as np

from isoword.model.frame_fits import FrameFits
from isoword.model.runs import Runs
from isoword.model.tying import SILENCE

SMOOTHING_FRAMES = 5  # of the loudness
TENTH_AT_DB = 35.0  # a frame this far under the peak counts a tenth, since noise and echo decide its fit
WORST_FRAMES = 10  # about a phone
WORST_STATES = 3  # likewise
HALF_AT_BITS = 3.0  # a frame whose own state lies this far under the sum of all states fits half
MOST_BITS = 20.0  # of a frame's advantage over silence, so that no one frame decides
AS_LOUD_DB = 6.0  # a frame this near to the word's peak is as loud as the word
AUDIBLE_DB = 12.0  # a frame this near to the utterance's peak is no part of a pause
MOST_CONTRAST_DB = 25.0  # beyond it, a quieter background tells nothing more
MOST_DEPTH_DB = 50.0
BRIEF_PAUSE_FRAMES = 10  # as of a stop consonant
LEAST_ENERGY_OUTSIDE = 0.02  # of the whole; any room has as much
MOST_DRIFT = 5  # positions


class Fit(NamedTuple):
    """How well one member explains the sound as its word. Each is (utterances,), and higher is better."""

    match: np.ndarray  # how near a frame's own state comes to the sum of all states; loud frames count most
    worst_match: np.ndarray  # the same in the worst stretch
    word_match: np.ndarray  # the same in the word's own frames, loud or not
    state_match: np.ndarray  # the same with each of the word's states counting once, however long it lasts
    advantage: np.ndarray  # of the word's states over silence
    likelihood: np.ndarray  # the densities of the frames' own states
    direction: np.ndarray  # the frames' cosines with their states, which noise changes less than densities
    worst_direction: np.ndarray  # the same in the worst few states
    nearness: np.ndarray  # of the frames to their states' centres


class Shape(NamedTuple):
    """How the word lies in the utterance. Each is (utterances,)."""

    loud_length: np.ndarray  # how much loud sound there is
    loud_outside: np.ndarray  # how many frames outside the word are as loud as it
    energy_outside: np.ndarray  # the share of the energy that lies there
    pause: np.ndarray  # the longest between loud sounds
    contrast: np.ndarray  # of the word's peak over the quietest moment
    depth: np.ndarray  # the level of the word's own quietest moment, which noise and echo raise
    held: np.ndarray  # the most loud sound that one state took
    rushed: np.ndarray  # the share of states that got a single frame


class Loudness:
    """The frames of some utterances, each against the peak of its own."""

    def __init__(self, decibels: np.ndarray, lengths: np.ndarray) -> None:
        self.frames = Runs(np.repeat(np.arange(len(lengths)), lengths), len(lengths))
        smooth = self.frames.moving_mean(decibels, SMOOTHING_FRAMES)
        self.level = smooth - self.frames.max(smooth)[self.frames.utterance]
        self.weight = 10 ** (self.level / TENTH_AT_DB)
        self.length = self.frames.sum(self.weight)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """(frames,) -> (utterances,), with loud frames counting most."""
        return self.frames.sum(values * self.weight) / self.length

    def longest_pause(self) -> np.ndarray:
        """(utterances,) in frames."""
        loud = np.flatnonzero(self.level > -AUDIBLE_DB)
        utterance = self.frames.utterance[loud]
        same = utterance[1:] == utterance[:-1]
        return Runs(utterance[1:][same], len(self.length)).max((loud[1:] - loud[:-1])[same])


class Aligned:
    """Utterances as one member aligns them with their words. A visit is a run of frames in one state."""

    def __init__(self, fits: FrameFits, frames: Runs) -> None:
        self.fits, self.inside = fits, fits.state != SILENCE
        self.word = Runs(frames.utterance[self.inside], len(frames.count))
        position, utterance = fits.position[self.inside], self.word.utterance
        begins = np.ones(len(position), bool)
        begins[1:] = (position[1:] != position[:-1]) | (utterance[1:] != utterance[:-1])
        self.visits = Runs(utterance[begins], len(frames.count))
        self._visit_of_frame = np.cumsum(begins) - 1
        self.visit_frames = np.bincount(self._visit_of_frame)

    def visit_sums(self, values: np.ndarray) -> np.ndarray:
        """(frames,) -> (visits,)."""
        return np.bincount(self._visit_of_frame, values[self.inside])

    def mean_of_states(self, values: np.ndarray) -> np.ndarray:
        """(frames,) -> (utterances,) the mean over visits of the mean in each visit."""
        return self.visits.mean(self.visit_sums(values) / self.visit_frames)


def fit_of(aligned: Aligned, loudness: Loudness) -> Fit:
    fits, frames = aligned.fits, loudness.frames
    shortfall = np.maximum(fits.total - fits.own, 0)
    match = -np.log1p(shortfall)
    cosine_of_visits = aligned.visit_sums(fits.cosine) / aligned.visit_frames
    return Fit(
        match=loudness.mean(match),
        worst_match=frames.min(frames.moving_mean(match * loudness.weight, WORST_FRAMES)),
        word_match=aligned.word.mean(match[aligned.inside]),
        state_match=aligned.mean_of_states(2 ** (-shortfall / HALF_AT_BITS)),
        advantage=aligned.mean_of_states(_bounded(fits.own - fits.silence)),
        likelihood=loudness.mean(fits.own / MOST_BITS),
        direction=loudness.mean(fits.cosine),
        worst_direction=aligned.visits.min(aligned.visits.moving_mean(cosine_of_visits, WORST_STATES)),
        nearness=loudness.mean(-np.log1p(fits.distance)),
    )


def _bounded(bits: np.ndarray) -> np.ndarray:
    return np.maximum(np.minimum(bits / MOST_BITS, 1), -1)


def shape_of(aligned: Aligned, loudness: Loudness) -> Shape:
    frames, visits, outside = loudness.frames, aligned.visits, ~aligned.inside
    against_word = loudness.level - aligned.word.max(loudness.level[aligned.inside])[frames.utterance]
    energy = 10 ** (loudness.level / 10)
    return Shape(
        loud_length=np.log(loudness.length),
        loud_outside=np.log1p(frames.sum(outside & (against_word > -AS_LOUD_DB)) / SMOOTHING_FRAMES),
        energy_outside=np.log(frames.sum(energy * outside) / frames.sum(energy) + LEAST_ENERGY_OUTSIDE),
        pause=np.log(np.maximum(loudness.longest_pause() / BRIEF_PAUSE_FRAMES, 1)),
        contrast=np.minimum(-frames.min(against_word) / MOST_CONTRAST_DB, 1),
        depth=np.maximum(aligned.word.min(loudness.level[aligned.inside]), -MOST_DEPTH_DB) / MOST_CONTRAST_DB,
        held=np.log1p(visits.max(aligned.visit_sums(loudness.weight))),
        rushed=visits.mean(aligned.visit_frames == 1),
    )


def drift_between(one: Aligned, other: Aligned, frames: Runs) -> np.ndarray:
    """(utterances,) how far two members' alignments lie apart. On junk, each finds a way of its own."""
    return np.log1p(frames.mean(np.minimum(np.abs(one.fits.position - other.fits.position), MOST_DRIFT)))


def advantage_over(density: np.ndarray, aligned: Aligned, loudness: Loudness) -> np.ndarray:
    """(utterances,) of the word over another explanation, whose `density` is (frames,)."""
    return loudness.mean(_bounded(aligned.fits.own - density))
