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
UNKNOWN_LENGTH = 1 << 62
OGG_CUT_OFF = "Junk after the last page"  # a missing end-of-stream mark is no sign: some encoders omit it
MP3_LENGTH = re.compile(rb"(Xing|Info)\0\0\0")
MP3_TAG_BYTES = 512  # what may follow the last frame
CONVERT = "convert it with: ffmpeg -i IN OUT.wav"


class _Stream(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Keeps soundfile from seeking around every read, which is slow in FLAC and inexact in MP3."""
        return False


class Recording:
    """A file or a command's output, from which spans are cut as mono float32."""

    def __init__(self, source: str, *, channel: Channel, command: bool = False) -> None:
        self.source, self._channel = source, channel
        self._data = _output(source) if command else None
        self._position = 0
        self._decoded: np.ndarray | None = None
        try:
            self._file = _Stream(os.fsencode(source) if self._data is None else io.BytesIO(self._data))
            self.length: int = self._file.frames
            if not command and self._is_cut_off():
                raise self._truncated()
            if self._file.format == "MP3" and not MP3_LENGTH.search(self._bytes(BLOCK)):
                self._decode_mp3_of_guessed_length()
            elif self.length >= UNKNOWN_LENGTH:
                self._decoded = self._read(self.length)
        except soundfile.SoundFileError:
            raise IsowordError(f"{source}: {self._diagnosis()}") from None
        except TypeError:  # soundfile wants a rate for a name that ends in .raw
            raise IsowordError(f"{source}: audio with no header can't be read; convert it to WAV") from None
        if self._decoded is not None:
            self.length = len(self._decoded)
        self.rate: int = self._file.samplerate
        self.duration_s = self.length / self.rate

    def cut(self, start_s: float = 0.0, end_s: float | None = None) -> np.ndarray:
        """The samples between two times; an end past the recording's is taken as its end."""
        stop = self.length if end_s is None else min(round(end_s * self.rate), self.length)
        start = round(start_s * self.rate)
        if start >= stop:
            return np.zeros(0, np.float32)
        coding = self._file.subtype
        try:
            if self._decoded is None and not coding.startswith(EXACT_SEEKING):
                self._decoded = self._read(self.length)
            if self._decoded is None:
                if start != self._position:
                    self._position = self._file.seek(start)
                samples = self._read(stop - start)
            else:
                samples = self._decoded[start:stop].copy()
        except soundfile.SoundFileError:
            self._position = -1
            raise self._truncated() from None
        if len(samples) < stop - start:
            raise self._truncated()
        if coding in ("FLOAT", "DOUBLE") and not np.isfinite(samples).all():
            raise IsowordError(f"{self.source}: some of its samples are NaN or infinite")
        return samples

    def _read(self, count: int) -> np.ndarray:
        blocks: list[np.ndarray] = []
        while not blocks or (count > 0 and len(blocks[-1]) == BLOCK):
            block = self._file.read(min(count, BLOCK), dtype="float32", always_2d=True)
            self._position += len(block)
            blocks.append(mono(block, self._channel, name=self.source))
            count -= BLOCK
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _bytes(self, size: int | None = None) -> bytes:
        if self._data is not None:
            return self._data[:size]
        with open(self.source, "rb") as file:
            return file.read(size)

    def _decode_mp3_of_guessed_length(self) -> None:
        """libsndfile guesses the length from the first frame's bit rate, and never reads past its guess."""
        stream = io.BytesIO(self._bytes())
        self._file = _Stream(stream)
        self._decoded = self._read(self.length)
        if len(stream.read()) > MP3_TAG_BYTES:
            raise IsowordError(
                f"{self.source}: this MP3 lacks its length, so only part can be read; {CONVERT}"
            )

    def _is_cut_off(self) -> bool:
        if self._file.format == "NIST":
            declared = re.search(rb"sample_count -i (\d+)", self._bytes(1024))
            return declared is not None and self.length * self._file.channels < int(declared[1])
        log = self._file.extra_info
        if self._file.format == "OGG":
            return OGG_CUT_OFF in log or self.length >= UNKNOWN_LENGTH
        sizes = SIZE_MISMATCH.search(log)
        return sizes is not None and int(sizes[2]) + 8 < int(sizes[1]) < UNKNOWN_SIZE

    def _truncated(self) -> IsowordError:
        if self._file.format == "OGG":  # libsndfile would read the first stream alone
            return IsowordError(
                f"{self.source}: truncated, or several Ogg streams joined; if it plays whole, {CONVERT}"
            )
        return IsowordError(f"{self.source}: truncated or damaged; it holds less audio than it declares")

    def _diagnosis(self) -> str:
        """Why soundfile refused the recording."""
        try:
            head = self._bytes(1024)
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
        return f"truncated, or not audio that soundfile reads; {CONVERT}"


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
