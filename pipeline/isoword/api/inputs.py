"""Audio as callers give it, turned into frames."""

import io
import os
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import IO, NamedTuple, TypeGuard, cast

import numpy as np

from isoword.corpus.audio import AudioFile, conform, is_audio_file, read_audio
from isoword.corpus.samples import Channel
from isoword.errors import IsowordError
from isoword.features.choice import extract
from isoword.features.front_end import Clip, FrontEnd
from isoword.parallel import each
from isoword.stream.segmenter import count_words

ONE_WORD_S = 1.0  # a clip this short has no room for two words and a pause

Audio = AudioFile | tuple[np.ndarray, int] | np.ndarray
"""A file by its path, as bytes or open; samples with their rate; or samples at the model's rate."""

Stored = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]
"""A model or a profile: its path, its bytes, or its file, open in binary mode."""


def path_or_buffer(stored: Stored, name: str) -> Path | io.BytesIO:
    """An open file is read to its end, since a zip reader must seek, and a download can't."""
    if isinstance(stored, str | os.PathLike):
        return Path(stored)
    content = stored.read() if hasattr(stored, "read") and not isinstance(stored, io.TextIOBase) else stored
    if not isinstance(content, bytes | bytearray | memoryview):
        raise IsowordError(f'{name} is a path, bytes, or a file in binary mode, as from open(path, "rb")')
    return io.BytesIO(content)


def has_rate(audio: object) -> TypeGuard[tuple[np.ndarray, int]]:
    """Whether it is the pair (samples, rate)."""
    if not (isinstance(audio, tuple) and len(audio) == 2):
        return False
    return isinstance(audio[1], Real) and not (is_audio_file(audio[0]) or isinstance(audio[0], tuple))


def samples_of(audio: Audio, sample_rate: int, channel: Channel) -> np.ndarray:
    if is_audio_file(audio):
        return read_audio(audio, sample_rate=sample_rate, channel=channel)
    if not has_rate(audio) and (isinstance(audio, tuple) or (isinstance(audio, list) and len(audio) == 2)):
        raise IsowordError(
            "an utterance is a path, bytes, an open file, an array of samples, or the tuple (samples, rate)"
        )
    samples, rate = audio if isinstance(audio, tuple) else (audio, sample_rate)
    return conform(cast(np.ndarray, samples), rate, sample_rate=sample_rate, channel=channel)


def clips_of(audio: Sequence[Audio], front_ends: Sequence[FrontEnd], channel: Channel) -> list[Clip]:
    """Each front end's frames."""
    rate = front_ends[0].sample_rate
    return list(each(lambda item: extract(front_ends, _signal_of(item, rate, channel)), audio))


class Heard(NamedTuple):
    """An utterance as recognition needs it."""

    clip: Clip
    sounds: int = 1  # like words, with pauses between
    error: str | None = None  # why it couldn't be read


def hear(
    audio: Sequence[Audio], front_ends: Sequence[FrontEnd], channel: Channel, *, skip_bad: bool
) -> list[Heard]:
    rate = front_ends[0].sample_rate

    def hear_one(item: Audio) -> Heard:
        try:
            signal = _signal_of(item, rate, channel)
            if not rate:
                signal = front_ends[0](signal)  # which checks the user's frames
        except IsowordError as error:
            if skip_bad:
                return Heard({}, error=str(error))
            raise
        clip = extract(front_ends, signal)  # a failure here, such as a missing encoder, is not this item's
        if rate and len(signal) > ONE_WORD_S * rate:
            return Heard(clip, sounds=max(count_words(signal, rate), 1))
        return Heard(clip)

    return list(each(hear_one, audio))


def _signal_of(audio: Audio, sample_rate: int, channel: Channel) -> np.ndarray:
    """The samples. A model with no rate was trained on the user's own frames, and takes those instead."""
    if sample_rate:
        return samples_of(audio, sample_rate, channel)
    is_sound = has_rate(audio) or is_audio_file(audio)
    return np.zeros(0) if is_sound else np.asarray(audio)  # its front end explains the refusal
