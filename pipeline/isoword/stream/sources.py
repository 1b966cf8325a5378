"""Audio as it arrives: from a file of any length, a pipe or a microphone."""

import atexit
import io
import logging
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np
import soundfile

from isoword.corpus.recording import Channel, Recording
from isoword.errors import IsowordError

log = logging.getLogger(__name__)

PIPE_BYTES = 1 << 16  # the most that is read at once; whatever has arrived is passed on without waiting
MAX_HEADER_BYTES = 1 << 20
CODINGS = {  # the bytes of a sample, and its type
    "PCM_U8": (1, "u1"),
    "PCM_16": (2, "<i2"),
    "PCM_24": (3, "<i4"),
    "PCM_32": (4, "<i4"),
    "FLOAT": (4, "<f4"),
    "DOUBLE": (8, "<f8"),
}
# How files begin that would be loud noise if they were taken for raw samples.
OTHER_FORMATS = (b"fLaC", b"OggS", b"ID3", b"FORM", b"NIST", b".snd", b"caff", b"RIFX", b"\x1aE\xdf\xa3")
PIPE_ADVICE = "name the file instead, or convert it on the way with: ffmpeg -i IN -f wav -"

MICROPHONE_BLOCK_S = 0.04
BACKLOG_S = 60.0  # of the microphone's audio may wait while the listener is busy
STALL_S = 3.0  # a microphone that gives nothing for so long is gone
CLOSING_S = 1.0
MUTE_S = 5.0  # of exact zeros at the start, after which the user is told


class Source(NamedTuple):
    rate: int
    blocks: Iterator[np.ndarray]  # each of frames, or of frames x channels


def file_source(path: str, channel: Channel = "mix") -> Source:
    recording = Recording(path, channel=channel)
    return Source(recording.rate, recording.blocks())


def pipe_source(pipe: io.BufferedReader, *, name: str, raw_rate: int) -> Source:
    """WAV, or else raw 16-bit little-endian mono samples at `raw_rate`, until the pipe closes."""
    head = pipe.read(12)
    if not head:
        raise IsowordError(f"{name}: no audio arrived")
    if head.startswith(OTHER_FORMATS) or head[4:8] == b"ftyp":
        raise IsowordError(f"{name}: a pipe may carry only WAV or raw samples; {PIPE_ADVICE}")
    if not head.startswith((b"RIFF", b"RF64")):
        log.info("No WAV header, so %s is taken as 16-bit mono samples at %d Hz.", name, raw_rate)
        return Source(raw_rate, _decoded(pipe, head, channels=1, coding="PCM_16"))
    try:
        wav = soundfile.info(io.BytesIO(_wav_header(pipe, head)))
    except soundfile.SoundFileError:
        raise IsowordError(f"{name}: the WAV header is cut short or damaged") from None
    if wav.subtype not in CODINGS:
        raise IsowordError(f"{name}: WAV coded as {wav.subtype} can't be read from a pipe; {PIPE_ADVICE}")
    return Source(wav.samplerate, _decoded(pipe, b"", channels=wav.channels, coding=wav.subtype))


def _wav_header(pipe: io.BufferedReader, header: bytes) -> bytes:
    """Read on to the first sample. The declared length is ignored, since a recorder can't know it."""
    while len(chunk := pipe.read(8)) == 8:
        header += chunk
        size = int.from_bytes(chunk[4:], "little")
        if chunk.startswith(b"data") or len(header) + size > MAX_HEADER_BYTES:
            break
        header += pipe.read(size + size % 2)
    return header


def _decoded(pipe: io.BufferedReader, data: bytes, *, channels: int, coding: str) -> Iterator[np.ndarray]:
    """Not by soundfile, which would swallow a Ctrl-C that comes while it reads from a Python object."""
    width, dtype = CODINGS[coding]
    while arrived := pipe.read1(PIPE_BYTES):
        data += arrived
        whole = len(data) - len(data) % (channels * width)
        samples = np.frombuffer(data, np.uint8, whole).reshape(-1, width)
        if coding == "PCM_24":  # a zero as the lowest byte makes it 32 bits
            samples = np.pad(samples, ((0, 0), (1, 0)))
        yield samples.view(dtype).reshape(-1, channels)
        data = data[whole:]


@contextmanager
def microphone_source(device: str | None = None, rate: int | None = None) -> Iterator[Source]:
    """The first channel of a microphone, at its own rate unless one is given. It never ends by itself."""
    sounddevice = _sounddevice()
    arrived: queue.Queue[tuple[np.ndarray, bool]] = queue.Queue(round(BACKLOG_S / MICROPHONE_BLOCK_S))
    closing = threading.Event()

    def receive(block: np.ndarray, _frames: int, _time: object, status: Any) -> None:
        while not closing.is_set():
            with suppress(queue.Full):
                return arrived.put((block[:, 0].copy(), status.input_overflow), timeout=0.1)

    try:
        chosen = int(device) if device and device.isdecimal() else device
        about = sounddevice.query_devices(chosen, "input")
        rate = rate or round(about["default_samplerate"])
        size = round(rate * MICROPHONE_BLOCK_S)
        stream = sounddevice.InputStream(rate, size, chosen, channels=1, dtype="float32", callback=receive)
        stream.start()
    except (sounddevice.PortAudioError, ValueError) as error:
        inputs = [
            f"{d['index']} ({d['name']})" for d in sounddevice.query_devices() if d["max_input_channels"]
        ]
        if not inputs:
            raise IsowordError("no microphone was found; plug one in, or name a file") from None
        raise IsowordError(
            f"can't open the microphone: {error}. Choose one with --device: {', '.join(inputs)}"
        ) from None
    log.info("Listening to %s at %d Hz. Press Ctrl-C to stop.", about["name"], rate)
    try:
        yield Source(rate, _received(arrived, about["name"]))
    finally:
        closing.set()
        _close(stream, sounddevice)


def _close(stream: Any, sounddevice: Any) -> None:
    """PortAudio waits for a stalled device without end, both here and when Python exits."""
    closer = threading.Thread(target=stream.close, daemon=True)
    closer.start()
    closer.join(CLOSING_S)
    if closer.is_alive():
        atexit.unregister(sounddevice._exit_handler)


def _received(arrived: "queue.Queue[tuple[np.ndarray, bool]]", name: str) -> Iterator[np.ndarray]:
    silent_blocks, heard = 0, False
    while True:
        try:
            block, overflowed = arrived.get(timeout=STALL_S)
        except queue.Empty:
            raise IsowordError(f"the microphone {name} has stopped; was it unplugged?") from None
        if overflowed:
            log.warning("Some of the microphone's audio was lost, because it wasn't read in time.")
        heard = heard or bool(block.any())
        silent_blocks += not heard
        if not heard and silent_blocks == round(MUTE_S / MICROPHONE_BLOCK_S):
            log.warning("The microphone %s gives only zeros. Is it muted, or barred to this program?", name)
        yield block


def _sounddevice() -> Any:
    try:
        import sounddevice
    except ImportError:
        raise IsowordError("the microphone needs one more library: pip install sounddevice") from None
    except OSError:
        raise IsowordError(
            "the microphone needs the PortAudio library; on Debian or Ubuntu: apt install libportaudio2"
        ) from None
    return sounddevice
