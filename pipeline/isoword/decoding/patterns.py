"""An utterance's pattern: its row of scores about their mean, in a unit that the scores themselves fix.

`auto` compares patterns, so it needs no calibration, and serves any classifier's scale of scores.
"""

import math
from typing import NamedTuple

import numpy as np

from isoword.decoding.batch import Batch

SPREAD = 15.0  # units from the best word to the median one, which defines the unit
DEEPEST = 2 * SPREAD  # how far down a hopeless word lies says nothing about the hopeful ones
SAMPLE = 1000  # utterances are enough to measure a median
MISSING = 100.0  # typical gaps between the two best words; a score further down is a floor, like -inf
LARGEST_GAP = 1e20  # beyond it, the runner-up is a floor too


class Patterns(NamedTuple):
    rows: np.ndarray  # (utterances, words)
    units: np.ndarray  # (utterances, 1) the units in a nat


def measure_patterns(batch: Batch) -> Patterns | None:
    """None if most rows have no runner-up to measure by."""
    with np.errstate(over="ignore"):
        rows = batch.scale * batch.loglik
    sample = slice(None, None, math.ceil(len(rows) / SAMPLE))

    ranked = np.sort(rows[sample], axis=1)
    gap = np.median(ranked[:, -1].astype(float) - ranked[:, -2])
    if not 0 < gap < LARGEST_GAP:
        return None

    present = rows > -MISSING * gap
    lowest_present = rows.min(axis=1, keepdims=True, where=present, initial=0)
    np.maximum(rows, lowest_present, out=rows)

    middle = (rows.shape[1] - 1) // 2
    middle_scores = np.sort(rows[sample], axis=1)[:, middle]
    spread = max(-np.median(middle_scores), gap)
    rows *= SPREAD / spread
    np.maximum(rows, -DEEPEST, out=rows)
    rows -= rows.mean(axis=1, keepdims=True)
    return Patterns(rows, batch.scale * float(SPREAD / spread))
