"""How well a cycle, or a low confidence, marks an error. Every array is (utterances,)."""

from typing import NamedTuple

import numpy as np

from isoword.report.statistics import Rate, error_rate

ROUND_THRESHOLDS = (0.2, 0.5, 0.9)
LOST_SHARE = 0.05
CALIBRATION_EDGES = (0.2, 0.4, 0.6, 0.8, 0.9, 0.99)
MIN_BIN_UTTERANCES = 5


class Flagging(NamedTuple):
    """What setting the flagged utterances aside would do."""

    flagged: int
    caught: int  # errors among the flagged
    kept: int
    missed: int  # errors among the kept


def flagging(wrong: np.ndarray, flag: np.ndarray) -> Flagging:
    return Flagging(*(int(mask.sum()) for mask in (flag, flag & wrong, ~flag, ~flag & wrong)))


def _by_confidence(wrong: np.ndarray, confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The errors and the utterances at each distinct confidence, the highest first."""
    level = np.unique(-confidence, return_inverse=True)[1]
    return np.bincount(level, wrong), np.bincount(level)


def area_under_roc(wrong: np.ndarray, confidence: np.ndarray) -> float | None:
    """The chance that an error has less confidence than a right answer; None without both."""
    if wrong.all() or not wrong.any():
        return None
    from sklearn.metrics import roc_auc_score  # slow to import

    return float(roc_auc_score(~wrong, confidence))


def thresholds(wrong: np.ndarray, confidence: np.ndarray) -> list[float]:
    """The round thresholds, and one with four decimals that loses at most LOST_SHARE of right answers."""
    if wrong.all():
        return list(ROUND_THRESHOLDS)
    exact = np.quantile(confidence[~wrong].astype(float), LOST_SHARE, method="inverted_cdf")
    return sorted({*ROUND_THRESHOLDS, float(np.floor(exact * 1e4) / 1e4)})


def rejection_curve(wrong: np.ndarray, confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each threshold, the % of utterances rejected and the % of errors among the rest."""
    errors, kept = (counts.cumsum() for counts in _by_confidence(wrong, confidence))
    return 100 * (1 - kept / len(wrong)), 100 * errors / kept


def calibration_bins(wrong: np.ndarray, confidence: np.ndarray) -> list[tuple[float, Rate]]:
    """The mean confidence and the error rate, in each bin that holds enough utterances."""
    bins = np.digitize(confidence, CALIBRATION_EDGES)
    members = (np.flatnonzero(bins == n) for n in range(len(CALIBRATION_EDGES) + 1))
    return [
        (float(confidence[rows].mean()), error_rate(wrong[rows], np.arange(len(rows))))
        for rows in members
        if len(rows) >= MIN_BIN_UTTERANCES
    ]
