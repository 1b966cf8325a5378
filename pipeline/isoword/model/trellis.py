"""The forward and backward passes over one word and one utterance. Lanes are the word's positions.

The forward pass notes how likely each cell is to have been reached by staying, stepping or skipping. The
backward pass then only hands each cell's occupancy back along those ways, with no logarithms at all.
Rows are padded to whole vectors, which is their `width`.
"""

from typing import NamedTuple

import numpy as np

from isoword.model.chains import Positions
from isoword.model.pool import NEXT, SKIP, STAY, Packed
from isoword.simd import (
    LANES,
    NEVER,
    from_mitchell,
    in_common_unit,
    inline,
    load,
    make_mitchell,
    matrix,
    maximum,
    mitchell_product,
    one_after,
    one_before,
    room_for,
    splat,
    store,
    two_after,
    two_before,
    where_above,
)

FORGOTTEN = 1e-9  # of each occupancy, so that small ones become 0 and not slow, denormal numbers


class Occupancy(NamedTuple):
    table: np.ndarray  # (frames, width) the posterior of each position on each frame
    moves: np.ndarray  # (3, width) how often each position is expected to be reached by STAY, NEXT and SKIP
    begin: np.ndarray  # (width,) the first frame on which a position's posterior isn't negligible
    end: np.ndarray  # (width,) one past the last; both are 0 where there is none


@inline
def forward(
    pool: Packed, chains: Positions, origin: int, size: int, densities: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The pass over `size` positions from `origin`. densities: (frames, width) Mitchell logarithms.

    Returns the log-likelihood, or NEVER; the arrivals, (frames, 3 * width), which are the chances that a
    cell was reached by STAY, NEXT and SKIP; and the endings, (width,), which are the last frame's posteriors.
    """
    length, width = densities.shape
    odds, barriers = _ways_in(pool, chains, origin, size, width)
    alpha, arrivals = room_for(width), matrix(length, 3 * width)  # alpha holds Mitchell logarithms
    for n in range(width):
        alpha[n] = chains.start[origin + n] if n < size else NEVER
    make_mitchell(alpha, width)
    for n in range(0, width, LANES):
        unit, started, _, _ = in_common_unit(load(alpha, n), splat(NEVER), splat(NEVER))
        store(alpha, n, mitchell_product(unit, started, load(densities, n)))

    for t in range(1, length):
        previous = splat(NEVER)
        for n in range(0, width, LANES):
            own, step, skip = load(alpha, n), NEXT * width + n, SKIP * width + n
            one_back = one_before(previous, own) + load(barriers, step)
            two_back = two_before(previous, own) + load(barriers, skip)
            unit, stayed, stepped, skipped = in_common_unit(own, one_back, two_back)
            stepped, skipped = stepped * load(odds, step), skipped * load(odds, skip)
            arrived = stayed + stepped + skipped
            store(alpha, n, mitchell_product(unit, arrived, load(densities, t * width + n)))
            row, inverse = t * 3 * width, 1.0 / arrived
            store(arrivals, row + n, stayed * inverse)
            store(arrivals, row + step, stepped * inverse)
            store(arrivals, row + skip, skipped * inverse)
            previous = own
    total, endings = _endings(pool, chains, origin, size, alpha[:width])
    return total, arrivals, endings


@inline
def _ways_in(
    pool: Packed, chains: Positions, origin: int, size: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """(3, width) each: the odds of each move into a position, and NEVER where it would leave its chain."""
    odds, barriers = matrix(3, width), matrix(3, width)
    for n in range(width):
        depth = chains.depth[origin + n] if n < size else 0
        odds[NEXT, n] = pool.next[chains.state[origin + n - 1]] if depth >= 1 else 0
        odds[SKIP, n] = pool.skip[chains.state[origin + n - 2]] if depth >= 2 else 0
        barriers[NEXT, n] = 0 if depth >= 1 else NEVER
        barriers[SKIP, n] = 0 if depth >= 2 else NEVER
    return odds, barriers


@inline
def _endings(
    pool: Packed, chains: Positions, origin: int, size: int, alpha: np.ndarray
) -> tuple[float, np.ndarray]:
    """The log-likelihood, and the share of it that ends in each position. alpha: of the last frame."""
    logs, best = np.empty(len(alpha)), np.float64(NEVER)
    for n in range(len(alpha)):
        logs[n] = NEVER
        if n < size and chains.final[origin + n]:
            logs[n] = from_mitchell(alpha[n]) - pool.stay[chains.state[origin + n]]
            best = max(best, logs[n])
    endings, total = room_for(len(alpha)), 0.0
    for n in range(len(alpha)):
        endings[n] = np.exp2(logs[n] - best) if logs[n] > best - 60 else 0
        total += endings[n]
    for n in range(len(alpha)):
        endings[n] /= total
    return best + np.log2(total), endings


@inline
def backward(arrivals: np.ndarray, endings: np.ndarray, negligible: float) -> Occupancy:
    """From what `forward` gives."""
    length, width = len(arrivals), arrivals.shape[1] // 3
    table, moves, span = matrix(length, width), matrix(3, width), matrix(2, width)
    for n in range(0, width, LANES):
        store(table, (length - 1) * width + n, load(endings, n))
        for move in (STAY, NEXT, SKIP):
            store(moves, move * width + n, splat(0.0))
        store(span, n, splat(0.0))
        store(span, width + n, splat(0.0))

    for t in range(length - 1, -1, -1):
        next_steps = next_skips = splat(0.0)
        for n in range(width - LANES, -1, -LANES):
            here, row = load(table, t * width + n), t * 3 * width
            store(span, n, where_above(here, negligible, t, load(span, n)))
            store(span, width + n, maximum(where_above(here, negligible, t + 1, 0), load(span, width + n)))
            if t == 0:
                continue
            stays = here * load(arrivals, row + STAY * width + n)
            steps = here * load(arrivals, row + NEXT * width + n)
            skips = here * load(arrivals, row + SKIP * width + n)
            before = stays - FORGOTTEN + one_after(steps, next_steps) + two_after(skips, next_skips)
            store(table, (t - 1) * width + n, maximum(before, 0.0))
            store(moves, STAY * width + n, load(moves, STAY * width + n) + stays)
            store(moves, NEXT * width + n, load(moves, NEXT * width + n) + steps)
            store(moves, SKIP * width + n, load(moves, SKIP * width + n) + skips)
            next_steps, next_skips = steps, skips
    frames = np.empty((2, width), np.intp)
    for n in range(width):
        frames[0, n], frames[1, n] = span[0, n], span[1, n]
    return Occupancy(table, moves, frames[0], frames[1])
