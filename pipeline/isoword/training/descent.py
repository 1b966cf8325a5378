"""Gradient descent on one layer, with its inputs whitened (after Povey, Zhang and Khudanpur, 2015).

Neighbouring frames and rectified units are highly correlated. Taking that out of the gradient reaches the
same loss in about half the steps of Adam.
"""

import numpy as np

from isoword.features.network import Layer
from isoword.features.products import aligned_copy, product
from isoword.training.gradients import decay_and_add, move_against

MOMENTUM = 0.9
DAMPING = 0.1  # of the mean variance, added before the covariance is inverted
COVARIANCE_MEMORY = 0.8
MEASURE_EVERY, INVERT_EVERY = 20, 100  # steps; early ones invert at each measurement, as units settle


class Descent:
    """Changes its layer in place."""

    def __init__(self, layer: Layer) -> None:
        self.layer, self._steps = layer, 0
        self._velocity = Layer(aligned_copy(0 * layer.weights), 0 * layer.bias)
        self._covariance = self._whitening = np.zeros((len(layer.weights),) * 2, np.float32)

    def step(self, inputs: np.ndarray, gradient: Layer, size: float) -> None:
        """Move the weights by `size`, as a root mean square, and the bias likewise."""
        if self._steps % MEASURE_EVERY == 0:
            self._measure(inputs)
        self._steps += 1
        for velocity, part in zip(self._velocity, gradient, strict=True):
            decay_and_add(velocity.ravel(), MOMENTUM, part.ravel())
        directions = product(self._whitening, self._velocity.weights), self._velocity.bias
        for values, direction in zip(self.layer, directions, strict=True):
            move_against(values.ravel(), direction.ravel(), size)

    def _measure(self, inputs: np.ndarray) -> None:
        self._covariance = COVARIANCE_MEMORY * self._covariance + inputs.T @ inputs
        if self._steps < INVERT_EVERY or self._steps % INVERT_EVERY == 0:
            relative = self._covariance / (self._covariance.diagonal().mean() + 1e-20)
            self._whitening = aligned_copy(
                np.linalg.inv(relative + DAMPING * np.eye(len(relative), dtype="f"))
            )
