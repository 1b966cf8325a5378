"""The compiled steps between the matrix products of backpropagation and descent.

Errors are the loss's derivatives, with a row for each window. All widths are whole vectors.
"""

import numpy as np

from isoword.model.pool import BITS
from isoword.simd import (
    LANES,
    NEVER,
    Vector,
    aligned,
    exp2,
    inline,
    kernel,
    load,
    maximum,
    room_for,
    splat,
    store,
    where_above,
)

LEAST_LOGIT = -30  # under the best; it keeps float32 away from its slow, denormal numbers


@kernel
def softmax_errors(logits: np.ndarray, states: np.ndarray) -> float:
    """Turn logits into the errors of the loss -Σ log softmax(row)[state], and return that loss."""
    width, lanes, loss = logits.shape[1], room_for(LANES), 0.0
    for row, state in enumerate(states):
        places = range(row * width, (row + 1) * width, LANES)
        tops = splat(NEVER)
        for at in places:
            tops = maximum(tops, load(logits, at))
        store(lanes, 0, tops)
        top = NEVER
        for lane in range(LANES):
            top = max(top, lanes[lane])

        totals = splat(0.0)
        for at in places:
            odds = exp2(maximum(load(logits, at) - top, LEAST_LOGIT) * BITS)
            store(logits, at, odds)
            totals += odds
        total = _sum_of_lanes(totals, lanes)
        for at in places:
            store(logits, at, load(logits, at) * (1 / total))
        loss -= np.log(logits[row, state])
        logits[row, state] -= 1
    return loss


@kernel
def pass_rectifier(errors: np.ndarray, outputs: np.ndarray) -> None:
    """Clear the errors of the units that were off."""
    for at in range(0, errors.size, LANES):
        store(errors, at, where_above(load(outputs, at), 0.0, load(errors, at), 0.0))


@kernel
def column_sums(errors: np.ndarray) -> np.ndarray:
    rows, width = errors.shape
    sums = aligned(width)
    for row in range(rows):
        for at in range(0, width, LANES):
            store(sums, at, load(sums, at) + load(errors, row * width + at))
    return sums[:width]


@kernel
def decay_and_add(velocity: np.ndarray, momentum: float, gradient: np.ndarray) -> None:
    for at in range(0, len(velocity), LANES):
        store(velocity, at, load(velocity, at) * momentum + load(gradient, at))


@kernel
def move_against(values: np.ndarray, direction: np.ndarray, size: float) -> None:
    """Change `values` by `size`, as a root mean square."""
    squares = splat(0.0)
    for at in range(0, len(values), LANES):
        squares += load(direction, at) * load(direction, at)
    scale = size / np.sqrt(_sum_of_lanes(squares, room_for(LANES)) / len(values) + 1e-20)
    for at in range(0, len(values), LANES):
        store(values, at, load(values, at) - load(direction, at) * scale)


@inline
def _sum_of_lanes(vector: Vector, room: np.ndarray) -> float:
    store(room, 0, vector)
    total = 0.0
    for lane in range(LANES):
        total += room[lane]
    return total
