"""Sounds that are no word of a vocabulary."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from isoword.corpus.audio import read_utterances
from isoword.corpus.manifest import Utterance
from isoword.corpus.recording import Recording
from isoword.corpus.sources import audio_names

Sound = tuple[np.ndarray, int]  # samples, and their rate


def sounds_of(utterances: Sequence[Utterance], rate: int) -> list[Sound]:
    return [(samples, rate) for samples in read_utterances(utterances, sample_rate=rate)]


def whole_files(folder: Path) -> list[Sound]:
    recordings = (Recording(str(folder / name)) for name in audio_names(folder))
    return [(recording.cut(), recording.rate) for recording in recordings]


def random_seconds(recordings: list[Sound], count: int, rng: np.random.Generator) -> list[Sound]:
    """From each recording in turn."""
    seconds = []
    for n in range(count):
        samples, rate = recordings[n % len(recordings)]
        start = rng.integers(max(len(samples) - rate, 1))
        seconds.append((samples[start : start + rate], rate))
    return seconds


def several_words(spoken: list[Sound], rng: np.random.Generator) -> Sound:
    """Two to five clips that follow each other, and so are mostly one speaker's."""
    first, count = rng.integers(len(spoken) - 5), rng.integers(2, 6)
    return np.concatenate([samples for samples, _ in spoken[first : first + count]]), spoken[0][1]


def coloured_noise(rate: int, rng: np.random.Generator) -> Sound:
    """Blue, white, pink or brown, of 0.5 to 10 s, from 60 to 10 dB under full scale."""
    length = round(rate * 0.5 * 20 ** rng.random())
    slope = (np.fft.rfftfreq(length, 1 / rate) + 20) ** rng.choice([0.5, 0, -0.5, -1])
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * slope, length)
    return noise / noise.std() * 10 ** rng.uniform(-3, -0.5), rate
