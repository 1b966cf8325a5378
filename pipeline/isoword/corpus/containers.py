"""The audio in files that libsndfile would read in part, or not at all."""

import re
import struct
from typing import BinaryIO

WAV_MARKS = (b"RIFF", b"RF64")
WAV_OF_MP3 = 0x55  # the coding's number in the fmt chunk
CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
ID3V1_BYTES = 128
MP3_SUMMARY = re.compile(rb"(?:Xing|Info)(?P<flags>\0\0\0.)", re.S)  # the first frame of most MP3s
MP3_SUMMARY_WITHIN = 48  # bytes from the frame's start
HAS_FRAME_COUNT, HAS_BYTE_COUNT = 1, 2
MAX_MP3_FRAME_BYTES = 2000


def from_archive(file: BinaryIO, offset: int) -> bytes:
    """The recording at `offset` in a Kaldi archive: a WAV, or any audio file as kaldiio stores it."""
    file.seek(offset)
    head = file.read(8)
    if head.startswith(b"RIFF"):
        return head + file.read(int.from_bytes(head[4:], "little"))
    if head.startswith(b"AUDIO") and len(head) == 8:
        file.seek(offset + 6)
        size = int.from_bytes(file.read(head[5]), "little")
        return file.read(min(size, 1 << 32))
    return head


def wav_chunks(data: bytes) -> dict[bytes, tuple[int, int]]:
    """The start and declared size of each chunk of a WAV, up to its samples. Empty for other files."""
    chunks: dict[bytes, tuple[int, int]] = {}
    position = 12
    while data.startswith(WAV_MARKS) and b"data" not in chunks and position + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, position)
        chunks[name] = position + 8, size
        position += 8 + size + size % 2
    return chunks


def with_true_size(data: bytes) -> bytes:
    """A WAV that declares no samples, as a stream's writer leaves it, with its size filled in."""
    chunks = wav_chunks(data)
    if b"data" not in chunks:
        return data
    start, _ = chunks[b"data"]
    size = len(data) - start
    if CHUNK_NAME.match(data, start) and int.from_bytes(data[start + 4 : start + 8], "little") <= size:
        return data  # what follows is another chunk, so it really is empty
    mended = bytearray(data)
    if b"ds64" in chunks and chunks[b"ds64"][0] + 16 <= start:
        struct.pack_into("<QQ", mended, chunks[b"ds64"][0], len(data) - 8, size)
    elif len(data) < 1 << 32:
        struct.pack_into("<I", mended, 4, len(data) - 8)
        struct.pack_into("<I", mended, start - 4, size)
    return bytes(mended)


def mp3_in_wav(data: bytes) -> bytes | None:
    """The MP3 that a WAV holds in place of samples, if it does."""
    chunks = wav_chunks(data)
    if not {b"fmt ", b"data"} <= chunks.keys():
        return None
    (coding,) = struct.unpack_from("<H", data, chunks[b"fmt "][0])
    start, size = chunks[b"data"]
    return data[start : start + size if size else None] if coding == WAV_OF_MP3 else None


def mp3_streams(data: bytes) -> list[bytes]:
    """The MP3s that were joined end to end to make `data`, usually just one.

    Raises ValueError if more audio follows, but its start can't be found.
    """
    streams: list[bytes] = []
    start = _after_tags(data, 0)
    while not streams or _starts_frame(data, start):
        last_start, end = start, start + (_declared_bytes(data, start) or len(data))
        streams.append(data[start:end])
        start = _after_tags(data, end)
    rest, frame_start = data[start:], streams[0][:2]
    if len(rest) > MAX_MP3_FRAME_BYTES and rest.count(frame_start) * MAX_MP3_FRAME_BYTES > len(rest):
        raise ValueError("frames follow the last stream")
    streams[-1] = data[last_start:]  # some encoders declare a few bytes too few
    return streams


def declares_length(stream: bytes) -> bool:
    return MP3_SUMMARY.search(stream, 0, MP3_SUMMARY_WITHIN) is not None


def _starts_frame(data: bytes, position: int) -> bool:
    """Whether the 11 set bits that start a frame are there."""
    return int.from_bytes(data[position : position + 2], "big") >= 0xFFE0


def _declared_bytes(data: bytes, start: int) -> int:
    """The size of the stream at `start`, or 0 if it doesn't say."""
    summary = MP3_SUMMARY.search(data, start, start + MP3_SUMMARY_WITHIN)
    if summary is None or not summary["flags"][-1] & HAS_BYTE_COUNT:
        return 0
    field = summary.end() + (4 if summary["flags"][-1] & HAS_FRAME_COUNT else 0)
    return int.from_bytes(data[field : field + 4], "big")


def _after_tags(data: bytes, position: int) -> int:
    """Pass over ID3 and APE tags, and the zeros that pad them."""
    while position < len(data):
        head = data[position : position + 16]
        if head.startswith(b"ID3"):
            position += 10 + sum((byte & 0x7F) << 7 * (3 - n) for n, byte in enumerate(head[6:10]))
        elif head.startswith(b"TAG"):
            position += ID3V1_BYTES
        elif head.startswith(b"APETAGEX"):
            position += 32 + int.from_bytes(head[12:], "little")
        elif head.startswith(b"\0"):
            position += len(head) - len(head.lstrip(b"\0"))
        else:
            break
    return position
