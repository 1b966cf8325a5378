"""Audio as callers give it, turned into MFCCs."""

import os
from collections.abc import Sequence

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

Speakers = Sequence[object] | np.ndarray | str | None
"""A name for each utterance, with None or "" where unknown; or one name for them all."""


def speaker_names(speakers: Speakers, audio: Sequence[Audio]) -> list[str]:
    """One name for each utterance. Checks that `audio` is a list of utterances, and not one."""
    if isinstance(audio, str | os.PathLike) or any(
        isinstance(item, int | float | np.number) for item in audio
    ):
        raise IsowordError("audio must be a list of utterances; put a single one in brackets")
    if speakers is None or isinstance(speakers, str):
        return [speakers or ""] * len(audio)
    if len(speakers) != len(audio):
        raise IsowordError(f"there are {len(audio)} utterances but {len(speakers)} speakers")
    return ["" if name is None or name != name else str(name) for name in speakers]  # NaN is an empty cell


def samples_of(audio: Audio, sample_rate: int, channel: Channel) -> np.ndarray:
    if isinstance(audio, str | os.PathLike):
        return read_audio(os.fspath(audio), sample_rate=sample_rate, channel=channel)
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
