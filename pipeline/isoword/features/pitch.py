"""Pitch and voicing for each frame, for tone languages.

It follows the outline of Kaldi's tracker (Ghahremani and others, 2014): a normalised cross-correlation on
low-passed audio, and then the best smooth path through the lags. No frame is declared unvoiced. Instead its
pitch is drawn to the utterance's mean as far as its voicing is weak.
"""

from functools import cache

import numpy as np
from msgspec import Struct

from isoword.simd import LANES, NEVER, aligned, broadcast, kernel, load, maximum, splat, store

PITCH_COLUMNS = 2  # the pitch, then the voicing
# The tracker's grid is part of the model format.
WORKING_RATE = 4000  # or the nearest that divides the audio's rate
SHORTEST_LAG, LAGS = 8, 64  # in samples at that rate: from 500 Hz down to 56 Hz
WINDOW = 120  # samples that are compared, 30 ms
LARGEST_STEP = 8  # lags, from one frame to the next
_AROUND = np.array([[-1], [0], [1]])


class PitchOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """Part of the model file. `PITCH` has the values for new models, and what each means."""

    ballast: float
    lag_penalty: float
    step_penalty: float
    sure_voicing: float
    largest_change: float


PITCH = PitchOptions(
    ballast=0.002,  # of the peak's power; much quieter frames get no voicing
    lag_penalty=0.003,  # for each sample, so that a period beats its own multiples
    step_penalty=15.0,  # on the square of a change in log pitch
    sure_voicing=0.67,  # a correlation from which a frame's pitch counts in full
    largest_change=0.5,  # of log pitch from its mean; more is an error of an octave
)


def pitch_features(samples: np.ndarray, rate: int, times: np.ndarray, options: PitchOptions) -> np.ndarray:
    """(times, 2) the log pitch about the utterance's own mean, and the voicing from 0 to 1."""
    hertz, voicing = track_pitch(samples, rate, times, options)
    log_pitch, weights = np.log(hertz), voicing**4 + 1e-6
    change = np.clip(
        log_pitch - weights @ log_pitch / weights.sum(), -options.largest_change, options.largest_change
    )
    trust = np.minimum(voicing / options.sure_voicing, 1) ** 2
    return np.column_stack([trust * change, voicing]).astype(np.float32)


def track_pitch(
    samples: np.ndarray, rate: int, times: np.ndarray, options: PitchOptions
) -> tuple[np.ndarray, np.ndarray]:
    """The pitch in Hz and the correlation at that period, at each of `times`."""
    step = max(round(rate / WORKING_RATE), 1)
    margin = WINDOW + SHORTEST_LAG + LAGS  # of zeros, so that every window lies inside
    low = _low_passed(samples - samples.mean(), _low_pass(step), step, margin)
    starts = np.round(times * rate / step).astype(np.int64) + margin - (WINDOW + LAGS // 2) // 2
    ballast = (options.ballast * WINDOW * float(np.square(low).max())) ** 2 + 1e-20
    products, energies = _correlate(low, starts)
    correlations = products / np.sqrt(energies + np.float32(ballast))
    path = _best_lags(correlations, *_penalties(options.lag_penalty, options.step_penalty))
    shorter, peak, longer = correlations[np.arange(len(path)), np.clip(path + _AROUND, 0, LAGS - 1)]
    bend = np.minimum(shorter - 2 * peak + longer, -1e-4)
    fraction = np.clip((shorter - longer) / (2 * bend), -0.5, 0.5)  # to the top of a parabola through them
    return rate / step / (SHORTEST_LAG + path + fraction), np.maximum(peak, 0)


@cache
def _low_pass(step: int) -> np.ndarray:
    """It falls to nothing at 1.3 kHz, and keeps the first harmonics."""
    window = np.hanning(6 * step + 1)
    return (window / window.sum()).astype(np.float32)


@cache
def _penalties(lag_penalty: float, step_penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """(lags,) the weight of each correlation, and (steps, lags) the cost of coming from a nearby lag."""
    lags = SHORTEST_LAG + np.arange(LAGS)
    earlier = np.maximum(lags + np.arange(-LARGEST_STEP, LARGEST_STEP + 1)[:, None], 1)
    costs = step_penalty * np.log(earlier / lags) ** 2
    return (1 - lag_penalty * lags).astype(np.float32), costs.astype(np.float32)


@kernel
def _low_passed(samples: np.ndarray, taps: np.ndarray, step: int, margin: int) -> np.ndarray:
    """Every `step`th filtered sample, between margins of zeros."""
    half, count = len(taps) // 2, len(samples) // step
    padded, low = np.zeros(len(samples) + len(taps), np.float32), np.zeros(count + 2 * margin, np.float32)
    for n in range(len(samples)):
        padded[half + n] = samples[n]
    out = low[margin:]
    for k, tap in enumerate(taps):
        source = padded[k:]
        for n in range(count):
            out[n] += tap * source[np.uintp(n * step)]
    return low


@kernel
def _correlate(low: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(frames, lags) each window's product with a later one, and the product of their energies."""
    products, energies = np.empty((len(starts), LAGS), np.float32), np.empty((len(starts), LAGS), np.float32)
    for t, start in enumerate(starts):
        for lag in range(0, LAGS, LANES):
            product = own_energy = later_energy = splat(0.0)
            for n in range(start, start + WINDOW):
                own, later = broadcast(low, n), load(low, n + SHORTEST_LAG + lag)
                product += own * later
                own_energy += own * own
                later_energy += later * later
            store(products, t * LAGS + lag, product)
            store(energies, t * LAGS + lag, own_energy * later_energy)
    return products, energies


@kernel
def _best_lags(correlations: np.ndarray, weights: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Viterbi. (frames,) the column of each frame on the best path."""
    frames, width = len(correlations), LAGS + 2 * LARGEST_STEP
    scores = aligned((frames + 1) * width)  # row t + 1 is frame t; no path leaves the grid
    for at in range(len(scores)):
        scores[at] = 0 if LARGEST_STEP <= at < LARGEST_STEP + LAGS else NEVER
    for t in range(frames):
        for lag in range(0, LAGS, LANES):
            best = splat(NEVER)
            for step in range(len(costs)):
                best = maximum(best, load(scores, t * width + lag + step) - load(costs, step * LAGS + lag))
            gain = load(correlations, t * LAGS + lag) * load(weights, lag)
            store(scores, (t + 1) * width + LARGEST_STEP + lag, best + gain)

    path, last_row = np.zeros(frames, np.int64), scores[frames * width + LARGEST_STEP :]
    for n in range(LAGS):
        if last_row[n] > last_row[path[-1]]:
            path[-1] = n
    for t in range(frames - 1, 0, -1):
        here, chosen = path[t], 0
        before = scores[t * width + here :]
        for step in range(len(costs)):
            if before[step] - costs[step, here] > before[chosen] - costs[chosen, here]:
                chosen = step
        path[t - 1] = here + chosen - LARGEST_STEP
    return path
