"""The `balanced` bias, for words that the user declares to be equally frequent."""

import numpy as np

from isoword.decoding.batch import Batch
from isoword.decoding.contest import Contest

# Posteriors as sharp as the calibrated ones move slowly, so start from flatter ones.
SHARPNESS = (1 / 256, 1 / 64, 1 / 16, 1 / 4, 1)
STEPS = 20  # at each sharpness
FLOOR = -50  # on log posteriors, which keeps float32 away from its slow, denormal numbers


def balanced(batch: Batch) -> Contest:
    """Lower each word's scores until its expected count is within its share (Sinkhorn's iteration).

    Shares are rounded up, so a few utterances are not forced to cover a large vocabulary.
    """
    room = np.ceil(len(batch.scores) * batch.shares - 1e-6).clip(min=1).astype(np.float32)
    offsets = np.zeros(len(room), dtype=np.float32)
    for sharpness in SHARPNESS:
        posteriors = batch.scores * batch.scale
        posteriors += offsets
        posteriors -= posteriors.max(axis=1, keepdims=True)
        posteriors *= sharpness
        np.exp(np.maximum(posteriors, FLOOR, out=posteriors), out=posteriors)
        weights, most = np.ones_like(room), np.exp(np.minimum(-sharpness * offsets, 20))
        for _ in range(STEPS):
            counts = (1 / (posteriors @ weights)) @ posteriors
            weights = np.clip(room / counts, np.exp(np.float32(-20)), most)
        offsets += np.log(weights) / sharpness
    return Contest.unbiased(batch.scores + offsets / batch.scale)
