from itertools import pairwise

import numpy as np
import pytest

from isoword.features.network import Distortions, Layer, Network, distortion_maps, windows
from isoword.features.products import aligned_copy, product
from isoword.parallel import using_threads
from random_models import random_speech

TAPS = np.array([-7, -2, 0, 1, 4])


def random_matrix(rng, rows, columns):
    return aligned_copy(rng.normal(size=(rows, columns)))


def plain_windows(speech, taps):
    """(frames, taps, dimensions), where `taps` may have a row for each frame."""
    first, end = (
        np.repeat(edge, speech.lengths)[:, None] for edge in (speech.bounds[:-1], speech.bounds[1:])
    )
    return speech.frames[np.clip(np.arange(len(speech.frames))[:, None] + taps, first, end - 1)]


def random_network(rng, dimensions):
    widths = [len(TAPS) * dimensions, 96, 48, 48]
    layers = [Layer(rng.normal(size=(n, m)) / np.sqrt(n), rng.normal(size=m)) for n, m in pairwise(widths)]
    return Network(TAPS, layers)


@pytest.mark.parametrize(("rows", "inner", "width"), [(1, 1, 48), (7, 13, 48), (18, 50, 96), (64, 300, 144)])
def test_the_product_equals_numpys(rows, inner, width):
    rng = np.random.default_rng(rows)
    left, right = random_matrix(rng, rows, inner), random_matrix(rng, inner, width)
    bias = rng.normal(size=width).astype(np.float32)
    expected = left.astype(float) @ right
    np.testing.assert_allclose(product(left, right), expected, atol=1e-4)
    np.testing.assert_allclose(product(aligned_copy(left.T), right, transposed=True), expected, atol=1e-4)
    np.testing.assert_allclose(product(left, right, bias=bias), expected + bias, atol=1e-4)
    rectified = product(left, right, bias=bias, rectify=True)
    np.testing.assert_allclose(rectified, np.maximum(expected + bias, 0), atol=1e-4)


@pytest.mark.parametrize("dimensions", [1, 13, 16, 39])
def test_windows_follow_their_tempo_and_map_and_repeat_the_ends(dimensions):
    rng = np.random.default_rng(dimensions)
    speech = random_speech(rng, [1, 30, 4], dimensions)
    count = len(speech.frames)
    matrices = rng.normal(size=(3, dimensions, dimensions + 1))
    tempo, which, rows = rng.uniform(0.7, 1.4, count), rng.integers(3, size=count), rng.permutation(count)
    plain = plain_windows(speech, np.rint(TAPS * tempo[:, None]).astype(int))
    expected = plain @ matrices[which, :, :-1].transpose(0, 2, 1) + matrices[which, None, :, -1]
    found = windows(speech, rows, TAPS, Distortions(tempo[rows], distortion_maps(matrices), which[rows]))
    np.testing.assert_allclose(found, expected[rows].reshape(count, -1), atol=1e-4)


def test_the_network_equals_numpys_layers():
    rng = np.random.default_rng(0)
    network, speech = random_network(rng, 13), random_speech(rng, [300, 2, 41], 13)
    values = plain_windows(speech, TAPS).reshape(len(speech.frames), -1)
    for weights, bias in network.layers[:-1]:
        values = np.maximum(values @ weights + bias, 0)
    weights, bias = network.layers[-1]
    np.testing.assert_allclose(network(speech).frames, values @ weights + bias, atol=1e-4)


def test_an_utterances_features_depend_on_neither_company_nor_threads():
    rng = np.random.default_rng(1)
    network, speech = random_network(rng, 5), random_speech(rng, rng.integers(1, 90, 250))
    with using_threads(3):
        together = network(speech)
    for u in (0, 101, 249):
        np.testing.assert_array_equal(network(speech.take(np.array([u]))).frames, together[u])
