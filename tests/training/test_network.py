import numpy as np
import pytest
from scipy.special import log_softmax

from isoword.features.network import Layer
from isoword.features.products import aligned_copy
from isoword.training.descent import DAMPING, MOMENTUM, Descent
from isoword.training.network import Learner

WIDTHS = [21, 96, 48, 48]


def plain_loss(layers, means, frames, inputs, states):
    """-Σ log P(state | window), from the distances to the means, in double precision."""
    for depth, (weights, bias) in enumerate(layers, 1):
        inputs = inputs @ weights + bias
        inputs = np.maximum(inputs, 0) if depth < len(layers) else inputs
    distances = ((inputs[:, :, None] - means[:, : len(frames)]) ** 2).sum(axis=1)
    return -log_softmax(np.log(frames + 0.5) - distances / 2, axis=1)[np.arange(len(states)), states].sum()


@pytest.mark.parametrize(("rows", "state_count"), [(30, 7), (17, 48), (64, 101)])
def test_gradients_equal_finite_differences(rows, state_count):
    rng = np.random.default_rng(state_count)
    frames = rng.integers(100, size=state_count)
    learner = Learner(WIDTHS, frames, rng)
    for layer in learner.layers:
        layer.bias[:] = rng.normal(0, 0.3, len(layer.bias))
    inputs, states = aligned_copy(rng.normal(size=(rows, WIDTHS[0]))), rng.integers(state_count, size=rows)
    loss, _, gradients = learner.gradients(inputs, states)

    layers = [Layer(weights.astype(float), bias.astype(float)) for weights, bias in learner.layers]
    means = learner.means.weights.astype(float)
    assert loss == pytest.approx(plain_loss(layers, means, frames, inputs, states), rel=1e-5)
    parameters = [*(part for layer in layers for part in layer), means]
    for values, gradient in zip(parameters, (part for layer in gradients for part in layer), strict=False):
        for _ in range(3):
            original, nudge = values.copy(), 1e-8 * rng.normal(size=values.shape)
            losses = []
            for sign in (1, -1):
                values[:] = original + sign * nudge
                losses.append(plain_loss(layers, means, frames, inputs, states))
            values[:] = original
            assert (gradient * nudge).sum() == pytest.approx((losses[0] - losses[1]) / 2, rel=2e-3)


def test_descent_follows_the_whitened_gradient_with_momentum():
    rng = np.random.default_rng(0)
    layer = Layer(aligned_copy(np.zeros((10, 48))), np.zeros(48, np.float32))
    inputs = aligned_copy(rng.normal(size=(200, 10)) @ rng.normal(size=(10, 10)))
    covariance = inputs.T.astype(float) @ inputs
    damped = covariance / covariance.diagonal().mean() + DAMPING * np.eye(10)
    descent, velocity, expected = Descent(layer), np.zeros((11, 48)), np.zeros((11, 48))
    for size in (0.1, 0.3, 0.2):
        gradient = aligned_copy(rng.normal(size=(11, 48)))  # the last row is the bias's
        descent.step(inputs, Layer(gradient[:-1], gradient[-1]), size)
        velocity = MOMENTUM * velocity + gradient
        for rows, direction in ((slice(10), np.linalg.solve(damped, velocity[:-1])), (10, velocity[-1])):
            expected[rows] -= size * direction / np.sqrt(np.mean(direction**2))
    np.testing.assert_allclose(np.vstack(layer), expected, atol=1e-4)
