"""How near the two inner loops come to what the processor can do."""

from functools import partial

import numpy as np
from numba import njit
from threadpoolctl import threadpool_info

from benchmarks.measure import seconds, show
from isoword.model.chains import Chains
from isoword.model.densities import PANEL, evaluate
from isoword.model.forward import TILE, Wiring, advance, wiring
from isoword.model.pool import Packed, Pool
from isoword.simd import LANES, aligned

CALLS = 2000
CELL_OPERATIONS = 45  # of vector arithmetic in one cell: 3 additions and log_add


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
    rests = aligned(TILE * LANES)
    for _ in range(CALLS):
        advance(wires, alone, vectors, density, alpha, rests)


def show_limits(pool: Pool, chains: Chains, repeats: int) -> None:
    square = np.ones((2048, 2048), np.float32)
    peak = 2 * 2048**3 / seconds(lambda: square @ square, repeats)
    blas = next(info.get("architecture") for info in threadpool_info() if info["user_api"] == "blas")
    show(f"float32 matrix product ({blas})", f"{peak / 1e9:.0f} GFLOP/s")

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
