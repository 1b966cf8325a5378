"""Utterances as mono float32 samples at one rate."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import BinaryIO, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from isoword.corpus.limits import MAX_OPEN_FILE_BYTES, MAX_SAMPLE_RATE, MAX_UTTERANCE_S, MIN_SAMPLE_RATE
from isoword.corpus.manifest import Utterance
from isoword.corpus.recording import Recording
from isoword.corpus.samples import Channel, as_mono
from isoword.corpus.sources import is_command
from isoword.errors import IsowordError

AudioFile = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO
"""A file's path, its bytes, or the file opened in binary mode."""

# Utterances are read this many at a time, recording by recording, in case their order mixes recordings.
LOOKAHEAD = 256
READ_BYTES = 1 << 20


def read_utterances(
    utterances: Sequence[Utterance], *, sample_rate: int, channel: Channel = "mix"
) -> Iterator[np.ndarray]:
    """The samples of each utterance, in order. They don't depend on the other utterances."""
    recording = None
    for first in range(0, len(utterances), LOOKAHEAD):
        batch = utterances[first : first + LOOKAHEAD]
        by_source = defaultdict(list)
        for utterance in batch:
            by_source[utterance.source].append(utterance)
        ready = {}
        for source, segments in by_source.items():
            if recording is None or recording.source != source:
                recording = Recording(source, channel=channel, command=is_command(source))
            for segment in segments:
                samples = recording.cut(segment.start_s, segment.end_s, segment.channel)
                ready[segment] = _resample(samples, recording.rate, sample_rate)
        yield from (ready[utterance] for utterance in batch)


def is_audio_file(audio: object) -> TypeGuard[AudioFile]:
    return isinstance(audio, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(audio, "read")


def read_audio(file: AudioFile, *, sample_rate: int, channel: Channel = "mix") -> np.ndarray:
    """The samples of a file that holds one utterance."""
    return _resample(*decode_audio(file, channel=channel), sample_rate)


def decode_audio(file: AudioFile, *, channel: Channel = "mix") -> tuple[np.ndarray, int]:
    """The samples of a file that holds one utterance, at its own rate, and that rate."""
    if isinstance(file, str | os.PathLike):
        recording = Recording(os.fspath(file), channel=channel)
    elif isinstance(file, bytes | bytearray | memoryview):
        recording = Recording("audio given as bytes", channel=channel, data=bytes(file))
    else:
        name = file.name if isinstance(getattr(file, "name", None), str) else "audio given as an open file"
        recording = Recording(name, channel=channel, data=_contents(file, name=name))
    check_rate(recording.rate, name=recording.source)
    check_duration(recording.duration_s, name=recording.source)
    return recording.cut(), recording.rate


def conform(samples: ArrayLike, rate: int, *, sample_rate: int, channel: Channel = "mix") -> np.ndarray:
    """One utterance's `samples` (frames, or frames x channels), as if read from a file.

    The shorter of two axes is taken for the channels.
    """
    form = "audio must be numbers, as frames or frames x channels, at a rate above 0"
    try:
        array = np.asarray(samples)
    except ValueError:
        raise IsowordError(f"{form}; got rows of different lengths") from None
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu" or not rate > 0:
        raise IsowordError(f"{form}; got {array.dtype} of shape {array.shape} at {rate} Hz")
    if array.ndim == 1:
        array = array[:, None]
    elif 0 < len(array) < array.shape[1]:
        array = array.T
    check_rate(rate, name="audio")
    check_duration(len(array) / rate if array.size else 0, name="audio")
    return _resample(as_mono(array, channel, name="audio"), rate, sample_rate)


def check_duration(seconds: float, *, name: str) -> None:
    """Refuse an utterance that is empty or past the limit."""
    if seconds <= 0:
        raise IsowordError(f"{name}: empty audio (no samples)")
    if seconds > MAX_UTTERANCE_S:
        raise IsowordError(
            f"{name}: {seconds:.1f} s long, and the limit for an utterance is {MAX_UTTERANCE_S:g} s; "
            "cut it into words"
        )


def check_rate(rate: float, *, name: str) -> None:
    if not MIN_SAMPLE_RATE <= rate <= MAX_SAMPLE_RATE:
        raise IsowordError(
            f"{name}: sampled at {rate} Hz; the least is {MIN_SAMPLE_RATE}, and the most {MAX_SAMPLE_RATE:,}"
        )


def _contents(file: BinaryIO, *, name: str) -> bytes:
    """The rest of an open file, or all of one just written. Its position is kept if it can be."""
    try:
        position = file.tell() if hasattr(file, "seekable") and file.seekable() else None
        if position is not None:
            is_at_end = file.seek(0, os.SEEK_END) == position
            file.seek(0 if is_at_end else position)
        data = bytearray()
        while len(data) <= MAX_OPEN_FILE_BYTES and (block := file.read(READ_BYTES)):
            data += block
        if position is not None:
            file.seek(position)
    except (TypeError, UnicodeDecodeError):
        raise IsowordError(f'{name}: open audio in binary mode, as in open(path, "rb")') from None
    except (OSError, ValueError) as error:
        raise IsowordError(f"{name}: can't read this audio: {error}") from None
    if len(data) > MAX_OPEN_FILE_BYTES:
        raise IsowordError(f"{name}: more than {MAX_OPEN_FILE_BYTES >> 20} MB, the limit for an utterance")
    return bytes(data)


def _resample(samples: np.ndarray, rate: int, sample_rate: int) -> np.ndarray:
    if rate == sample_rate:
        return samples
    import soxr

    return soxr.resample(samples, rate, sample_rate)
