"""One open recording, and what is wrong with it when it can't be read."""

import io
import os
import re
from collections.abc import Iterator

import numpy as np
import soundfile

from isoword.corpus import containers
from isoword.corpus.samples import Channel, as_mono
from isoword.corpus.sources import archive_offset, command_output
from isoword.errors import IsowordError

# In other codings a sample depends on where decoding starts, so they are decoded from the beginning.
EXACT_SEEKING = ("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW")
BLOCK = 1 << 20
STREAM_BLOCK = 1 << 16
HEAD_BYTES = 1024
# libsndfile reads a cut-off file without complaint, but logs its declared and real sizes.
SIZE_MISMATCH = re.compile(
    r"(?:data|SSND|BODY|Data Size|riff) *: (?P<declared>\d+) \(should be (?P<real>\d+)\)"
)
RF64_MISMATCH = re.compile(
    r"frame count (?P<real>\d+) does not match value from 'ds64' chunk of (?P<declared>\d+)"
)
VOC_CUT_OFF = "Seems to be a truncated file"
SLACK = 8  # some writers count a chunk's own header, or its padding
UNKNOWN_SIZE = 0x7FFF0000  # programs that write to a pipe declare at least this
UNKNOWN_LENGTH = 1 << 62
OGG_CUT_OFF = "Junk after the last page"  # a missing end-of-stream mark is no sign: some encoders omit it
MP3_TAG_BYTES = 512  # what may follow the last frame
CONVERT = "convert it with: ffmpeg -i IN OUT.wav"


