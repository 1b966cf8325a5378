"""Generated noises and rooms, so that training needs no recordings of either.

Every function draws its sound from `rng`, and gives float32 samples at `rate`.
"""

from collections.abc import Callable

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from isoword.features.mfcc import mel

Noise = Callable[[int, int, np.random.Generator], np.ndarray]
"""(samples, rate, rng) -> so many samples, at any level."""

REVERBERATION_S = (0.1, 0.9)  # the time in which an echo falls by 60 dB: from a booth to a bare classroom
DIRECT_DB = (-8.0, 12.0)  # the direct sound against the echo: from across a room to arm's length


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def amplitude(decibels: float | np.ndarray) -> np.ndarray:
    return np.asarray(10 ** (decibels / 20), np.float32)


def smooth_curve(points: int, knots: int, rng: np.random.Generator) -> np.ndarray:
    """A line through `knots` standard normal values."""
    return np.interp(np.linspace(0, knots - 1, points), np.arange(knots), rng.standard_normal(knots))


def filtered(samples: np.ndarray, rate: int, gain_db: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Apply a gain that is a function of frequency in Hz."""
    size = next_fast_len(len(samples), real=True)
    spectrum = rfft(samples.astype(np.float32), size) * amplitude(gain_db(np.fft.rfftfreq(size, 1 / rate)))
    return irfft(spectrum, size)[: len(samples)]


def colour(hertz: np.ndarray, tilt_db: float, ripple_db: float, rng: np.random.Generator) -> np.ndarray:
    """A gain in dB at rising frequencies: a slope of `tilt_db` an octave, and bumps of about `ripple_db`."""
    bumps = ripple_db * rng.standard_normal(rng.integers(4, 12))
    places = np.linspace(0, mel(hertz[-1]), len(bumps))
    return tilt_db * np.log2(hertz / 1000 + 0.1) + np.interp(mel(hertz), places, bumps)


def coloured(
    samples: np.ndarray, rate: int, rng: np.random.Generator, *, tilt_db: float, ripple_db: float
) -> np.ndarray:
    return filtered(samples, rate, lambda hertz: colour(hertz, tilt_db, ripple_db, rng))


def steady(length: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Hiss and rumble, as of fans, rain and traffic."""
    return coloured(
        rng.standard_normal(length), rate, rng, tilt_db=rng.uniform(-8, 2), ripple_db=rng.uniform(0, 6)
    )


def fluttering(length: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Noise whose level swells or throbs, as of wind and engines."""
    knots = 2 + round(log_uniform(rng, 1, 40) * length / rate)
    return steady(length, rate, rng) * amplitude(rng.uniform(2, 8) * smooth_curve(length, knots, rng))


def _buzz(length: int, rate: int, pitch_hz: float, rng: np.random.Generator) -> np.ndarray:
    """A train of pulses, whose pitch wanders."""
    cycles = np.cumsum(pitch_hz / rate * np.exp(0.1 * smooth_curve(length, 3, rng)))
    return np.diff(np.floor(cycles), prepend=0) - pitch_hz / rate


def _syllable(rate: int, pitch_hz: float, rng: np.random.Generator) -> np.ndarray:
    """A buzz or a hiss through three resonances, which swells and fades."""
    length = round(rate * rng.uniform(0.06, 0.3))
    if rng.random() < 0.25:
        sound = 0.3 * coloured(rng.standard_normal(length), rate, rng, tilt_db=rng.uniform(0, 4), ripple_db=6)
        sound *= 0.3 / sound.std()
    else:
        formants = rng.uniform([250, 850, 2200], [900, 2300, 3300])[:, None]

        def gain_db(hz: np.ndarray) -> np.ndarray:
            resonances = -10 * np.log10(((hz - formants) / 90) ** 2 + 1) - [[0], [6], [14]]
            return resonances.max(axis=0)

        sound = filtered(_buzz(length, rate, pitch_hz, rng), rate, gain_db)
        sound /= sound.std() + 1e-9
    return sound * np.sin(np.linspace(0, np.pi, length)) ** 0.7


def _knock(rate: int, rng: np.random.Generator) -> np.ndarray:
    """A sudden sound that dies away: from a click to a door or a cough."""
    length = round(rate * log_uniform(rng, 0.004, 0.4))
    sound = coloured(rng.standard_normal(length), rate, rng, tilt_db=rng.uniform(-6, 3), ripple_db=8)
    return sound / sound.std() * np.exp(np.linspace(0, -5, length))


def _scattered(
    length: int, count: int, sound: Callable[[], np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """So many sounds at random times and levels."""
    mix = np.zeros(length, np.float32)
    for start in rng.integers(length, size=count):
        piece = sound()[: length - start]
        mix[start : start + len(piece)] += piece * amplitude(rng.normal(0, 4))
    return mix


def voices(length: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Synthetic syllables, from one talker to a crowd."""
    syllables = [_syllable(rate, log_uniform(rng, 85, 280), rng) for _ in range(16)]
    count = 1 + round(log_uniform(rng, 4, 30) * length / rate)
    return _scattered(length, count, lambda: syllables[rng.integers(len(syllables))], rng)


def cries(length: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Occasional calls at any pitch, as of animals, babies and alarms."""
    pitch_hz = log_uniform(rng, 200, 1200)
    return _scattered(length, 1 + 2 * length // rate, lambda: _syllable(rate, pitch_hz, rng), rng)


def knocks(length: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Ticks, crackles, steps and thuds."""
    kinds = [_knock(rate, rng) for _ in range(rng.integers(1, 5))]
    count = 1 + round(log_uniform(rng, 1.5, 20) * length / rate)
    return _scattered(length, count, lambda: kinds[rng.integers(len(kinds))], rng)


STEADY_NOISES: tuple[Noise, ...] = (steady, fluttering, voices)
SUDDEN_NOISES: tuple[Noise, ...] = (cries, knocks)


def room(rate: int, rng: np.random.Generator) -> np.ndarray:
    """An impulse response: the direct sound at sample 0, a few early reflections, and a diffuse tail."""
    reverberation_s = rng.uniform(*REVERBERATION_S)
    time = np.arange(round(0.7 * reverberation_s * rate)) / rate
    bright = rng.standard_normal(len(time))
    dull = filtered(bright, rate, lambda hz: -20 * np.log10(1 + (hz / 2000) ** 2))
    faster = rng.uniform(1, 1.6)  # walls and air absorb high frequencies sooner
    tail = dull * amplitude(-60 * time / reverberation_s) + (bright - dull) * amplitude(
        -60 * faster * time / reverberation_s
    )
    early = rng.integers(1, round(0.03 * rate), size=6)
    tail[early] += rng.normal(0, 0.2 * np.linalg.norm(tail), len(early))
    tail[: round(rng.uniform(0.001, 0.006) * rate)] = 0
    response = tail / np.linalg.norm(tail)
    response[0] = amplitude(rng.uniform(*DIRECT_DB))
    return response.astype(np.float32)
