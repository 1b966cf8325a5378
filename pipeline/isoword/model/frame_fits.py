"""How well each frame fits the word that it is aligned with, and how well it could fit any state."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.densities import PANEL, evaluate
from isoword.model.pool import Centres, Packed, Pool
from isoword.model.posteriors import Labels, Posteriors, over_posteriors
from isoword.model.tying import SILENCE
from isoword.parallel import each
from isoword.simd import LANES, aligned, broadcast, exp2, kernel, load, log2, splat, store

LEAST_LENGTH = 1e-6  # a point in the very middle has no direction


class FrameFits(NamedTuple):
    """One value for each frame. Densities are logarithms to base 2."""

    position: np.ndarray  # the likeliest in its word's chain; -1 where the word can't produce the utterance
    state: np.ndarray  # of that position
    own: np.ndarray  # the density of that state
    silence: np.ndarray  # the density of the silence state
    total: np.ndarray  # the sum of all states' densities
    cosine: np.ndarray  # of the angle between the frame and its state, from the middle of all states
    distance: np.ndarray  # the mean square of the frame's deviations from its state's centre


def frame_fits(pool: Pool, chains: Chains, speech: Speech, words: np.ndarray) -> FrameFits:
    """Align each utterance with one of `words`, and evaluate the whole pool on it."""
    position = np.full(len(speech.frames), -1)

    def mark(found: Posteriors) -> None:
        rising = np.argsort(found.weight, kind="stable")
        position[found.frame[rising]] = found.position[rising]

    list(over_posteriors(mark, pool, chains, speech, Labels.of(words)))
    state = np.where(position < 0, SILENCE, chains.state[position])
    cosine, distance = np.empty((2, len(state)), np.float32)

    def compare(rows: slice) -> None:
        cosine[rows], distance[rows] = _cosine_and_distance(pool.centres, speech.frames[rows], state[rows])

    _in_blocks(speech, compare)
    own, silence, total = _evaluated(pool, speech, state).T
    return FrameFits(position, state, own, silence, total, cosine, distance)


def total_density(pool: Pool, speech: Speech) -> np.ndarray:
    """(frames,) the logarithm, to base 2, of the sum of all states' densities."""
    return _evaluated(pool, speech, np.full(len(speech.frames), SILENCE))[:, 2]


def _evaluated(pool: Pool, speech: Speech, state: np.ndarray) -> np.ndarray:
    densities = np.empty((len(state), 3), np.float32)
    _in_blocks(
        speech, lambda rows: _densities(pool.packed, speech.frames[rows], state[rows], densities[rows])
    )
    return densities


def _in_blocks(speech: Speech, fill: Callable[[slice], None]) -> None:
    """Call `fill` with the rows of each block's frames."""
    blocks = speech.blocks(np.arange(len(speech)))
    list(each(fill, (slice(speech.bounds[block.start], speech.bounds[block.stop]) for block in blocks)))


def _cosine_and_distance(
    centres: Centres, frames: np.ndarray, state: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    points, own_length = (frames - centres.middle) / centres.deviation, centres.lengths[state]
    product, square = np.vecdot(points, centres.points[state]), np.vecdot(points, points)
    cosine = product / np.maximum(np.sqrt(square) * own_length, LEAST_LENGTH)
    return cosine, np.maximum(square - 2 * product + own_length**2, 0) / points.shape[1]


@kernel
def _densities(pool: Packed, frames: np.ndarray, state: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, (frames, 3), with the densities of each frame's own state, of silence and of all states."""
    dims, count = frames.shape[1], len(pool.stay)
    states, gaussians = np.arange(count), np.arange(pool.first[-1])
    panel, shares = aligned(dims * PANEL), aligned((len(gaussians) + 3) * PANEL)
    density, total = aligned((count + 1) * PANEL), aligned(PANEL)
    for first in range(0, len(frames), PANEL):
        filled = min(PANEL, len(frames) - first)
        for k in range(filled):
            for d in range(dims):
                panel[d * PANEL + k] = frames[first + k, d]
        evaluate(pool, states, gaussians, panel, shares, density)

        # A packed density includes the probability of staying in its state, which is taken out again.
        for half in range(0, PANEL, LANES):
            summed = splat(0.0)
            for s in range(count):
                summed += exp2(load(density, s * PANEL + half) - broadcast(pool.stay, s))
            store(total, half, log2(summed))
        for k in range(filled):
            own, largest = state[first + k], density[count * PANEL + k]
            out[first + k, 0] = largest + density[own * PANEL + k] - pool.stay[own]
            out[first + k, 1] = largest + density[SILENCE * PANEL + k] - pool.stay[SILENCE]
            out[first + k, 2] = largest + total[k]
