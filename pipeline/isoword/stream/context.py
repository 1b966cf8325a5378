"""What the last sounds of a stream say about the next.

Talk comes in many phrases, some as short as a word, and a dog barks again. So a stream is taken to be in one
of two moods: someone is saying the vocabulary's words, or something else is going on. Each sound is evidence
of the mood, and the longer a silence lasts, the likelier the mood is to change in it.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from isoword.stream.segmenter import Sound

# These were chosen on held-out training speakers of three corpora, with generated talk and noise.
REMEMBERED = 32  # sounds
APART_DB = 8.0  # a sound so much softer than the present one says nothing about it
BACKGROUND_DB = 14.0  # a sound so far under a word is likely background
WORDS_AMONG_WORDS = 0.99  # the share of sounds that are words while words are being said
WORDS_AMONG_OTHERS = 0.001  # and while something else is going on
PRESENCE_LIMITS = (0.33, 0.95)  # as evidence of the mood; an unusual voice gets a low presence for every word
NO_WORD = 0.003  # stands for a presence of 0, as of a sound that is too long; that may be words run together
FRESH_START_S = 3.0  # a silence this long ends the mood more often than not
STEEPNESS = 4  # of that chance with the silence's length; the pauses of talk seldom reach half of it
FIRST_MOOD = 0.3  # a sound out of a long silence is more often something else than a word
PRIOR_SOUNDS = 0.5  # that belief weighs as much as so many recent sounds
FADING_S = 60.0  # in this time a sound's weight against that belief falls to 1/e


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
        ends_s = np.array([-np.inf, *(past.end_s for past in heard)])
        silences_s = np.array([*(past.start_s for past in heard), sound.start_s]) - ends_s
        changes = 1 - np.exp(-((silences_s / FRESH_START_S) ** STEEPNESS))

        # What a silence leads to is learnt from the sounds that came out of one.
        weights = changes[:-1] * np.exp((ends_s[1:] - sound.start_s) / FADING_S)
        words = weights @ [past.was_word for past in heard]
        fresh = (words + PRIOR_SOUNDS * FIRST_MOOD) / (weights.sum() + PRIOR_SOUNDS)

        mood = fresh
        for past, change in zip(heard, changes[1:], strict=True):
            mood = (1 - change) * _after_sound(mood, past.presence) + change * fresh
        return float(mood)


def _chance_of_word(mood: float) -> float:
    return mood * WORDS_AMONG_WORDS + (1 - mood) * WORDS_AMONG_OTHERS


def _after_sound(mood: float, presence: float) -> float:
    presence = min(max(presence, PRESENCE_LIMITS[0]), PRESENCE_LIMITS[1]) if presence else NO_WORD
    words, others = (
        share * presence + (1 - share) * (1 - presence) for share in (WORDS_AMONG_WORDS, WORDS_AMONG_OTHERS)
    )
    return mood * words / (mood * words + (1 - mood) * others)
