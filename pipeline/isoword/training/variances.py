"""What keeps a Gaussian with few frames from collapsing."""

import numpy as np

from isoword.model.statistics import Moments

VARIANCE_PRIOR_FRAMES = 30.0  # of the variance pooled over all Gaussians, added to each
VARIANCE_FLOOR = 0.5  # of the pooled variance
TINY = 1e-3  # frames at the old mean, so that a Gaussian that no frame visits stays where it is
LEAST_VARIANCE = 1e-4  # features have about unit variance; this holds where one of them is constant


def pooled_variance(classes: Moments) -> np.ndarray:
    """(dimensions,) of the frames about the means of their own classes."""
    return np.maximum(classes.scatter.sum(axis=0) / max(classes.count.sum(), 1), LEAST_VARIANCE)


def smoothed_variance(classes: Moments, pooled: np.ndarray, frames: float) -> np.ndarray:
    """Each class's variance, after adding so many frames of the `pooled` variance."""
    return (classes.scatter + frames * pooled) / (classes.count + frames)[..., None]
