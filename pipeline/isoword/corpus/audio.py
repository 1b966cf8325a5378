"""Utterances as mono float32 samples at one rate, or as the frames in a Kaldi archive."""

import os
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from isoword.corpus.limits import MAX_UTTERANCE_S, MIN_SAMPLE_RATE
from isoword.corpus.manifest import Utterance
from isoword.corpus.recording import Channel, Recording, mono
from isoword.corpus.sources import ARCHIVE_ENTRY, is_command
from isoword.errors import IsowordError

# Utterances are read this many at a time, recording by recording, in case their order mixes recordings.
LOOKAHEAD = 256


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
                samples = recording.cut(segment.start_s, segment.end_s)
                ready[segment] = _resample(samples, recording.rate, sample_rate)
        yield from (ready[utterance] for utterance in batch)


def read_audio(path: Path | str, *, sample_rate: int, channel: Channel = "mix") -> np.ndarray:
    """The samples of a file that holds one utterance."""
    recording = Recording(os.fspath(path), channel=channel)
    check_duration(recording.duration_s, name=recording.source)
    return _resample(recording.cut(), recording.rate, sample_rate)


def conform(samples: np.ndarray, rate: int, *, sample_rate: int, channel: Channel = "mix") -> np.ndarray:
    """One utterance's `samples` (frames, or frames x channels), as if read from a file.

    Integers are scaled by their type's range. The shorter of two axes is taken for the channels.
    """
    samples = np.asarray(samples)
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu" or not rate > 0:
        raise IsowordError(
            "audio must be numbers, as frames or frames x channels, at a rate above 0; "
            f"got {samples.dtype} of shape {samples.shape} at {rate} Hz"
        )
    if samples.dtype.kind != "f":
        half_range = 2.0 ** (8 * samples.itemsize - 1)
        samples = samples / half_range - (samples.dtype.kind == "u")
    samples = samples.astype(np.float32)
    if samples.ndim == 2:
        samples = mono(samples.T if 0 < len(samples) < samples.shape[1] else samples, channel, name="audio")
    check_duration(len(samples) / rate, name="audio")
    if not np.isfinite(samples).all():
        raise IsowordError("audio: some of its samples are NaN or infinite")
    return _resample(samples, rate, sample_rate)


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
    if rate < MIN_SAMPLE_RATE:
        raise IsowordError(f"{name}: sampled at {rate} Hz; the least is {MIN_SAMPLE_RATE}")


def read_frames(utterance: Utterance) -> np.ndarray:
    """The float32 matrix (frames x dimensions) that an entry of feats.scp points at."""
    # Not kaldiio.load_mat, which would also run a command or load a pickle.
    from kaldiio.matio import read_ascii_mat, read_matrix_or_vector

    entry = ARCHIVE_ENTRY.fullmatch(utterance.source)
    assert entry is not None
    try:
        with open(entry["path"], "rb") as file:
            file.seek(int(entry["offset"] or 0))
            binary = file.read(2) == b"\0B"
            file.seek(int(entry["offset"] or 0))
            frames = np.array((read_matrix_or_vector if binary else read_ascii_mat)(file), np.float32)
    except OSError as error:
        raise IsowordError(f"{utterance.source}: can't read these features: {error.strerror}") from None
    except (AssertionError, MemoryError, RuntimeError, ValueError, struct.error):
        raise IsowordError(f"{utterance.source}: truncated, or not a Kaldi matrix") from None
    if frames.ndim != 2 or not np.isfinite(frames).all():
        raise IsowordError(f"{utterance.source}: not a matrix of finite numbers")
    return frames[int(entry["first"]) : int(entry["last"]) + 1] if entry["first"] else frames


read_kaldi_features = read_frames  # until its callers have switched


def _resample(samples: np.ndarray, rate: int, sample_rate: int) -> np.ndarray:
    if rate == sample_rate:
        return samples
    import soxr

    return soxr.resample(samples, rate, sample_rate)
