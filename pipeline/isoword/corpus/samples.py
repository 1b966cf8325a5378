"""Samples of any type, scale and number of channels, as mono float32."""

from typing import Literal

import numpy as np

from isoword.errors import IsowordError

Channel = int | Literal["mix"]

# Peaks within these are left alone: they hold floats at the scale of 16-bit integers, and the quietest
# 32-bit audio. Far outside them, a power spectrum overflows or vanishes in float32.
LEAST_PEAK, GREATEST_PEAK = 2.0**-32, 2.0**17
OPPOSED = -0.5  # below this correlation, channels cancel more than they add


def as_mono(samples: np.ndarray, channel: Channel, *, name: str) -> np.ndarray:
    """One utterance's `samples` (frames x channels), at a scale that float32 can square."""
    if samples.dtype.kind != "f":
        samples = _from_integers(samples)
    peak = max(samples.max(initial=0), -samples.min(initial=0))
    if not np.isfinite(peak):
        raise IsowordError(f"{name}: some of its samples are NaN or infinite")
    if peak and not LEAST_PEAK <= np.longdouble(peak) <= GREATEST_PEAK:
        samples = np.ldexp(samples, -np.frexp(peak)[1])  # by a power of two, which rounds nothing
    samples = samples.astype(np.float32, copy=False)
    return mono(_in_phase(samples) if channel == "mix" else samples, channel, name=name)


def mono(samples: np.ndarray, channel: Channel, *, name: str) -> np.ndarray:
    """One channel, or the mean of all, of `samples` (frames x channels). Mono audio serves any channel."""
    channels = samples.shape[1]
    if channels == 1:
        return samples[:, 0]
    if channel == "mix":
        return sum((samples[:, c] for c in range(1, channels)), samples[:, 0]) / np.float32(channels)
    if channel >= channels:
        raise IsowordError(f"{name}: has channels 0 to {channels - 1}, but channel {channel} is asked for")
    return np.ascontiguousarray(samples[:, channel])


def _from_integers(samples: np.ndarray) -> np.ndarray:
    """Scaled by their type's range. 16-bit values count as such in any wider type, and in a list."""
    is_unsigned = samples.dtype.kind == "u"
    low, high = int(samples.min(initial=0)), int(samples.max(initial=0))
    needed = high.bit_length() if is_unsigned else 1 + max(high, -low - 1).bit_length()
    bits = min(8 * samples.itemsize, next(bits for bits in (16, 32, 64) if bits >= needed))
    return samples / 2.0 ** (bits - 1) - is_unsigned


def _in_phase(samples: np.ndarray) -> np.ndarray:
    """Invert the channels that oppose the loudest, as a miswired microphone's does, so that none cancels."""
    if samples.shape[1] == 1 or not len(samples):
        return samples
    centred = samples - samples.mean(axis=0, dtype=np.float64)
    energy = np.einsum("tc,tc->c", centred, centred)
    loudest = energy.argmax()
    shared = np.einsum("tc,t->c", centred, centred[:, loudest])
    opposed = shared < OPPOSED * np.sqrt(energy * energy[loudest])
    if not opposed.any():
        return samples
    return np.where(opposed == opposed[0], samples, -samples)  # the first channel keeps its sign
