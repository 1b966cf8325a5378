"""Adapting to a speaker as words are heard, in bounded memory."""

from typing import TYPE_CHECKING

import numpy as np

from isoword.api.inputs import Audio, clips_of
from isoword.decoding.decoder import Decoder
from isoword.decoding.enrolment import enroll, profile_weight, update
from isoword.decoding.profile import Profile
from isoword.errors import IsowordError
from isoword.features.front_end import Clip

if TYPE_CHECKING:
    from isoword.api.recognizer import Recognizer

LEAST_CONFIDENCE = 0.8  # of a word to learn from; junk seldom reaches it
MOST_TAKES = 4  # of one word, so that a favourite word can't pass for the voice
MOST_CLIPS = 60  # more would add little, and each estimate reads them all
LEAST_NEW = 4  # clips between two estimates
NEW_SHARE = 0.25  # of the clips held, where that is more


class Learner:
    """Keeps the latest sure takes of each word, and makes a profile from them. One thread may use it."""

    def __init__(self, recognizer: "Recognizer", decoder: Decoder) -> None:
        """Get one from `Recognizer.learner`. `decoder` is the recogniser's, with no profile."""
        self.recognizer = recognizer  # with all that has been learned so far
        self._start, self._decoder = recognizer.profile, decoder
        self._number = {word: n for n, word in enumerate(recognizer.vocabulary)}
        self._takes: list[tuple[int, Clip]] = []  # the oldest first
        self._new = 0

    def hear(self, audio: Audio, word: str | None, confidence: float) -> None:
        """Take note of an utterance, and of the answer that `recognizer` gave for it."""
        if word is None or not confidence >= LEAST_CONFIDENCE:
            return
        if word not in self._number:
            raise IsowordError(f"{word!r} isn't in the vocabulary")
        model, number = self._decoder.model, self._number[word]
        (clip,) = clips_of([audio], model.front_ends, model.channel)
        same = [place for place, (other, _) in enumerate(self._takes) if other == number]
        if len(same) >= MOST_TAKES:
            del self._takes[same[0]]
        self._takes = [*self._takes, (number, clip)][-MOST_CLIPS:]
        self._new += 1
        if self._new >= max(LEAST_NEW, NEW_SHARE * len(self._takes)):
            self._estimate()

    def profile(self) -> Profile | None:
        """From all that was heard. It stays the first one, or None, until the words are varied enough."""
        if self._new:
            self._estimate()
        return self.recognizer.profile

    def _estimate(self) -> None:
        decoder, said = self._decoder, np.array([number for number, _ in self._takes])
        too_few = len(said) < decoder.model.decoding.variety.least_utterances
        if too_few or profile_weight(decoder, said) < 1:
            return
        observations = decoder.model.observe([clip for _, clip in self._takes], [""] * len(said))
        if self._start and self._start.weight == 1:
            profile = update(decoder, self._start, observations, said)
        else:
            profile = enroll(decoder, observations, said, shift_means=False)
        self.recognizer, self._new = self.recognizer.with_profile(profile), 0
