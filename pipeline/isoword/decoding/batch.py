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

    @classmethod
    def of(
        cls, loglik: ArrayLike, *, speakers: ArrayLike | None, priors: ArrayLike | None, scale: ArrayLike
    ) -> "Batch":
        """From the arguments of `correction.correct`."""
        given = as_matrix(loglik)
        utterances, vocabulary = given.shape
        names = _speaker_names(speakers, utterances)
        scales = _scales(scale, utterances)
        weights = _prior_weights(priors, vocabulary)

        relative = _below_best(given)
        relative[:, weights == 0] = -np.inf
        rows = _scored_rows_by_content(relative, names, scales)
        relative, names, scales = relative[rows], names[rows], scales[rows, None]

        words, columns = np.unique(_first_equal_columns(relative, weights), return_inverse=True)
        if len(words) < vocabulary:
            relative = relative.take(words, axis=1)

        return cls(
            loglik=relative,
            scores=_with_priors(relative, weights[words], scales),
            scale=scales,
            speakers=np.unique(names, return_inverse=True)[1],
            known=names != "",
            shares=np.bincount(columns, weights / weights.sum()),
            rows=rows,
            words=words,
            columns=columns,
            utterances=utterances,
        )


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


def _speaker_names(speakers: ArrayLike | None, utterances: int) -> np.ndarray:
    cells = _vector("speakers", speakers, utterances, "row", object)
    return np.array([cell_text(cell) for cell in cells], str)


def _scales(scale: ArrayLike, utterances: int) -> np.ndarray:
    scales = _vector("scale", scale, utterances, "row", np.float32)
    if not np.all(np.isfinite(scales) & (scales > 0)):
        raise IsowordError("scale must be finite and above 0")
    return scales


def _prior_weights(priors: ArrayLike | None, vocabulary: int) -> np.ndarray:
    weights = _vector("priors", 1 if priors is None else priors, vocabulary, "column", np.float64)
    if not (np.all(np.isfinite(weights) & (weights >= 0)) and weights.any()):
        raise IsowordError("priors must be finite weights of 0 or more, and not all 0")
    return weights


def _vector(name: str, values: ArrayLike | None, length: int, each: str, dtype: type) -> np.ndarray:
    try:
        vector: np.ndarray = np.asarray(values, dtype=dtype)
    except (TypeError, ValueError):
        raise IsowordError(f"{name} must be a plain list, with one value for each {each}") from None
    if vector.shape not in ((), (length,)):
        raise IsowordError(f"{name} must have one value for each {each} ({length}), not shape {vector.shape}")
    return np.broadcast_to(vector, length)


def _below_best(matrix: np.ndarray) -> np.ndarray:
    """Each score less its row's best, which float32 holds well however large the scores are."""
    best = matrix.max(axis=1)
    bad = np.flatnonzero(np.isnan(best) | np.isposinf(best))
    if bad.size:
        raise IsowordError(f"row {bad[0] + 1} of the scores holds {best[bad[0]]}; write -inf for no score")
    with np.errstate(over="ignore", invalid="ignore"):
        return (matrix - best[:, None]).astype(np.float32, copy=False)


def _scored_rows_by_content(matrix: np.ndarray, names: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The rows that have a finite score, in an order that their places in the matrix don't affect."""
    rows = np.flatnonzero(matrix.max(axis=1) > -np.inf)
    checksums = matrix.view(np.uint32).sum(axis=1, dtype=np.uint64)
    return rows[np.lexsort((scales[rows], names[rows], checksums[rows]))]


def _with_priors(loglik: np.ndarray, weights: np.ndarray, scales: np.ndarray) -> np.ndarray:
    if np.ptp(weights) == 0:
        return loglik  # and no copy of a large matrix
    with np.errstate(divide="ignore"):
        log_priors = np.log(weights / weights.max()).astype(np.float32)
    return loglik + log_priors / scales


def _first_equal_columns(matrix: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(columns,) the first column with the same scores and the same prior.

    Sorting whole columns would be slow, so checksums propose the twins, and only those are compared.
    """
    _, firsts, kinds = np.unique(_column_checksums(matrix, weights), return_index=True, return_inverse=True)
    proposed = firsts[kinds]
    first_equal = np.arange(len(weights))
    suspects = np.flatnonzero(proposed != first_equal)
    twins = suspects[(matrix[:, suspects] == matrix[:, proposed[suspects]]).all(axis=0)]
    first_equal[twins] = proposed[twins]
    return first_equal


def _column_checksums(matrix: np.ndarray, weights: np.ndarray) -> np.ndarray:
    # Each row has an odd multiplier of its own, so the same values in other rows give another sum.
    multipliers = np.arange(1, 2 * len(matrix), 2, dtype=np.uint32)[:, None] ** 3
    checksums = weights.view(np.uint64).copy()
    for block in blocks(*matrix.shape):
        bits = matrix[block].view(np.uint32)
        mixed = bits ^ (bits >> 16)  # round numbers differ in their high bits alone
        checksums += (mixed * multipliers[block]).sum(axis=0, dtype=np.uint64)
    return checksums
