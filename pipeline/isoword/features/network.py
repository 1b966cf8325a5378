"""A small neural network, from some of a frame's neighbours to features that noise and echo disturb less."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isoword.features.products import aligned_copy, product
from isoword.features.speech import Speech, allocate
from isoword.parallel import each
from isoword.simd import LANES, broadcast, kernel, load, matrix, store, whole

ROWS_AT_ONCE = 256  # their values stay in the processor's cache from one layer to the next


class Layer(NamedTuple):
    weights: np.ndarray  # (inputs, outputs) float32
    bias: np.ndarray  # (outputs,) float32


class Distortions(NamedTuple):
    """How training varies each window of frames."""

    tempo: np.ndarray  # (rows,) multiplies the taps
    maps: np.ndarray  # from `distortion_maps`
    which: np.ndarray  # (rows,) the map of each


def distortion_maps(matrices: np.ndarray) -> np.ndarray:
    """Affine maps of a frame, (count, dimensions, dimensions + 1), as the kernel reads them."""
    count, dimensions, _ = matrices.shape
    maps = np.zeros((count, dimensions + 1, whole(dimensions, LANES)), np.float32)
    maps[:, :, :dimensions] = matrices.transpose(0, 2, 1)
    return maps


def windows(
    speech: Speech, rows: np.ndarray, taps: np.ndarray, varied: Distortions | None = None
) -> np.ndarray:
    """(rows, taps * dimensions) the frames around each row. An utterance's ends are repeated."""
    if varied is None:
        identity = distortion_maps(np.eye(speech.dimensions, speech.dimensions + 1)[None])
        varied = Distortions(np.ones(len(rows)), identity, np.zeros_like(rows))
    after = np.searchsorted(speech.bounds, rows, "right")
    return _windows(speech.frames, rows, speech.bounds[after - 1], speech.bounds[after] - 1, taps, *varied)


def activations(inputs: np.ndarray, layers: list[Layer]) -> list[np.ndarray]:
    """The inputs, and then each layer's outputs. All but the last are rectified."""
    values = [inputs]
    for depth, (weights, bias) in enumerate(layers, 1):
        values.append(product(values[-1], weights, bias=bias, rectify=depth < len(layers)))
    return values


@dataclass(frozen=True)
class Network:
    taps: np.ndarray  # (taps,) the frames that it reads, counted from the present one
    layers: list[Layer]

    @property
    def dimensions(self) -> int:
        return len(self.layers[-1].bias)

    @cached_property
    def _aligned_layers(self) -> list[Layer]:
        return [Layer(aligned_copy(weights), bias.astype(np.float32)) for weights, bias in self.layers]

    def __call__(self, speech: Speech) -> Speech:
        out, layers = allocate(len(speech.frames), self.dimensions), self._aligned_layers

        def run(block: slice) -> None:
            end = speech.bounds[block.stop]
            for first in range(speech.bounds[block.start], end, ROWS_AT_ONCE):
                rows = np.arange(first, min(first + ROWS_AT_ONCE, end))
                out[first : first + len(rows)] = activations(windows(speech, rows, self.taps), layers)[-1]

        list(each(run, speech.blocks(np.arange(len(speech)))))
        return Speech(out, speech.bounds, speech.speakers)


@kernel
def _windows(
    frames: np.ndarray,
    rows: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    taps: np.ndarray,
    tempo: np.ndarray,
    maps: np.ndarray,
    which: np.ndarray,
) -> np.ndarray:
    dims, width = frames.shape[1], maps.shape[2]
    out = matrix(len(rows), len(taps) * dims)
    for n, row in enumerate(rows):
        own_map = which[n] * (dims + 1) * width
        for k, tap in enumerate(taps):
            t = min(max(row + np.int64(np.rint(tap * tempo[n])), first[n]), last[n])
            for j in range(0, width, LANES):
                mapped = load(maps, own_map + dims * width + j)
                for d in range(dims):
                    mapped += broadcast(frames, t * dims + d) * load(maps, own_map + d * width + j)
                store(out, (n * len(taps) + k) * dims + j, mapped)  # the next tap overwrites the padding
    return out
