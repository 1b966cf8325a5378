"""The matrix product of the network's layers.

BLAS would do, but its sums depend on how it blocks the rows. Here a row's result depends on that row alone.
"""

import numpy as np

from isoword.simd import LANES, NEVER, broadcast, kernel, load, maximum, store

WIDTH_STEP = 48  # a product's width is a multiple of this: 3 vectors of 16 lanes, or twice 3 of 8


def aligned_matrix(rows: int, columns: int) -> np.ndarray:
    """Room for float32 values, which starts on a cache line."""
    room = np.empty(rows * columns + 16, np.float32)
    first = -room.ctypes.data // 4 % 16
    return room[first : first + rows * columns].reshape(rows, columns)


def aligned_copy(matrix: np.ndarray) -> np.ndarray:
    copy = aligned_matrix(*matrix.shape)
    copy[:] = matrix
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
    out = aligned_matrix(rows, width)
    row_step, inner_step = (1, rows) if transposed else (inner, 1)
    bias = np.zeros(width, np.float32) if bias is None else bias
    _product(left, row_step, inner_step, right, bias, 0.0 if rectify else float(NEVER), out)
    return out


@kernel
def _product(
    left: np.ndarray,
    row_step: int,
    inner_step: int,
    right: np.ndarray,
    bias: np.ndarray,
    floor: float,
    out: np.ndarray,
) -> None:
    inner, width = right.shape
    last = len(out) - 1
    for j in range(0, width, 3 * LANES):
        for i in range(0, last + 1, 4):  # 4 rows by 3 vectors, all in registers; the last row may repeat
            p, q, r, s = i, min(i + 1, last), min(i + 2, last), min(i + 3, last)
            p0 = q0 = r0 = s0 = load(bias, j)
            p1 = q1 = r1 = s1 = load(bias, j + LANES)
            p2 = q2 = r2 = s2 = load(bias, j + 2 * LANES)
            for k in range(inner):
                at = k * width + j
                x0, x1, x2 = load(right, at), load(right, at + LANES), load(right, at + 2 * LANES)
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
                    store(out, row * width + j + n * LANES, maximum(sums[n], floor))
