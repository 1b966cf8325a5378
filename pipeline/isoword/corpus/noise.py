"""The user's own recordings of noise, for the training copies."""

import os

import numpy as np

from isoword.corpus.audio import read_utterances
from isoword.corpus.manifest import Utterance
from isoword.corpus.recording import Recording
from isoword.corpus.samples import Channel
from isoword.corpus.sources import audio_names
from isoword.errors import IsowordError

STRETCH_S = 5.0  # longer than most copies
MOST_STRETCHES = 120  # ten minutes; of more noise, evenly spaced stretches are taken


def read_noise(path: str, *, sample_rate: int, channel: Channel) -> list[np.ndarray]:
    """Stretches of a recording of any length, or of all those under a folder."""
    files = [os.path.join(path, name) for name in audio_names(path)] if os.path.isdir(path) else [path]
    stretches = []
    for file in _evenly(files):
        duration_s = Recording(file, channel=channel).duration_s
        edges = np.linspace(0, duration_s, 1 + int(np.ceil(duration_s / STRETCH_S))).tolist()
        stretches += [Utterance("", "", "", file, edges[n], edges[n + 1]) for n in range(len(edges) - 1)]
    sounds = read_utterances(_evenly(stretches), sample_rate=sample_rate, channel=channel)
    if noise := [sound - sound.mean() for sound in sounds if len(sound) and np.ptp(sound)]:
        return noise
    raise IsowordError(f"{path}: corpus.noise needs recordings that hold some sound, and found none here")


def _evenly(items: list) -> list:
    step = int(np.ceil(len(items) / MOST_STRETCHES))
    return items[:: max(step, 1)]
