"""The matrix product of the network's layers.

BLAS would do, but its sums depend on how it blocks the rows. Here a row's result depends on that row alone.
"""

import numpy as np

from isoword.simd import (
    LANES,
    NEVER,
    Vector,
    broadcast,
    inline,
    kernel,
    load,
    matrix,
    maximum,
    store,
    transpose,
)

WIDTH_STEP = 48  # a product's width is a multiple of this: 3 vectors of 16 lanes, or twice 3 of 8
MOST_TERMS = 192  # of each sum at one go, so that their part of `right` stays in the nearest cache


def aligned_copy(values: np.ndarray) -> np.ndarray:
    """Of a matrix, as float32 that starts on a cache line."""
    copy = matrix(*values.shape)
    copy[:] = values
    return copy


@kernel
def transposed_copy(values: np.ndarray) -> np.ndarray:
    """Of a matrix whose sides are whole vectors."""
    rows, columns = values.shape
    copy, starts = matrix(columns, rows), np.empty(LANES, np.intp)
    for lane in range(LANES):
        starts[lane] = lane * columns
    for i in range(0, rows, LANES):
        for j in range(0, columns, LANES):
            transpose(values, starts, i * columns + j, copy, j * rows + i, rows)
    return copy


def product(
    left: np.ndarray,
    right: np.ndarray,
    *,
    bias: np.ndarray | None = None,
    rectify: bool = False,
    transposed: bool = False,
) -> np.ndarray:
    """`left @ right + bias`, or with `left.T` if `transposed`; and then at least 0 if `rectify`."""
    inner, width = right.shape
    rows = left.shape[1] if transposed else len(left)
    assert width % WIDTH_STEP == 0 and left.size == rows * inner
    row_step, inner_step = (1, rows) if transposed else (inner, 1)
    bias = np.zeros(width, np.float32) if bias is None else bias
    return _product(left, row_step, inner_step, right, bias, 0.0 if rectify else float(NEVER))


@kernel
def _product(
    left: np.ndarray, row_step: int, inner_step: int, right: np.ndarray, bias: np.ndarray, floor: float
) -> np.ndarray:
    inner, width = right.shape
    out = matrix(left.size // inner, width)
    last, goes = len(out) - 1, (inner + MOST_TERMS - 1) // MOST_TERMS
    for j in range(0, width, 3 * LANES):
        for go in range(goes):  # the first starts from the bias, and the others from the sums so far
            start, start_step = (bias, 0) if go == 0 else (out.reshape(-1), width)
            least = floor if go == goes - 1 else NEVER
            terms = range(go * inner // goes, (go + 1) * inner // goes)
            for i in range(0, last + 1, 4):  # 4 rows by 3 vectors, all in registers; the last row may repeat
                p, q, r, s = i, min(i + 1, last), min(i + 2, last), min(i + 3, last)
                p0, p1, p2 = _three(start, p * start_step + j)
                q0, q1, q2 = _three(start, q * start_step + j)
                r0, r1, r2 = _three(start, r * start_step + j)
                s0, s1, s2 = _three(start, s * start_step + j)
                for k in terms:
                    x0, x1, x2 = _three(right, k * width + j)
                    a = broadcast(left, p * row_step + k * inner_step)
                    p0, p1, p2 = p0 + a * x0, p1 + a * x1, p2 + a * x2
                    a = broadcast(left, q * row_step + k * inner_step)
                    q0, q1, q2 = q0 + a * x0, q1 + a * x1, q2 + a * x2
                    a = broadcast(left, r * row_step + k * inner_step)
                    r0, r1, r2 = r0 + a * x0, r1 + a * x1, r2 + a * x2
                    a = broadcast(left, s * row_step + k * inner_step)
                    s0, s1, s2 = s0 + a * x0, s1 + a * x1, s2 + a * x2
                for row, sums in ((p, (p0, p1, p2)), (q, (q0, q1, q2)), (r, (r0, r1, r2)), (s, (s0, s1, s2))):
                    for n in range(3):
                        store(out, row * width + j + n * LANES, maximum(sums[n], least))
    return out


@inline
def _three(array: np.ndarray, at: int) -> tuple[Vector, Vector, Vector]:
    return load(array, at), load(array, at + LANES), load(array, at + 2 * LANES)
