"""Recognising the words of a stream as they are said."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from isoword.api.columns import Priors, in_order
from isoword.corpus.limits import MAX_UTTERANCE_S
from isoword.corpus.samples import mono
from isoword.decoding.profile import Profile
from isoword.errors import IsowordError
from isoword.model.pool import STAY
from isoword.stream.context import Context
from isoword.stream.segmenter import PAUSE_S, Segmenter, Sound
from isoword.stream.survey import NO_GUESS, Guess

if TYPE_CHECKING:
    from isoword.api.recognizer import Recognizer

REJECT = 0.2  # lower than for one clip, since the context has already pushed talk and noise far down
TICK_S = 0.095  # a shorter sound is no word; about one word in 200 is lost to this
SLOWEST = 1.3  # times the length that its states suggest, a word's loud part may last
LONGEST_STATE = 1.5  # times the median; a state that lasts longer has learnt some silence
GUESSED_WORDS = 20
PIECE = 1 << 16  # a larger block is taken in pieces, which keeps the memory flat


@dataclass(frozen=True)
class Event:
    """A word that was heard. Times are in seconds from the first sample."""

    start: float
    end: float
    word: str
    confidence: float  # the probability that this word was said


class Listener:
    """Is fed blocks of samples, and gives an event for each word that stands between pauses.

    `rate` is the model's unless it is given. A word whose confidence is below `reject` gives no event.
    `pause` is the quiet, in seconds, that ends a word. With `adapt`, sure words teach it the voice.
    One listener serves one stream and one thread.
    """

    def __init__(
        self,
        recognizer: "Recognizer",
        rate: int | None = None,
        *,
        reject: float = REJECT,
        pause: float = PAUSE_S,
        priors: Priors = None,
        adapt: bool = False,
    ) -> None:
        if not 0 <= reject <= 1:
            raise IsowordError(f"reject must be a confidence from 0 to 1, not {reject}")
        self.rate = sample_rate_of(recognizer) if rate is None else rate
        self._segmenter = Segmenter(
            self.rate, pause_s=pause, longest_s=longest_word_s(recognizer) + pause / 2
        )
        self._recognizer, self._reject, self._context = recognizer, reject, Context()
        priors = in_order(priors, recognizer.vocabulary)
        self._priors = None if priors is None else list(priors)
        self._learner = recognizer.learner() if adapt else None
        self._finished = False
        # A first recognition loads or compiles the kernels, which would otherwise delay the first word.
        guess(recognizer, np.random.default_rng(0).normal(size=self.rate), self.rate, self._priors)

    def feed(self, block: ArrayLike) -> list[Event]:
        """The words that end with this block: floats or integers, as frames or frames x channels."""
        if self._finished:
            raise IsowordError("this listener has finished; make another for the next stream")
        samples = np.asarray(block)
        if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu" or 0 in samples.shape[1:]:
            raise IsowordError(
                "a block must be numbers, as frames or frames x channels; "
                "for the bytes of 16-bit samples, give numpy.frombuffer(data, 'int16')"
            )
        if not np.isfinite(samples).all():
            raise IsowordError("some of the stream's samples are NaN or infinite")
        events = []
        for first in range(0, len(samples), PIECE):
            events += self._events(self._segmenter.feed(self._as_mono(samples[first : first + PIECE])))
        return events

    def finish(self) -> list[Event]:
        """End the stream, and give its last word if no pause has yet followed it."""
        sounds = [] if self._finished else self._segmenter.finish()
        self._finished = True
        return self._events(sounds)

    def profile(self) -> Profile | None:
        """What is known of the voice: the recogniser's profile, with all that `adapt` has learned since."""
        return self._learner.profile() if self._learner else self._recognizer.profile

    def _as_mono(self, samples: np.ndarray) -> np.ndarray:
        """Only the type sets the scale, since the values of one block say nothing about the next."""
        if samples.dtype.kind != "f":
            bits = 8 * samples.itemsize if samples.itemsize < 8 else 16  # a list's integers become 64 bits
            samples = samples / 2.0 ** (bits - 1) - (samples.dtype.kind == "u")
        channels = samples.astype(np.float32).reshape(len(samples), -1)
        return mono(channels, self._recognizer.model.channel, name="the stream")

    def _events(self, sounds: list[Sound]) -> list[Event]:
        return [event for event in map(self._event, sounds) if event]

    def _event(self, sound: Sound) -> Event | None:
        if sound.samples is None or sound.loud_s < TICK_S:
            self._context.weigh(sound, 0.0)
            return None
        heard = guess(self._recognizer, sound.samples, self.rate, self._priors)
        confidence = self._context.weigh(sound, heard.presence) * heard.words.get(heard.word, 0.0)
        if not heard.word or confidence < self._reject:
            return None
        if self._learner:
            self._learner.hear((sound.samples, self.rate), heard.word, confidence)
            self._recognizer = self._learner.recognizer
        return Event(sound.start_s, sound.end_s, heard.word, confidence)


def guess(recognizer: "Recognizer", samples: np.ndarray, rate: int, priors: Priors = None) -> Guess:
    """The likeliest words for one sound, and apart from them the chance that it is any word."""
    decision = recognizer.decide([(samples, rate)], priors=priors)
    if decision.labels[0] < 0:
        return NO_GUESS
    (posterior,), words = decision.posteriors(), recognizer.vocabulary
    likeliest = np.argsort(-posterior, kind="stable")[:GUESSED_WORDS]
    return Guess({words[w]: float(posterior[w]) for w in likeliest}, float(np.ravel(decision.presence)[0]))


def sample_rate_of(recognizer: "Recognizer") -> int:
    if recognizer.sample_rate is None:
        raise IsowordError("this model was trained on features that were given to it, so it can't hear audio")
    return recognizer.sample_rate


def longest_word_s(recognizer: "Recognizer") -> float:
    """How long a sound may be and still be a word of the vocabulary, by the time that its states last."""
    sample_rate_of(recognizer)
    model, chains = recognizer.model, recognizer._decoder.chains(0)
    frames = 1 / (1 - model.members[0].pool.transitions[chains.state, STAY])
    frames = np.minimum(frames, LONGEST_STATE * np.median(frames))
    if chains.silence:
        frames[chains.bounds[:-1]] = frames[chains.bounds[1:] - 1] = 0
    usual_s = float(np.add.reduceat(frames, chains.bounds[:-1]).max()) * model.clock.hop_s
    return min(SLOWEST * usual_s, MAX_UTTERANCE_S / 2)
