"""One open recording, and what is wrong with it when it can't be read."""

import io
import os
import re
import subprocess
from typing import Literal

import numpy as np
import soundfile

from isoword.errors import IsowordError

Channel = int | Literal["mix"]

# In other codings a sample depends on where decoding starts, so they are decoded from the beginning.
EXACT_SEEKING = ("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW")
BLOCK = 1 << 20
# libsndfile reads a cut-off file without complaint, but logs its declared and real sizes.
SIZE_MISMATCH = re.compile(r"(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)")
UNKNOWN_SIZE = 0x7FFF0000  # programs that write to a pipe declare at least this


class _Stream(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Keeps soundfile from seeking around every read, which is slow in FLAC and inexact in MP3."""
        return False


class Recording:
    """A file or a command's output, from which spans are cut as mono float32."""

    def __init__(self, source: str, *, channel: Channel, command: bool = False) -> None:
        self.source, self._channel = source, channel
        data = _output(source) if command else None
        try:
            self._file = _Stream(os.fsencode(source) if data is None else io.BytesIO(data))
        except (soundfile.SoundFileError, TypeError):
            raise IsowordError(f"{source}: {_diagnosis(source, data)}") from None
        self.rate: int = self._file.samplerate
        self.length: int = self._file.frames
        self._position = 0
        self._decoded: np.ndarray | None = None
        if not command and self._is_cut_off():
            raise self._truncated()

    def cut(self, start_s: float = 0.0, end_s: float | None = None) -> np.ndarray:
        """The samples between two times; an end past the recording's is taken as its end."""
        stop = self.length if end_s is None else min(round(end_s * self.rate), self.length)
        start = min(round(start_s * self.rate), stop)
        try:
            if self._file.subtype.startswith(EXACT_SEEKING):
                if start != self._position and start < stop:
                    self._file.seek(start)
                self._position = -1  # unknown, should the read fail
                samples = self._read(stop - start)
                self._position = stop if start < stop else -1
            else:
                if self._decoded is None:
                    self._decoded = self._read(self.length)
                samples = self._decoded[start:stop].copy()
        except soundfile.SoundFileError:
            raise self._truncated() from None
        if len(samples) < stop - start and not self._length_is_a_guess():
            raise self._truncated()
        if self._file.subtype in ("FLOAT", "DOUBLE") and not np.isfinite(samples).all():
            raise IsowordError(f"{self.source}: some of its samples are NaN or infinite")
        return samples

    def _read(self, count: int) -> np.ndarray:
        blocks = []
        while not blocks or (count > 0 and len(blocks[-1]) == BLOCK):
            block = self._file.read(min(count, BLOCK), dtype="float32", always_2d=True)
            blocks.append(mono(block, self._channel, name=self.source))
            count -= BLOCK
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _length_is_a_guess(self) -> bool:
        """Without a Xing or Info frame, the length of an MP3 file is estimated from its size."""
        if self._file.format != "MP3" or not os.path.isfile(self.source):
            return self._file.format == "MP3"
        return not re.search(b"Xing|Info", _head(self.source, 1 << 16))

    def _is_cut_off(self) -> bool:
        if self._file.format == "NIST":
            declared = re.search(rb"sample_count -i (\d+)", _head(self.source, 1024))
            return declared is not None and self.length * self._file.channels < int(declared[1])
        log = self._file.extra_info
        if self._file.format == "OGG":
            return "lacks an end-of-stream" in log or self.length >= 1 << 62
        sizes = SIZE_MISMATCH.search(log)
        return sizes is not None and int(sizes[2]) + 8 < int(sizes[1]) < UNKNOWN_SIZE

    def _truncated(self) -> IsowordError:
        return IsowordError(f"{self.source}: truncated or damaged; it holds less audio than it declares")


def mono(samples: np.ndarray, channel: Channel, *, name: str) -> np.ndarray:
    """One channel, or the mean of all, of `samples` (frames x channels). Mono audio serves any channel."""
    channels = samples.shape[1]
    if channels == 1:
        return samples[:, 0]
    if channel == "mix":
        return sum((samples[:, c] for c in range(1, channels)), samples[:, 0]) / np.float32(channels)
    if channel >= channels:
        raise IsowordError(f"{name}: has channels 0 to {channels - 1}, but corpus.channel is {channel}")
    return np.ascontiguousarray(samples[:, channel])


def _output(command: str) -> bytes:
    done = subprocess.run(command[:-1], shell=True, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise IsowordError(f"{command}: failed with status {done.returncode}: {complaint}")
    return done.stdout


def _head(path: str, size: int) -> bytes:
    with open(path, "rb") as file:
        return file.read(size)


def _diagnosis(source: str, data: bytes | None) -> str:
    """Why soundfile refused a recording."""
    try:
        head = _head(source, 1024) if data is None else data[:1024]
    except FileNotFoundError:
        return "missing audio; there is no such file"
    except OSError as error:
        return f"can't read this audio: {error.strerror}"
    if not head:
        return "empty audio (0 bytes)"
    if head.startswith(b"NIST_1A") and b"shorten" in head:
        return "shorten-coded SPHERE can't be read; convert it with: sph2pipe -f wav IN OUT.wav"
    if head.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer, not audio; fetch the recording with: git lfs pull"
    return "truncated, or not audio that soundfile reads; convert it with: ffmpeg -i IN OUT.wav"
