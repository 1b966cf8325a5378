"""Audio as callers give it, turned into MFCCs."""

import os
from collections.abc import Sequence
from numbers import Real
from typing import TypeGuard

import numpy as np

from isoword.corpus.audio import conform, read_audio
from isoword.corpus.recording import Channel
from isoword.errors import IsowordError
from isoword.features.endpoints import speech_span
from isoword.features.mfcc import Mfcc
from isoword.features.speech import Speech, number_speakers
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


def speech_of(audio: Sequence[Audio], speakers: Sequence[str], mfcc: Mfcc, channel: Channel) -> Speech:
    def frames(item: Audio) -> np.ndarray:
        return mfcc(samples_of(item, mfcc.sample_rate, channel))

    return trimmed(list(each(frames, audio)), speakers)


def trimmed(utterances: Sequence[np.ndarray], speakers: Sequence[str]) -> Speech:
    return Speech.of(
        [frames[slice(*speech_span(frames))] for frames in utterances], number_speakers(speakers)
    )
