"""Features that tell the states apart and suit diagonal Gaussians: LDA, then MLLT (Gales, 1999)."""

import numpy as np

from isoword.features.speech import Speech

DIMENSIONS = 32
SMOOTHING_FRAMES = 20
RIDGE = 1e-3
MLLT_SWEEPS = 8


def discriminant_matrix(
    speech: Speech, rows: np.ndarray, state: np.ndarray, reach: int, dimensions: int = DIMENSIONS
) -> np.ndarray:
    """The matrix for `project`, over `reach` frames on each side."""
    utterance = np.searchsorted(speech.bounds, rows, "right")[:, None]
    around = np.clip(
        rows[:, None] + np.arange(-reach, reach + 1),
        speech.bounds[utterance - 1],
        speech.bounds[utterance] - 1,
    )
    x = speech.frames.take(around, axis=0).reshape(len(rows), -1)
    return discriminant(x, state, dimensions, RIDGE)


def discriminant(x: np.ndarray, state: np.ndarray, dimensions: int, ridge: float) -> np.ndarray:
    """The affine map to at most so many dimensions. `x` is in order of `state`, and is overwritten."""
    _, first, count = np.unique(state, return_index=True, return_counts=True)
    means = np.empty((len(first), x.shape[1]))
    for mean, own in zip(means, np.split(x, first[1:]), strict=True):
        mean[:] = own.mean(axis=0)
        own -= mean.astype(np.float32)
    centre = count @ means / len(x)
    within = x.T @ x / len(x) + ridge * np.eye(x.shape[1])
    between = (means - centre).T * count @ (means - centre) / len(x)
    whiten = np.linalg.inv(np.linalg.cholesky(within))
    lda = np.linalg.eigh(whiten @ between @ whiten.T)[1][:, ::-1][:, :dimensions].T @ whiten

    prior = SMOOTHING_FRAMES * np.eye(len(lda), dtype=np.float32)
    classes = np.split(x @ lda.T.astype(np.float32), first[1:])
    matrix = mllt(np.array([(y.T @ y + prior) / (len(y) + SMOOTHING_FRAMES) for y in classes]), count) @ lda
    return np.column_stack([matrix, -matrix @ centre])


def mllt(covariances: np.ndarray, count: np.ndarray) -> np.ndarray:
    """The square transform under which the classes lose least by having diagonal covariances."""
    size = covariances.shape[1]
    transform, flat = np.eye(size), covariances.reshape(len(count), -1)
    for _ in range(MLLT_SWEEPS):
        variances = flat @ np.einsum("ia,ib->abi", transform, transform).reshape(-1, size).astype(np.float32)
        G = ((count[:, None] / variances).astype(np.float32).T @ flat).reshape(size, size, size)
        for i, inverse in enumerate(np.linalg.inv(G.astype(float))):
            cofactor = np.linalg.solve(transform, np.eye(size)[i])
            row = inverse @ cofactor
            transform[i] = row * np.sqrt(count.sum() / (cofactor @ row))
    return transform
