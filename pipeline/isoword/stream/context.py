"""What the last sounds of a stream say about the next.

Talk comes in many phrases, some as short as a word, and a dog barks again. So a stream is taken to be in one
of two moods: someone is saying the vocabulary's words, or something else is going on. Each sound is evidence
of the mood, and the longer a silence lasts, the likelier the mood is to change in it.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from isoword.stream.segmenter import Sound

REMEMBERED = 32  # sounds
APART_DB = 10.0  # sounds that differ so much in level come from different sources
BACKGROUND_DB = 12.0  # a sound so far under a word is likely background
WORDS_AMONG_WORDS = 0.99  # the share of sounds that are words while words are being said
WORDS_AMONG_OTHERS = 0.001  # and while something else is going on
PRESENCE_LIMITS = (0.01, 0.85)  # no verifier is trusted further about the mood, on one sound
FRESH_START_S = 4.0  # a silence this long ends the mood more often than not
STEEPNESS = 4  # of that chance with the silence's length; the pauses of talk seldom reach half of it
LEAST_CHANGE = 0.001  # the chance that the mood ends in the shortest pause
FADING_S = 30.0  # in this time a sound's weight in the chances of a new mood falls to 1/e
PRIOR_SOUNDS = 1.0  # a stream starts as if it had held so many words, and as many other sounds


class Past(NamedTuple):
    start_s: float
    end_s: float
    level_db: float
    presence: float  # the probability that it was a word, by the sound alone
    was_word: float  # the same in its context


class Context:
    def __init__(self) -> None:
        self._recent: deque[Past] = deque(maxlen=REMEMBERED)

    def weigh(self, sound: Sound, presence: float) -> float:
        """The probability that a sound is a word, from `presence`, that probability by the sound alone."""
        prior = _chance_of_word(self._mood_before(sound))
        is_word = prior * presence / (prior * presence + (1 - prior) * (1 - presence))
        self._recent.append(Past(sound.start_s, sound.end_s, sound.level_db, presence, is_word))
        return is_word

    def _mood_before(self, sound: Sound) -> float:
        """The probability that words are being said at this sound's level, by the forward algorithm."""
        heard = [past for past in self._recent if past.level_db > sound.level_db - APART_DB]
        # Louder words are evidence that what sounds at this level is something else.
        heard = [
            past._replace(presence=0.0, was_word=0.0)
            if past.level_db > sound.level_db + BACKGROUND_DB
            else past
            for past in heard
        ]
        weights = np.exp([(past.end_s - sound.start_s) / FADING_S for past in heard])
        words = float(weights @ [past.was_word for past in heard])
        fresh = (words + PRIOR_SOUNDS) / (float(weights.sum()) + 2 * PRIOR_SOUNDS)

        mood, silent_from_s = fresh, -np.inf
        for past in heard:
            mood = _after_silence(mood, past.start_s - silent_from_s, fresh)
            mood, silent_from_s = _after_sound(mood, past.presence), past.end_s
        return _after_silence(mood, sound.start_s - silent_from_s, fresh)


def _chance_of_word(mood: float) -> float:
    return mood * WORDS_AMONG_WORDS + (1 - mood) * WORDS_AMONG_OTHERS


def _after_silence(mood: float, seconds: float, fresh: float) -> float:
    lasts = (1 - LEAST_CHANGE) * float(np.exp(-((seconds / FRESH_START_S) ** STEEPNESS)))
    return lasts * mood + (1 - lasts) * fresh


def _after_sound(mood: float, presence: float) -> float:
    presence = min(max(presence, PRESENCE_LIMITS[0]), PRESENCE_LIMITS[1])
    words, others = (
        share * presence + (1 - share) * (1 - presence) for share in (WORDS_AMONG_WORDS, WORDS_AMONG_OTHERS)
    )
    return mood * words / (mood * words + (1 - mood) * others)
