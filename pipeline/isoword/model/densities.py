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

    largest0 = largest1 = splat(NEVER)
    end = 0
    for i, state in enumerate(states):
        begin, end = end, end + (pool.first[state + 1] - pool.first[state]) * PANEL
        own0, own1 = _mix(shares, begin, end)
        store(density, i * PANEL, own0)
        store(density, i * PANEL + LANES, own1)
        largest0, largest1 = maximum(largest0, own0), maximum(largest1, own1)
    for at in range(0, len(states) * PANEL, PANEL):
        store(density, at, load(density, at) - largest0)
        store(density, at + LANES, load(density, at + LANES) - largest1)
    store(density, len(states) * PANEL, largest0)
    store(density, len(states) * PANEL + LANES, largest1)


@inline
def _mix(shares: np.ndarray, begin: int, end: int) -> tuple[Vector, Vector]:
    """One state's log density. Its Gaussians' log densities, from `begin` to `end`, become their shares."""
    top0, top1 = load(shares, begin), load(shares, begin + LANES)
    if end - begin == PANEL:
        store(shares, begin, splat(1.0))
        store(shares, begin + LANES, splat(1.0))
        return top0, top1
    for at in range(begin + PANEL, end, PANEL):
        top0, top1 = maximum(top0, load(shares, at)), maximum(top1, load(shares, at + LANES))
    total0 = total1 = splat(0.0)
    for at in range(begin, end, PANEL):
        share0, share1 = exp2(load(shares, at) - top0), exp2(load(shares, at + LANES) - top1)
        store(shares, at, share0)
        store(shares, at + LANES, share1)
        total0, total1 = total0 + share0, total1 + share1
    inverse0, inverse1 = 1.0 / total0, 1.0 / total1
    for at in range(begin, end, PANEL):
        store(shares, at, load(shares, at) * inverse0)
        store(shares, at + LANES, load(shares, at + LANES) * inverse1)
    return top0 + log2(total0), top1 + log2(total1)
