"""Training copies: an utterance in another voice and a noisy room, made from its samples.

A copy depends on the seed, the user's own noise and its original's samples, and on no other utterance. So
it can't carry one fold's speech into another, and shards don't change it.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from isoword.features import noises
from isoword.features.noises import amplitude


class Conditions(NamedTuple):
    """What copies meet. A pair is a range to draw from, and a share is the chance for each copy.

    Levels are in dB under the loudest stretch of the word.
    """

    speed: float = 0.15  # the largest change of tempo and voice together, as a natural logarithm
    margin_s: tuple[float, float] = (0.1, 0.4)  # before the word, and after it for the echo
    echo_share: float = 0.75
    tilt_db: float = 1.5  # an octave: the deviation of the microphone's slope
    ripple_db: float = 3.0  # and that of its bumps
    noise_db: tuple[float, float] = (10, 40)  # from a busy kitchen to a quiet room
    recorded_share: float = 0.5  # of the noise is the user's own, where any is given
    sudden_share: float = 0.4
    sudden_db: tuple[float, float] = (-3, 25)  # a door can be louder than the word
    talk_share: float = 0.3
    talk_db: tuple[float, float] = (10, 30)  # someone further from the microphone
    telephone_share: float = 0.15  # of wide-band copies keep only what 8 kHz audio holds


CONDITIONS = Conditions()
NOISES, NOISE_S, ROOMS = 60, 3.0, 100  # generated once; a copy draws from them
MICROPHONES, MICROPHONE_POINTS = 200, 256
LEVEL_S = 0.2  # about a vowel
TELEPHONE_HZ = 3800  # where the filter of a resampler to 8 kHz cuts
TALK_PIECE_S = (0.1, 0.4)  # about a syllable
TALK_SPEED = 0.3  # as a natural logarithm; enough to turn a man's voice into a woman's
DRY_SPEED = (0.05, 0.2)  # the least and largest change in a dry copy, as natural logarithms


class Timing(NamedTuple):
    """What is at time t in the original is at `delay_s + t / speed` in the copy."""

    delay_s: float
    speed: float

    def in_original(self, times: np.ndarray) -> np.ndarray:
        return (times - self.delay_s) * self.speed


def level(samples: np.ndarray, rate: int) -> float:
    """The root mean square of the loudest stretch."""
    step = round(LEVEL_S * rate / 4)
    energy = np.add.reduceat(samples * samples, np.arange(0, len(samples), step))
    return float(np.sqrt(np.convolve(energy, np.ones(4)).max() / min(4 * step, len(samples)))) + 1e-20


def random_for(samples: np.ndarray, *keys: int) -> np.random.Generator:
    """Random numbers that follow from some samples and keys alone."""
    digest = hashlib.sha1(samples.tobytes(), usedforsecurity=False).digest()
    return np.random.default_rng([*keys, int.from_bytes(digest[:8])])


def dry_copy(samples: np.ndarray, number: int, seed: int) -> tuple[np.ndarray, Timing]:
    """A copy in another voice, with no room. It is faster and higher for even numbers, and slower for odd."""
    import soxr

    speed = float(np.exp((-1) ** number * random_for(samples, seed, number).uniform(*DRY_SPEED)))
    return soxr.resample(samples, speed, 1), Timing(0.0, speed)


@dataclass(frozen=True)
class Scenery:
    """The noises, rooms and microphones of one seed."""

    rate: int
    seed: int
    recorded: Sequence[np.ndarray] = ()  # stretches of the user's own noise
    conditions: Conditions = CONDITIONS

    def copy(self, samples: np.ndarray, number: int) -> tuple[np.ndarray, Timing]:
        """The samples and timing of one of an utterance's copies."""
        rng, conditions = random_for(samples, self.seed, number), self.conditions
        dry = samples / (np.abs(samples).max() + 1e-30)
        sound, timing = self._in_a_room(dry, rng)
        sound /= level(sound, self.rate)

        use_recorded = len(self.recorded) > 0 and rng.random() < conditions.recorded_share
        noise = _stretch(self._recorded if use_recorded else self._steady, len(sound), rng)
        sound += noise * amplitude(-rng.uniform(*conditions.noise_db))
        if rng.random() < conditions.sudden_share:
            sound += _stretch(self._sudden, len(sound), rng) * amplitude(-rng.uniform(*conditions.sudden_db))
        if rng.random() < conditions.talk_share:
            sound += self._talk(dry, len(sound), rng) * amplitude(-rng.uniform(*conditions.talk_db))
        if self.rate > 2.5 * TELEPHONE_HZ and rng.random() < conditions.telephone_share:
            sound = noises.filtered(sound, self.rate, lambda hz: np.clip((TELEPHONE_HZ - hz) / 2, -100, 0))
        return sound, timing

    def _in_a_room(self, dry: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Timing]:
        """Speed, echo and microphone, all in one spectrum. Another size on the way back changes the speed."""
        conditions = self.conditions
        speed = np.exp(rng.uniform(-conditions.speed, conditions.speed))
        before, after = np.round(rng.uniform(*conditions.margin_s, size=2) * self.rate).astype(int)
        length = before + round(len(dry) / speed) + after
        size = next_fast_len(length + self.rate // 4, real=True)  # so that no loud echo wraps around
        original_size = next_fast_len(round(size * speed), real=True)
        speed = original_size / size

        spectrum = np.zeros(size // 2 + 1, np.complex64)
        original = rfft(np.concatenate([np.zeros(round(before * speed), np.float32), dry]), original_size)
        spectrum[: len(original)] = original[: len(spectrum)]
        if rng.random() < conditions.echo_share:
            spectrum *= rfft(self._rooms[rng.integers(ROOMS)], size)
        microphone = self._microphones[rng.integers(MICROPHONES)]
        edges = np.ceil(np.arange(MICROPHONE_POINTS + 1) * (len(spectrum) / MICROPHONE_POINTS)).astype(int)
        spectrum *= microphone.repeat(edges[1:] - edges[:-1])
        return irfft(spectrum, size)[:length], Timing(before / self.rate, speed)

    def _talk(self, dry: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
        """Pieces of the utterance, backwards and in another voice. They are speech, but say nothing."""
        places = np.arange(len(dry) - 1, -0.5, -np.exp(rng.uniform(-TALK_SPEED, TALK_SPEED)))
        backwards = np.interp(places, np.arange(len(dry)), dry).astype(np.float32)
        talk, start = np.zeros(length, np.float32), 0
        while start < length:
            size = min(round(rng.uniform(*TALK_PIECE_S) * self.rate), len(backwards), length - start)
            first = rng.integers(len(backwards) - size + 1)
            talk[start : start + size] = backwards[first : first + size]
            start += size
        return talk / level(dry, self.rate)

    def _generated(self, kinds: Sequence[noises.Noise], key: int) -> list[np.ndarray]:
        rng, length = np.random.default_rng([self.seed, key]), round(NOISE_S * self.rate)
        return [kinds[n % len(kinds)](length, self.rate, rng) for n in range(NOISES)]

    @cached_property
    def _steady(self) -> list[np.ndarray]:
        return [noise / noise.std() for noise in self._generated(noises.STEADY_NOISES, 0)]

    @cached_property
    def _sudden(self) -> list[np.ndarray]:
        return [noise / level(noise, self.rate) for noise in self._generated(noises.SUDDEN_NOISES, 1)]

    @cached_property
    def _recorded(self) -> list[np.ndarray]:
        return [noise / level(noise, self.rate) for noise in self.recorded]

    @cached_property
    def _rooms(self) -> list[np.ndarray]:
        rng = np.random.default_rng([self.seed, 2])
        return [noises.room(self.rate, rng) for _ in range(ROOMS)]

    @cached_property
    def _microphones(self) -> list[np.ndarray]:
        """Each one's gain at evenly spaced frequencies."""
        rng, hertz = np.random.default_rng([self.seed, 3]), np.linspace(0, self.rate / 2, MICROPHONE_POINTS)
        tilts = rng.normal(0, self.conditions.tilt_db, MICROPHONES)
        return [amplitude(noises.colour(hertz, tilt, self.conditions.ripple_db, rng)) for tilt in tilts]


def _stretch(sounds: Sequence[np.ndarray], length: int, rng: np.random.Generator) -> np.ndarray:
    """So many samples of one of the sounds, which starts again where it ends."""
    sound = sounds[int(rng.integers(len(sounds)))]
    first = rng.integers(len(sound))
    if first + length > len(sound):
        sound = np.tile(sound, 1 + (first + length) // len(sound))
    return sound[first : first + length]