class _Stream(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Keeps soundfile from seeking around every read, which is slow in FLAC and inexact in MP3."""
        return False


class Recording:
    """A file, a place in an archive or a command's output, from which spans are cut as mono float32.

    With `data`, the bytes of a file, `source` is only its name in messages.
    """

    def __init__(
        self, source: str, *, channel: Channel = "mix", command: bool = False, data: bytes | None = None
    ) -> None:
        self.source, self._channel = source, channel
        self._data = command_output(source) if command else data
        self._position = 0
        self._decoded: np.ndarray | None = None  # (frames, channels)
        try:
            if self._data is None and (place := archive_offset(source)):
                with open(place[0], "rb") as file:
                    self._data = containers.from_archive(file, place[1])
            self._open(from_pipe=command)
        except (soundfile.SoundFileError, OSError):
            raise IsowordError(f"{source}: {self._diagnosis()}") from None
        except TypeError:  # soundfile wants a rate for a name that ends in .raw
            raise IsowordError(f"{source}: audio with no header can't be read; convert it to WAV") from None
        self.length: int = self._file.frames if self._decoded is None else len(self._decoded)
        self.rate: int = self._file.samplerate
        self.duration_s = self.length / self.rate

    def cut(self, start_s: float = 0.0, end_s: float | None = None, channel: int | None = None) -> np.ndarray:
        """The samples between two times; an end past the recording's is taken as its end.

        `channel` is the span's own, where its corpus names one.
        """
        stop = self.length if end_s is None else min(round(end_s * self.rate), self.length)
        start = round(start_s * self.rate)
        if start >= stop:
            return np.zeros(0, np.float32)
        try:
            if self._decoded is None and not self._file.subtype.startswith(EXACT_SEEKING):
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
        return as_mono(samples, self._channel if channel is None else channel, name=self.source)

    def blocks(self) -> Iterator[np.ndarray]:
        """All of a newly opened recording, as `cut` would give it, a few seconds at a time."""
        for start in range(0, self.length, STREAM_BLOCK):
            size = min(STREAM_BLOCK, self.length - start)
            try:
                block = self._read(size) if self._decoded is None else self._decoded[start : start + size]
            except soundfile.SoundFileError:
                raise self._truncated() from None
            yield as_mono(block, self._channel, name=self.source)
            if len(block) < size:
                raise self._truncated()

    def _open(self, *, from_pipe: bool) -> None:
        try:
            self._file = _Stream(os.fsencode(self.source) if self._data is None else io.BytesIO(self._data))
        except soundfile.SoundFileError:
            if mp3 := containers.mp3_in_wav(self._bytes(BLOCK)) and containers.mp3_in_wav(self._bytes()):
                return self._open_mp3(mp3)  # only some builds of libsndfile open these
            raise
        if not self._file.frames:
            self._file = _Stream(io.BytesIO(containers.with_true_size(self._bytes())))
        if not from_pipe and self._is_cut_off():
            raise self._truncated()
        if self._file.subtype.startswith("MPEG"):
            data = self._bytes()
            self._open_mp3(containers.mp3_in_wav(data) or data)
        elif self._file.frames >= UNKNOWN_LENGTH:
            self._decoded = self._read(self._file.frames)

    def _read(self, count: int) -> np.ndarray:
        dtype = "float64" if self._file.subtype == "DOUBLE" else "float32"
        blocks: list[np.ndarray] = []
        while not blocks or (count > 0 and len(blocks[-1]) == BLOCK):
            blocks.append(self._file.read(min(count, BLOCK), dtype=dtype, always_2d=True))
            self._position += len(blocks[-1])
            count -= BLOCK
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _bytes(self, size: int | None = None) -> bytes:
        if self._data is not None:
            return self._data[:size]
        with open(self.source, "rb") as file:
            return file.read(size)

    def _open_mp3(self, data: bytes) -> None:
        """libsndfile never reads past the length that the first stream declares, or that it guesses."""
        only_part = IsowordError(
            f"{self.source}: this MP3 lacks its true length, so only part can be read; {CONVERT}"
        )
        try:
            streams = containers.mp3_streams(data)
        except ValueError:
            raise only_part from None
        if len(streams) == 1 and containers.declares_length(streams[0]):
            self._file = _Stream(io.BytesIO(streams[0]))
            return
        parts, forms = [], set()
        for stream in streams:
            buffer = io.BytesIO(stream)
            self._file = _Stream(buffer)
            parts.append(self._read(self._file.frames))
            forms.add((self._file.samplerate, self._file.channels))
            if containers.declares_length(stream):
                if len(parts[-1]) < self._file.frames:
                    raise self._truncated()
            elif len(buffer.read()) > MP3_TAG_BYTES:
                raise only_part
        if len(forms) > 1:
            raise IsowordError(
                f"{self.source}: MP3s of different rates or channels are joined here; {CONVERT}"
            )
        self._decoded = parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _is_cut_off(self) -> bool:
        if self._file.format == "NIST":
            declared = re.search(rb"sample_count -i (\d+)", self._bytes(HEAD_BYTES))
            return declared is not None and self._file.frames * self._file.channels < int(declared[1])
        log = self._file.extra_info
        if self._file.format == "OGG":
            return OGG_CUT_OFF in log or self._file.frames >= UNKNOWN_LENGTH
        sizes = SIZE_MISMATCH.search(log) or RF64_MISMATCH.search(log)
        if sizes is None:
            return VOC_CUT_OFF in log
        declared_size = int(sizes["declared"])
        has_wide_sizes = self._file.format in ("RF64", "W64")
        is_known = declared_size < (UNKNOWN_LENGTH if has_wide_sizes else UNKNOWN_SIZE)
        return is_known and int(sizes["real"]) + SLACK < declared_size

    def _truncated(self) -> IsowordError:
        if self._file.format == "OGG":  # libsndfile would read the first stream alone
            return IsowordError(
                f"{self.source}: truncated, or several Ogg streams joined; if it plays whole, {CONVERT}"
            )
        return IsowordError(f"{self.source}: truncated or damaged; it holds less audio than it declares")

    def _diagnosis(self) -> str:
        """Why soundfile refused the recording."""
        try:
            head = self._bytes(HEAD_BYTES)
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
