import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from isoword.report.detection import area_under_roc, calibration_bins, flagging, rejection_curve

WRONG = np.array([True, False, True, False, False])
CONFIDENCE = np.array([0.2, 0.6, 0.6, 0.9, 1.0])


def test_the_area_equals_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    confidence = rng.random(500).round(1)
    wrong = rng.random(500) > confidence
    assert area_under_roc(wrong, confidence) == pytest.approx(roc_auc_score(~wrong, confidence))
    assert area_under_roc(np.zeros(500, bool), confidence) is None


def test_flagging():
    assert flagging(WRONG, CONFIDENCE < 0.5) == (1, 1, 4, 1)


def test_equal_confidences_are_rejected_together():
    rejected, errors = rejection_curve(WRONG, CONFIDENCE)
    assert rejected == pytest.approx([80, 60, 20, 0])
    assert errors == pytest.approx([0, 0, 25, 40])


def test_a_calibrated_confidence_lies_on_the_diagonal():
    rng = np.random.default_rng(0)
    confidence = rng.random(100_000)
    bins = calibration_bins(rng.random(100_000) > confidence, confidence)
    assert sum(rate.utterances for _, rate in bins) == 100_000
    assert [1 - rate.percent / 100 for _, rate in bins] == pytest.approx([mean for mean, _ in bins], abs=0.01)
