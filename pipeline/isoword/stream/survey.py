"""A pass over a whole recording, which keeps of each sound only what labelling needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from isoword.stream.likeness import first_guess, traits
from isoword.stream.segmenter import PAUSE_S, Sound, find_sounds
from isoword.stream.sources import Source

ENOUGH = 0.85  # with fewer words for each prompt, the reader may have hurried
HURRIED_PAUSES_S = (0.25, 0.15)
HURRIED_GAIN = 1.15  # a shorter pause must find so many times the words, or it has only split a few
GAP_SHARE = 1 / 3  # a gap under this share of the reader's usual one lies inside a word
LONGEST_INNER_GAP_S = 0.65
TOUCHING_S = 0.15  # a weak sound this near to another is taken for a syllable of the same word
LEAST_WEAK, LIKELY = 0.02, 0.5  # a weak sound's chance of being a word lies between these


class Guess(NamedTuple):
    """What a model makes of one sound."""

    words: dict[str, float]  # the likeliest, with their probabilities if a word of the vocabulary was said
    presence: float  # the probability that one was

    @property
    def word(self) -> str:
        return max(self.words, key=self.words.__getitem__, default="")


NO_GUESS = Guess({}, 0.0)
Guesser = Callable[[np.ndarray, int], Guess]  # from samples and their rate


@dataclass(frozen=True)
class Survey:
    sounds: list[Sound]  # those short enough for a word, without their samples
    traits: np.ndarray  # (sounds, traits)
    guesses: list[Guess]
    too_long: list[Sound]

    def chances_of_words(self) -> np.ndarray:
        """(sounds,) at a first guess."""
        return first_guess(self.traits) if self.sounds else np.zeros(0)

    def likely_words(self) -> np.ndarray:
        """The indexes of the sounds that are likelier words than not."""
        return np.flatnonzero(self.chances_of_words() > LIKELY)


def survey(source: Source, guesser: Guesser | None, *, pause_s: float, longest_s: float) -> Survey:
    sounds, rows, guesses, too_long = [], [], [], []
    for sound in find_sounds(source.blocks, source.rate, pause_s=pause_s, longest_s=longest_s):
        if sound.samples is None:
            too_long.append(sound)
        else:
            rows.append(traits(sound, source.rate))
            guesses.append(guesser(sound.samples, source.rate) if guesser else NO_GUESS)
            sounds.append(replace(sound, samples=None))
    return Survey(sounds, np.array(rows), guesses, too_long)


def paced_survey(survey_at: Callable[[float], Survey], *, prompts: int) -> Survey:
    """The survey with a pause that suits the reader's pace. `prompts` is 0 if there are none.

    The pause is not chosen to give exactly as many words as prompts: a word cut in two would hide a skip.
    """
    best = survey_at(PAUSE_S)
    for pause_s in HURRIED_PAUSES_S:
        if (words := len(best.likely_words())) < ENOUGH * prompts:
            hurried = survey_at(pause_s)
            if len(hurried.likely_words()) > HURRIED_GAIN * words:
                best = hurried
    joined = _joined(best, _weak_syllables(best))
    joined = _joined(joined, _close_syllables(joined))
    return joined if len(joined.sounds) >= ENOUGH * prompts else best


def _gap_s(found: Survey, a: int, b: int) -> float:
    return found.sounds[b].start_s - found.sounds[a].end_s


def _weak_syllables(found: Survey) -> list[tuple[int, int]]:
    """Pairs of a weak sound and another that it touches. No sound is in two, so noise ties no words."""
    chances, pairs, free_from = found.chances_of_words(), [], 0
    for a, b in pairwise(range(len(chances))):
        is_weak = LEAST_WEAK < min(chances[a], chances[b]) <= LIKELY
        if a >= free_from and is_weak and _gap_s(found, a, b) < TOUCHING_S:
            pairs.append((a, b))
            free_from = b + 1
    return pairs


def _close_syllables(found: Survey) -> list[tuple[int, int]]:
    """Pairs of likely words that are much closer together than this reader's words."""
    pairs = list(pairwise(found.likely_words().tolist()))
    gaps = [_gap_s(found, a, b) for a, b in pairs]
    inner_gap_s = min(GAP_SHARE * float(np.median(gaps)), LONGEST_INNER_GAP_S) if gaps else 0
    return [pair for pair, gap_s in zip(pairs, gaps, strict=True) if gap_s < inner_gap_s]


def _joined(found: Survey, pairs: list[tuple[int, int]]) -> Survey:
    """Each pair, in order, becomes one sound with the traits of the likelier word."""
    sounds, table, guesses = list(found.sounds), found.traits.copy(), list(found.guesses)
    kept, chances = np.ones(len(sounds), bool), found.chances_of_words()
    for a, b in pairs:
        main = a if chances[a] > chances[b] else b
        sounds[b] = replace(sounds[main], start_s=sounds[a].start_s, end_s=sounds[b].end_s)
        table[b], chances[b], guesses[b], kept[a:b] = table[main], chances[main], NO_GUESS, False
    rows = np.flatnonzero(kept)
    return Survey([sounds[i] for i in rows], table[rows], [guesses[i] for i in rows], found.too_long)
