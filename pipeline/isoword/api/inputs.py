"""Audio as callers give it, turned into frames."""

import os
from collections.abc import Sequence
from numbers import Real
from typing import TypeGuard

import numpy as np

from isoword.corpus.audio import conform, read_audio
from isoword.corpus.recording import Channel
from isoword.errors import IsowordError
from isoword.features.choice import extract
from isoword.features.front_end import Clip, FrontEnd
from isoword.parallel import each

Audio = str | os.PathLike[str] | tuple[np.ndarray, int] | np.ndarray
"""A file; samples with their rate; or samples at the model's rate."""


def has_rate(audio: object) -> TypeGuard[tuple[np.ndarray, int]]:
    """Whether it is the pair (samples, rate)."""
    if not (isinstance(audio, tuple) and len(audio) == 2):
        return False
    return isinstance(audio[1], Real) and not isinstance(audio[0], str | os.PathLike | tuple)


def samples_of(audio: Audio, sample_rate: int, channel: Channel) -> np.ndarray:
    if isinstance(audio, str | os.PathLike):
        return read_audio(os.fspath(audio), sample_rate=sample_rate, channel=channel)
    if not has_rate(audio) and (isinstance(audio, tuple) or (isinstance(audio, list) and len(audio) == 2)):
        raise IsowordError("an utterance is a path, an array of samples, or the tuple (samples, rate)")
    samples, rate = audio if isinstance(audio, tuple) else (audio, sample_rate)
    return conform(samples, rate, sample_rate=sample_rate, channel=channel)


def clips_of(audio: Sequence[Audio], front_ends: Sequence[FrontEnd], channel: Channel) -> list[Clip]:
    """Each front end's frames. A model trained on the user's own frames takes those in place of audio."""
    sample_rate = front_ends[0].sample_rate

    def clip(item: Audio) -> Clip:
        return extract(front_ends, samples_of(item, sample_rate, channel) if sample_rate else _frames(item))

    return list(each(clip, audio))


def _frames(item: Audio) -> np.ndarray:
    return np.zeros(0) if has_rate(item) else np.asarray(item)
