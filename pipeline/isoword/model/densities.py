"""The compiled Gaussian mixtures."""

import numpy as np

from isoword.model.pool import Packed
from isoword.simd import (
    LANES,
    NEVER,
    Vector,
    broadcast,
    exp2,
    inline,
    kernel,
    load,
    log2,
    maximum,
    splat,
    store,
)

PANEL = 2 * LANES  # frames evaluated together


@inline
def _less_squares(sum0: Vector, sum1: Vector, x0: Vector, x1: Vector, table: np.ndarray, at: int) -> tuple:
    a, b = broadcast(table, at), broadcast(table, at + 1)
    z0, z1 = a * x0 + b, a * x1 + b
    return sum0 - z0 * z0, sum1 - z1 * z1


@kernel
def evaluate(
    pool: Packed,
    states: np.ndarray,
    gaussians: np.ndarray,
    panel: np.ndarray,
    shares: np.ndarray,
    density: np.ndarray,
) -> None:
    """Evaluate some states on one panel of frames.

    states, gaussians: the states, and all their Gaussians in the same order.
    panel: (dimensions, PANEL), flat.
    shares: receives (gaussians, PANEL), each Gaussian's share of its state. It needs 3 spare rows.
    density: receives (states + 1, PANEL): each log density less the frame's largest, and last that largest.
    """
    table = pool.coefficients
    width, last = table.shape[1], len(gaussians) - 1
    for i in range(0, last + 1, 4):  # 4 Gaussians by 2 vectors of frames, all in registers
        p, q = gaussians[i] * width, gaussians[min(i + 1, last)] * width
        r, s = gaussians[min(i + 2, last)] * width, gaussians[min(i + 3, last)] * width
        p0 = p1 = broadcast(table, p + width - 1)
        q0 = q1 = broadcast(table, q + width - 1)
        r0 = r1 = broadcast(table, r + width - 1)
        s0 = s1 = broadcast(table, s + width - 1)
        for j in range(0, width - 1, 2):
            x0, x1 = load(panel, j * LANES), load(panel, j * LANES + LANES)
            p0, p1 = _less_squares(p0, p1, x0, x1, table, p + j)
            q0, q1 = _less_squares(q0, q1, x0, x1, table, q + j)
            r0, r1 = _less_squares(r0, r1, x0, x1, table, r + j)
            s0, s1 = _less_squares(s0, s1, x0, x1, table, s + j)
        for k, value in enumerate((p0, p1, q0, q1, r0, r1, s0, s1)):
            store(shares, i * PANEL + k * LANES, value)

    for half in range(0, PANEL, LANES):
        largest, end = splat(NEVER), half
        for i, state in enumerate(states):
            begin, end = end, end + (pool.first[state + 1] - pool.first[state]) * PANEL
            top, total = splat(NEVER), splat(0.0)
            for at in range(begin, end, PANEL):
                top = maximum(top, load(shares, at))
            for at in range(begin, end, PANEL):
                share = exp2(load(shares, at) - top)
                store(shares, at, share)
                total += share
            inverse = 1.0 / total
            for at in range(begin, end, PANEL):
                store(shares, at, load(shares, at) * inverse)
            top += log2(total)
            store(density, i * PANEL + half, top)
            largest = maximum(largest, top)
        for at in range(half, len(states) * PANEL, PANEL):
            store(density, at, load(density, at) - largest)
        store(density, len(states) * PANEL + half, largest)
