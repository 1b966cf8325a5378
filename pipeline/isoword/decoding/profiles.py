"""Rows of scores in a unit of their own, so that `auto` needs no calibration."""

import numpy as np

from isoword.decoding.batch import Batch

SPREAD = 15.0  # units from the best word to the median one
SAMPLE = 1000  # utterances measure the spread
MISSING = 100.0  # typical gaps between the two best words; a score further down is a floor, like -inf


def measure_profiles(batch: Batch) -> tuple[np.ndarray, np.ndarray] | None:
    """Each row's scores in units of the spread, about their mean; and (utterances, 1) the units in a nat.

    None if most rows have no runner-up to measure by.
    """
    sample = slice(None, None, -(-len(batch.loglik) // SAMPLE))
    with np.errstate(over="ignore"):
        profiles = batch.scale * batch.loglik
    ranked = np.sort(profiles[sample], axis=1)
    gap = np.median(ranked[:, -1].astype(float) - ranked[:, -2])
    if not 0 < gap < 1e20:
        return None
    present = profiles > -MISSING * gap
    np.maximum(profiles, profiles.min(axis=1, keepdims=True, where=present, initial=0), out=profiles)
    spread = max(-np.median(np.sort(profiles[sample], axis=1)[:, (ranked.shape[1] - 1) // 2]), gap)
    profiles *= SPREAD / spread
    np.maximum(profiles, -2 * SPREAD, out=profiles)
    profiles -= profiles.mean(axis=1, keepdims=True)
    return profiles, batch.scale * float(SPREAD / spread)
