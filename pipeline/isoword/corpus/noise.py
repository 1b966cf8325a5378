"""The user's own recordings of noise, for the training copies."""

import numpy as np

from isoword.corpus.samples import Channel
from isoword.corpus.stretches import read_stretches
from isoword.errors import IsowordError

STRETCH_S = 5.0  # longer than most copies
MOST_STRETCHES = 120  # ten minutes; of more noise, evenly spaced stretches are taken


def read_noise(path: str, *, sample_rate: int, channel: Channel) -> list[np.ndarray]:
    """Stretches of a recording of any length, or of all those under a folder."""
    sounds = read_stretches(
        path, longest_s=STRETCH_S, most=MOST_STRETCHES, sample_rate=sample_rate, channel=channel
    )
    if sounds:
        return [sound - sound.mean() for sound in sounds]
    raise IsowordError(f"{path}: corpus.noise needs recordings that hold some sound, and found none here")
