"""A caller's log-likelihoods, checked and put in the one form that every bias works on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from isoword.corpus.text import cell_text
from isoword.decoding.contest import MAX_WORDS, blocks
from isoword.errors import IsowordError


@dataclass(frozen=True)
class Batch:
    """The rows that have a finite score, and one column for each set of homophones.

    The rows are sorted by their content, so that not even rounding depends on the caller's order.
    """

    loglik: np.ndarray  # (rows, columns) float32; each row's best is 0
    scores: np.ndarray  # (rows, columns) the same with the priors added
    scale: np.ndarray  # (rows, 1) float32
    speakers: np.ndarray  # (rows,) numbers from 0; the unknown speakers share one
    known: np.ndarray  # (rows,) whether the speaker is known
    shares: np.ndarray  # (columns,) prior probabilities
    rows: np.ndarray  # (rows,) the caller's row
    words: np.ndarray  # (columns,) the caller's first column with these scores
    columns: np.ndarray  # (caller's columns,) which of ours holds each
    utterances: int  # the caller's count of rows


def prepare(
    loglik: ArrayLike, *, speakers: ArrayLike | None, priors: ArrayLike | None, scale: ArrayLike
) -> Batch:
    given = as_matrix(loglik)
    utterances, words = given.shape
    names = np.array(list(map(cell_text, _vector("speakers", speakers, utterances, "row", object))), str)
    scales = _vector("scale", scale, utterances, "row", np.float32)
    weights = _vector("priors", 1 if priors is None else priors, words, "column", np.float64)
    if not np.all((scales > 0) & (scales < np.inf)):
        raise IsowordError("scale must be finite and above 0")
    if not (np.all((weights >= 0) & (weights < np.inf)) and weights.any()):
        raise IsowordError("priors must be finite weights of 0 or more, and not all 0")

    best = given.max(axis=1)
    if (bad := np.flatnonzero(~(best < np.inf))).size:
        raise IsowordError(f"row {bad[0] + 1} of the scores holds {best[bad[0]]}; write -inf for no score")
    with np.errstate(over="ignore", invalid="ignore"):
        relative = (given - best[:, None]).astype(np.float32, copy=False)
    relative[:, weights == 0] = -np.inf
    rows = np.flatnonzero(relative.max(axis=1) > -np.inf)
    checksums = relative.view(np.uint32).sum(axis=1, dtype=np.uint64)
    rows = rows[np.lexsort((scales[rows], names[rows], checksums[rows]))]
    relative, scales, names = relative[rows], scales[rows, None], names[rows]

    firsts, columns = np.unique(_first_equal_columns(relative, weights), return_inverse=True)
    if len(firsts) < words:
        relative = relative.take(firsts, axis=1)
    scores = relative
    if np.ptp(weights):
        with np.errstate(divide="ignore"):
            scores = relative + np.log(weights[firsts] / weights.max()).astype(np.float32) / scales
    numbers = np.unique(names, return_inverse=True)[1]
    shares = np.bincount(columns, weights / weights.sum())
    return Batch(relative, scores, scales, numbers, names != "", shares, rows, firsts, columns, utterances)


def as_matrix(loglik: ArrayLike) -> np.ndarray:
    matrix = np.asarray(loglik)
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu":
        raise IsowordError(
            "the scores must be numbers, with a row for each utterance and a column for each word, "
            f"not {matrix.dtype} of shape {matrix.shape}"
        )
    if not 1 <= matrix.shape[1] <= MAX_WORDS:
        raise IsowordError(f"the scores must have 1 to {MAX_WORDS:,} columns, not {matrix.shape[1]:,}")
    return np.ascontiguousarray(matrix, dtype=np.result_type(matrix, np.float32))


def _vector(name: str, values: ArrayLike | None, length: int, each: str, dtype: type) -> np.ndarray:
    try:
        vector: np.ndarray = np.asarray(values, dtype=dtype)
    except (TypeError, ValueError):
        raise IsowordError(f"{name} must be a plain list, with one value for each {each}") from None
    if vector.shape not in ((), (length,)):
        raise IsowordError(f"{name} must have one value for each {each} ({length}), not shape {vector.shape}")
    return np.broadcast_to(vector, length)


def _first_equal_columns(matrix: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(columns,) the first column with the same scores and the same prior."""
    checksums = weights.view(np.uint64) + np.zeros(len(weights), dtype=np.uint64)
    multipliers = np.arange(1, 2 * len(matrix), 2, dtype=np.uint32)[:, None] ** 3
    for block in blocks(*matrix.shape):
        bits = matrix[block].view(np.uint32)
        checksums += ((bits ^ bits >> 16) * multipliers[block]).sum(axis=0, dtype=np.uint64)
    _, firsts, kinds = np.unique(checksums, return_index=True, return_inverse=True)
    firsts, own = firsts[kinds], np.arange(len(weights))
    twins = np.flatnonzero(firsts != own)
    same = (matrix[:, twins] == matrix[:, firsts[twins]]).all(axis=0)
    own[twins[same]] = firsts[twins[same]]
    return own
