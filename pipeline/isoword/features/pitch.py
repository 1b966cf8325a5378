"""Pitch and voicing for each frame, for tone languages.

It follows the outline of Kaldi's tracker (Ghahremani and others, 2014): a normalised cross-correlation on
low-passed audio, and then the best smooth path through the lags. No frame is declared unvoiced. Instead its
pitch is drawn to the utterance's mean as far as its voicing is weak.
"""

from functools import cache

import numpy as np
from msgspec import Struct

from isoword.simd import LANES, NEVER, aligned, broadcast, kernel, load, matrix, maximum, splat, store

PITCH_COLUMNS = 2  # the pitch, then the voicing
# The tracker's grid is part of the model format.
WORKING_RATE = 4000  # or the nearest that divides the audio's rate
SHORTEST_LAG, LAGS = 8, 64  # in samples at that rate: from 500 Hz down to 56 Hz
WINDOW = 120  # samples that are compared, 30 ms
LARGEST_STEP = 8  # lags, from one frame to the next
MARGIN = WINDOW + SHORTEST_LAG + LAGS  # of zeros around the audio, so that every window lies inside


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
    return _columns(hertz, voicing, options.sure_voicing, options.largest_change)


def track_pitch(
    samples: np.ndarray, rate: int, times: np.ndarray, options: PitchOptions
) -> tuple[np.ndarray, np.ndarray]:
    """The pitch in Hz and the correlation at that period, at each of `times`."""
    step = max(round(rate / WORKING_RATE), 1)
    low = _low_passed(samples, float(samples.sum()) / len(samples), _low_pass(step), step)
    correlations = _correlate(low, times * rate / step, options.ballast)
    path = _best_lags(correlations, *_penalties(options.lag_penalty, options.step_penalty))
    periods, voicing = _peaks(correlations, path)
    return rate / step / periods, voicing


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
def _low_passed(samples: np.ndarray, mean: float, taps: np.ndarray, step: int) -> np.ndarray:
    """Every `step`th filtered sample, less the mean, between margins of zeros."""
    count, reach = len(samples) // step, len(taps) // 2 // step
    width = count + 2 * reach + 1
    phases = aligned(step * width)  # row p holds samples p, p + step, ..., so that a tap reads whole vectors
    for p in range(step):
        source, row = samples[p::step], phases[p * width + reach :]
        for n in range(len(source)):
            row[n] = source[n] - np.float32(mean)
    low = aligned(count + 2 * MARGIN)
    for k in range(len(taps)):
        first = k % step * width + k // step
        for n in range(0, count, LANES):
            store(low, MARGIN + n, load(low, MARGIN + n) + broadcast(taps, k) * load(phases, first + n))
    store(low, MARGIN + count, splat(0.0))  # what the last vector held too many
    return low[: count + 2 * MARGIN]


@kernel
def _correlate(low: np.ndarray, middles: np.ndarray, ballast: float) -> np.ndarray:
    """(frames, lags) each window's correlation with later ones. middles: the frames' places in the audio."""
    summed, peak = np.zeros(len(low) + 1), 0.0
    for n in range(len(low)):
        power = np.float64(low[n]) ** 2
        summed[n + 1], peak = summed[n] + power, max(peak, power)
    energies = np.empty(len(low) - WINDOW + 1, np.float32)  # of the window from each sample on
    for n in range(len(energies)):
        energies[n] = summed[n + WINDOW] - summed[n]
    least = np.float32((ballast * WINDOW * peak) ** 2 + 1e-20)

    correlations = matrix(len(middles), LAGS)
    for t, middle in enumerate(middles):
        start = np.int64(np.rint(middle)) + MARGIN - (WINDOW + LAGS // 2) // 2
        for lag in range(0, LAGS, 4 * LANES):
            a = b = c = d = splat(0.0)
            for n in range(start, start + WINDOW):
                own, later = broadcast(low, n), n + SHORTEST_LAG + lag
                a, b = a + own * load(low, later), b + own * load(low, later + LANES)
                c, d = c + own * load(low, later + 2 * LANES), d + own * load(low, later + 3 * LANES)
            for k, products in enumerate((a, b, c, d)):
                store(correlations, t * LAGS + lag + k * LANES, products)
        row, own_energy, later_energies = correlations[t], energies[start], energies[start + SHORTEST_LAG :]
        for lag in range(LAGS):
            row[lag] /= np.sqrt(own_energy * later_energies[lag] + least)
    return correlations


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


@kernel
def _peaks(correlations: np.ndarray, path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's period in samples, at the top of a parabola through three lags, and its correlation."""
    periods, voicing = np.empty(len(path)), np.empty(len(path), np.float32)
    for t, lag in enumerate(path):
        shorter, longer = correlations[t, max(lag - 1, 0)], correlations[t, min(lag + 1, LAGS - 1)]
        bend = min(shorter - 2 * correlations[t, lag] + longer, -1e-4)
        periods[t] = SHORTEST_LAG + lag + min(max((shorter - longer) / (2 * bend), -0.5), 0.5)
        voicing[t] = max(correlations[t, lag], 0)
    return periods, voicing


@kernel
def _columns(
    hertz: np.ndarray, voicing: np.ndarray, sure_voicing: float, largest_change: float
) -> np.ndarray:
    columns, log_pitch = np.empty((len(hertz), PITCH_COLUMNS), np.float32), np.empty(len(hertz))
    total = weights = 0.0
    for t in range(len(hertz)):
        log_pitch[t], weight = np.log(hertz[t]), voicing[t] ** 4 + 1e-6
        total, weights = total + weight * log_pitch[t], weights + weight
    for t in range(len(hertz)):
        change = min(max(log_pitch[t] - total / weights, -largest_change), largest_change)
        trust = min(voicing[t] / sure_voicing, 1) ** 2
        columns[t, 0], columns[t, 1] = trust * change, voicing[t]
    return columns
