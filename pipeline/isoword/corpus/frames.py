"""Ready-made frames: the matrices of Kaldi's feats.scp, and NumPy's .npy files."""

import io
import struct
from tokenize import TokenError
from typing import BinaryIO

import numpy as np

from isoword.corpus.manifest import Utterance
from isoword.corpus.sources import archive_entry, command_output, is_command, is_npy
from isoword.errors import IsowordError

HOP_S = 0.01  # neither kind of file says, and this is the usual one
KALDI_SPARE_ROWS = 3  # Kaldi lets a range end this far past the matrix, since times get rounded


def read_frames(utterance: Utterance) -> np.ndarray:
    """The float32 matrix (frames x dimensions) that is the source of `utterance`."""
    source = utterance.source
    try:
        frames = _read_npy(source) if is_npy(source) else _read_kaldi(source)
    except OSError as error:
        raise IsowordError(f"{source}: can't read these features: {error.strerror}") from None
    if frames.ndim != 2 or frames.dtype.kind not in "fiu" or not frames.shape[1]:
        raise IsowordError(
            f"{source}: not a matrix with a row for each frame, but {frames.dtype} of shape {frames.shape}"
        )
    with np.errstate(over="ignore"):
        frames = np.array(frames, np.float32, order="C")
    if not np.isfinite(frames).all():
        raise IsowordError(f"{source}: not a matrix of finite numbers")
    return frames


def _read_npy(path: str) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")  # which, unlike np.load, opens no zip or pickle
    except (ValueError, SyntaxError, TokenError, EOFError):
        raise IsowordError(f"{path}: truncated, or not a matrix of numbers from numpy.save") from None


def _read_kaldi(source: str) -> np.ndarray:
    entry = archive_entry(source)
    with io.BytesIO(command_output(entry.path)) if is_command(entry.path) else open(entry.path, "rb") as file:
        frames = _matrix_at(file, entry.offset, name=source)
    if frames.ndim != 2:
        return frames
    rows, _, columns = entry.ranges.partition(",")
    return frames[
        _span(rows, len(frames) + KALDI_SPARE_ROWS, name=source), _span(columns, frames.shape[1], name=source)
    ]


def _matrix_at(file: BinaryIO, offset: int, *, name: str) -> np.ndarray:
    # Not kaldiio.load_mat, which would also run a command or load a pickle.
    from kaldiio.matio import read_ascii_mat, read_matrix_or_vector

    try:
        file.seek(offset)
        is_binary = file.read(2) == b"\0B"
        file.seek(offset)
        return np.asarray((read_matrix_or_vector if is_binary else read_ascii_mat)(file))
    except (AssertionError, MemoryError, OverflowError, RuntimeError, ValueError, struct.error):
        raise IsowordError(f"{name}: truncated, or not a Kaldi matrix") from None


def _span(text: str, size: int, *, name: str) -> slice:
    """One of Kaldi's ranges, which includes its last index. Empty, or a colon alone, is everything."""
    first, _, last = text.partition(":")
    if not (first or last):
        return slice(None)
    if not (first.isdecimal() and last.isdecimal() and int(first) <= int(last) < size):
        raise IsowordError(f"{name}: the range {text} isn't a first and a last index within the matrix")
    return slice(int(first), int(last) + 1)
