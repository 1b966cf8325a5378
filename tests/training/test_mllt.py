import numpy as np
import pytest

from isoword.training.lda import mllt


def loss_from_diagonals(transform, covariances):
    """Nats a frame that diagonal Gaussians lose against full ones."""
    turned = transform @ covariances @ transform.T
    return np.mean(np.log(np.einsum("cii->ci", turned)).sum(axis=1) - np.linalg.slogdet(turned)[1]) / 2


@pytest.mark.parametrize("seed", range(3))
def test_mllt_finds_the_axes_that_the_classes_share(seed):
    rng = np.random.default_rng(seed)
    mixing = np.eye(4) + 0.3 * rng.normal(size=(4, 4))
    covariances = np.array([mixing * rng.lognormal(size=4) @ mixing.T for _ in range(30)], np.float32)
    transform = mllt(covariances, np.full(30, 100))
    assert loss_from_diagonals(np.eye(4), covariances) > 0.2
    assert loss_from_diagonals(transform, covariances) < 0.01
