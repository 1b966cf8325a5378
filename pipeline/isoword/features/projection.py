"""Linear maps of neighbouring frames: deltas, LDA and speaker transforms are all one of these."""

import numpy as np

from isoword.features.speech import Speech, allocate
from isoword.parallel import each
from isoword.simd import LANES, aligned, broadcast, kernel, load, store, whole


def delta_matrix(dimensions: int) -> np.ndarray:
    """The map from 9 frames to the middle one, its slope over 5 frames, and the slope of that.

    A slope is taken for each 3 frames, which gives all three parts about the same variance.
    """
    slope = 3 * np.arange(-2, 3) / 10
    taps = np.stack([np.eye(9)[4], np.pad(slope, 2), np.convolve(slope, slope)])
    return np.pad(np.kron(taps, np.eye(dimensions)), ((0, 0), (0, 1)))


def project(speech: Speech, matrices: np.ndarray, which: np.ndarray | None = None) -> Speech:
    """Multiply each frame, with its neighbours and a final 1, by a matrix.

    matrices: (outputs, span * dimensions + 1) for an odd span; or several, and `which` for each utterance.
    An utterance's first and last frames stand in for those beyond its ends.
    """
    chosen = np.zeros_like(speech.speakers) if which is None else which
    matrices = np.ascontiguousarray(matrices[None] if which is None else matrices, np.float32)
    out = allocate(len(speech.frames), matrices.shape[1])

    def run(block: slice) -> None:
        _project(speech.frames, speech.bounds[block.start : block.stop + 1], chosen[block], matrices, out)

    list(each(run, speech.blocks(np.arange(len(speech)))))
    return Speech(out, speech.bounds, speech.speakers)


@kernel
def _project(
    frames: np.ndarray, bounds: np.ndarray, which: np.ndarray, matrices: np.ndarray, out: np.ndarray
) -> None:
    dims = frames.shape[1]
    outputs, inputs = matrices.shape[1], matrices.shape[2] - 1
    reach, width = inputs // dims // 2, whole(outputs, 2 * LANES)
    columns, rows = aligned((inputs + 1) * width), aligned(4 * width)
    for u in range(len(which)):
        if u == 0 or which[u] != which[u - 1]:
            for i in range(outputs):
                for j in range(inputs + 1):
                    columns[j * width + i] = matrices[which[u], i, j]
        first, count = bounds[u], bounds[u + 1] - bounds[u]
        padded = np.empty((count + 2 * reach + 3, dims), np.float32)
        for t in range(len(padded)):
            source = frames[first + min(max(t - reach, 0), count - 1)]
            for d in range(dims):
                padded[t, d] = source[d]
        for t in range(0, count, 4):
            for i in range(0, width, 2 * LANES):  # 4 frames by 2 vectors keep the multipliers busy
                a0 = b0 = c0 = e0 = load(columns, inputs * width + i)
                a1 = b1 = c1 = e1 = load(columns, inputs * width + i + LANES)
                for j in range(inputs):
                    low, high = load(columns, j * width + i), load(columns, j * width + i + LANES)
                    x = broadcast(padded, t * dims + j)
                    a0, a1 = a0 + low * x, a1 + high * x
                    x = broadcast(padded, (t + 1) * dims + j)
                    b0, b1 = b0 + low * x, b1 + high * x
                    x = broadcast(padded, (t + 2) * dims + j)
                    c0, c1 = c0 + low * x, c1 + high * x
                    x = broadcast(padded, (t + 3) * dims + j)
                    e0, e1 = e0 + low * x, e1 + high * x
                for k, (low, high) in enumerate(((a0, a1), (b0, b1), (c0, c1), (e0, e1))):
                    store(rows, k * width + i, low)
                    store(rows, k * width + i + LANES, high)
            for k in range(min(4, count - t)):
                source, target = rows[k * width :], out[first + t + k]
                for i in range(outputs):
                    target[i] = source[i]
