"""What tells a word from other sounds: a few numbers about an utterance and its best word.

A stored verifier holds a weight for each of them. So their order and their constants belong to the model's
format.
"""

from typing import NamedTuple

import numpy as np

from isoword.features.speech import bounds_of
from isoword.model.frame_fits import FrameFits
from isoword.model.pool import STAY, Pool
from isoword.model.tying import SILENCE

MOST_ADVANTAGE = 10.0  # bits over silence; beyond them, a frame is no more surely speech
WORST_SHARE = 0.25  # of the word's frames, which make its worst stretch
SMOOTHING_FRAMES = 5  # of the loudness
AS_LOUD_DB = 6.0  # a frame this near to the word's peak is as loud as the word
AUDIBLE_DB = 12.0  # a frame this near to the utterance's peak is no part of a pause
MOST_CONTRAST_DB = 25.0  # beyond it, a quieter background tells nothing more
BRIEF_PAUSE_FRAMES = 10  # as of a stop consonant
GRAIN = 2**-16  # running sums of whole numbers of these are exact, so no utterance affects the next


class Fit(NamedTuple):
    """How one member's states suit the word's frames. Each is (utterances,), and higher is better."""

    match: np.ndarray  # how near a frame's own state comes to the sum of all states, on average
    match_by_state: np.ndarray  # the same with each state counting once, however long it lasts
    worst_match: np.ndarray  # the same in the word's worst stretch
    advantage: np.ndarray  # of a frame's own state over silence, on average
    advantage_by_state: np.ndarray
    worst_advantage: np.ndarray
    unexplained: np.ndarray  # minus how much speech lies outside the word


class Shape(NamedTuple):
    """How the word lies in the utterance. Each is (utterances,)."""

    length: np.ndarray  # the logarithm of the word's frames
    slow: np.ndarray  # how much longer it lasts than its states usually do
    fast: np.ndarray  # and how much shorter
    uneven: np.ndarray  # how much its states differ in that
    contrast: np.ndarray  # its peak over the quietest moment
    loud_outside: np.ndarray  # how many frames outside it are as loud
    energy_outside: np.ndarray  # the energy outside it, against its own
    pause: np.ndarray  # the longest between loud sounds


class Runs:
    """Values that lie one utterance after another. An utterance may have none, and then its results are 0."""

    def __init__(self, utterance: np.ndarray, utterances: int) -> None:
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

    def moving_mean(self, values: np.ndarray, width: np.ndarray | int) -> np.ndarray:
        """The mean of `width` values around each. At an utterance's ends, the window stays inside it."""
        widths = np.maximum(np.minimum(width, self.count), 1)[self.utterance]
        first = np.maximum(np.arange(len(values)) - widths // 2, self.bounds[self.utterance])
        first = np.minimum(first, self.bounds[self.utterance + 1] - widths)
        sums = bounds_of(np.round(values / GRAIN).astype(np.int64))
        return (sums[first + widths] - sums[first]) * GRAIN / widths


class Aligned:
    """Utterances as one member aligns them with their words. A visit is a run of frames in one state."""

    def __init__(self, fits: FrameFits, frames: Runs) -> None:
        self.fits, self.frames = fits, frames
        self.inside = fits.state != SILENCE
        self.word = Runs(frames.utterance[self.inside], len(frames.count))
        position, utterance = fits.position[self.inside], self.word.utterance
        begins = np.ones(len(position), bool)
        begins[1:] = (position[1:] != position[:-1]) | (utterance[1:] != utterance[:-1])
        self.visits = Runs(utterance[begins], len(frames.count))
        self.visit_state = fits.state[self.inside][begins]
        self.visit_of_frame = np.cumsum(begins) - 1
        self.visit_frames = np.bincount(self.visit_of_frame)

    def by_state(self, values: np.ndarray) -> np.ndarray:
        """The mean over visits of the mean in each visit."""
        return self.visits.mean(np.bincount(self.visit_of_frame, values) / self.visit_frames)

    def worst(self, values: np.ndarray) -> np.ndarray:
        return self.word.min(self.word.moving_mean(values, (WORST_SHARE * self.word.count).astype(int)))


def fit_of(aligned: Aligned) -> Fit:
    fits, inside = aligned.fits, aligned.inside
    match = -np.log1p(np.maximum(fits.total - fits.own, 0)[inside])  # so that no one frame decides
    advantage = np.clip((fits.own - fits.silence)[inside], -MOST_ADVANTAGE, MOST_ADVANTAGE) / MOST_ADVANTAGE
    speech_outside = aligned.frames.sum(np.maximum(fits.total - fits.silence, 0) * ~inside)
    return Fit(
        match=aligned.word.mean(match),
        match_by_state=aligned.by_state(match),
        worst_match=aligned.worst(match),
        advantage=aligned.word.mean(advantage),
        advantage_by_state=aligned.by_state(advantage),
        worst_advantage=aligned.worst(advantage),
        unexplained=-np.log1p(speech_outside / 50),
    )


def shape_of(aligned: Aligned, pool: Pool, decibels: np.ndarray) -> Shape:
    """decibels: (frames,) the loudness."""
    frames, word, visits, inside = aligned.frames, aligned.word, aligned.visits, aligned.inside
    usual = 1 / (1 - pool.transitions[aligned.visit_state, STAY])
    stretch = np.log((word.count + 1) / (visits.sum(usual) + 1))
    stretches = np.log((aligned.visit_frames + 0.5) / (usual + 0.5))

    level = frames.moving_mean(decibels, SMOOTHING_FRAMES)
    level -= frames.max(level)[frames.utterance]
    against_word = level - word.max(level[inside])[frames.utterance]
    energy = 10 ** (level / 10)
    return Shape(
        length=np.log1p(word.count),
        slow=np.maximum(stretch, 0),
        fast=np.maximum(-stretch, 0),
        uneven=np.sqrt(np.maximum(visits.mean(stretches**2) - visits.mean(stretches) ** 2, 0)),
        contrast=np.minimum(-frames.min(against_word) / MOST_CONTRAST_DB, 1),
        loud_outside=np.log1p(frames.sum(~inside & (against_word > -AS_LOUD_DB)) / SMOOTHING_FRAMES),
        energy_outside=np.log(frames.sum(energy * ~inside) / frames.sum(energy) + 0.02),
        pause=np.log1p(np.maximum(_longest_pause(level, frames) / BRIEF_PAUSE_FRAMES - 1, 0)),
    )


def _longest_pause(level: np.ndarray, frames: Runs) -> np.ndarray:
    """level: (frames,) in decibels, with 0 for each utterance's peak."""
    loud = np.flatnonzero(level > -AUDIBLE_DB)
    utterance = frames.utterance[loud]
    same = utterance[1:] == utterance[:-1]
    return Runs(utterance[1:][same], len(frames.count)).max((loud[1:] - loud[:-1])[same])
