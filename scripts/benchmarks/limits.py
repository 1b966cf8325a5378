"""How near the inner loops come to what the processor can do."""

from functools import partial

import numpy as np
from numba import njit

from benchmarks.measure import seconds, show
from isoword.features.products import aligned_copy, product
from isoword.model.chains import Chains
from isoword.model.densities import PANEL, evaluate
from isoword.model.forward import Wiring, advance, wiring
from isoword.model.pool import Packed, Pool
from isoword.simd import LANES, aligned, load, store

CALLS = 2000
CELL_OPERATIONS = (
    21  # of vector arithmetic in one cell: `in_common_unit`, 2 multiply-adds, `mitchell_product`
)
ROUNDS = 10_000_000
SUMS = 12  # enough independent ones to keep two multipliers busy, and few enough for 16 registers
LAYER = (256, 192, 192)  # a batch's rows, and the inputs and outputs of one of the network's layers


@njit
def _multiply_and_add(numbers: np.ndarray) -> None:
    """Nothing but multiply-adds in registers, which no other loop can beat."""
    x = load(numbers, SUMS * LANES)
    a, b, c = load(numbers, 0), load(numbers, LANES), load(numbers, 2 * LANES)
    d, e, f = load(numbers, 3 * LANES), load(numbers, 4 * LANES), load(numbers, 5 * LANES)
    g, h, i = load(numbers, 6 * LANES), load(numbers, 7 * LANES), load(numbers, 8 * LANES)
    j, k, m = load(numbers, 9 * LANES), load(numbers, 10 * LANES), load(numbers, 11 * LANES)
    for _ in range(ROUNDS):
        a, b, c, d, e, f = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x, f * x + x
        g, h, i, j, k, m = g * x + x, h * x + x, i * x + x, j * x + x, k * x + x, m * x + x
    store(numbers, 0, a + b + c + d + e + f + g + h + i + j + k + m)


@njit
def _evaluate_often(pool: Packed, states: np.ndarray, gaussians: np.ndarray, dimensions: int) -> None:
    panel, shares = aligned(dimensions * PANEL), aligned((len(gaussians) + 3) * PANEL)
    density = aligned((len(states) + 1) * PANEL)
    for _ in range(CALLS):
        evaluate(pool, states, gaussians, panel, shares, density)


@njit
def _advance_often(wires: Wiring, alone: bool) -> None:
    vectors = len(wires.parent) // (LANES if alone else 1)
    alpha, density = aligned(vectors * LANES), aligned((len(wires.states) + 1) * PANEL)
    for _ in range(CALLS):
        advance(wires, alone, vectors, density, alpha)


def show_limits(pool: Pool, chains: Chains, repeats: int) -> None:
    numbers = np.full((SUMS + 1) * LANES, 0.5, np.float32)
    fastest_s = min(seconds(lambda: _multiply_and_add(numbers), 1) for _ in range(5 * repeats))
    peak = 2 * SUMS * LANES * ROUNDS / fastest_s
    show(f"The limit: multiply-adds, {LANES} lanes", f"{peak / 1e9:.0f} GFLOP/s")

    rows, inputs, outputs = LAYER
    left, right = aligned_copy(np.ones((rows, inputs))), aligned_copy(np.ones((inputs, outputs)))

    def multiply_often() -> None:
        for _ in range(CALLS):
            product(left, right)

    rate = 2 * rows * inputs * outputs * CALLS / seconds(multiply_often, repeats)
    show("The network's matrix product", f"{rate / 1e9:.0f} GFLOP/s: {rate / peak:.0%} of that")

    states, gaussians, dimensions = np.arange(pool.states), np.arange(len(pool.state)), pool.means.shape[1]
    taken = seconds(lambda: _evaluate_often(pool.packed, states, gaussians, dimensions), repeats)
    rate = 4 * pool.means.size * PANEL * CALLS / taken
    show("Gaussians, with the mixture sums", f"{rate / 1e9:.0f} GFLOP/s: {rate / peak:.0%} of that")

    wires = wiring(pool, chains.trie)
    for name, utterances in {"Forward loop": LANES, "  for a lone utterance": 1}.items():
        taken = seconds(partial(_advance_often, wires, utterances == 1), repeats)
        cell_s = taken / CALLS / len(wires.parent) / utterances
        slots = cell_s * peak / 2
        show(name, f"{1e9 * cell_s:.2f} ns a cell: {CELL_OPERATIONS} operations in {slots:.0f} multiply-adds")
