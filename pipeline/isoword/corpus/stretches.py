"""Recordings that hold no labelled words, such as the user's noise or junk, in short stretches."""

import os

import numpy as np

from isoword.corpus.audio import read_utterances
from isoword.corpus.manifest import Utterance
from isoword.corpus.recording import Recording
from isoword.corpus.samples import Channel
from isoword.corpus.sources import audio_names
from isoword.errors import IsowordError

JUNK_S = 2.5  # a shorter recording is taken whole, as one utterance
MOST_JUNK = 400  # stretches; more would only take longer


def read_stretches(
    path: str, *, longest_s: float, most: int, sample_rate: int, channel: Channel
) -> list[np.ndarray]:
    """Evenly spaced stretches of a recording, or of all those under a folder, without the silent ones."""
    files = [os.path.join(path, name) for name in audio_names(path)] if os.path.isdir(path) else [path]
    stretches = []
    for file in evenly(files, most):
        duration_s = Recording(file, channel=channel).duration_s
        edges = np.linspace(0, duration_s, 1 + int(np.ceil(duration_s / longest_s))).tolist()
        stretches += [Utterance("", "", "", file, edges[n], edges[n + 1]) for n in range(len(edges) - 1)]
    sounds = read_utterances(evenly(stretches, most), sample_rate=sample_rate, channel=channel)
    return [sound for sound in sounds if len(sound) and np.ptp(sound)]


def read_junk(path: str, *, sample_rate: int, channel: Channel) -> list[np.ndarray]:
    """The user's examples of sounds that are no word of the vocabulary."""
    if junk := read_stretches(
        path, longest_s=JUNK_S, most=MOST_JUNK, sample_rate=sample_rate, channel=channel
    ):
        return junk
    raise IsowordError(f"{path}: corpus.junk needs recordings that hold some sound, and found none here")


def evenly(items: list, most: int) -> list:
    step = int(np.ceil(len(items) / most))
    return items[:: max(step, 1)]
