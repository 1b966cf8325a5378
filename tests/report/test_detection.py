import numpy as np
import pytest

from isoword.report.detection import area_under_roc, calibration_bins, flagging, rejection_curve, thresholds

WRONG = np.array([True, False, True, False, False])
CONFIDENCE = np.array([0.2, 0.6, 0.6, 0.9, 1.0])


def test_the_area_counts_a_tie_as_half():
    assert area_under_roc(WRONG, CONFIDENCE) == pytest.approx(5.5 / 6)
    assert area_under_roc(np.zeros(5, bool), CONFIDENCE) is None


def test_one_threshold_loses_just_under_a_twentieth_of_the_right_answers():
    rng = np.random.default_rng(0)
    confidence, wrong = rng.uniform(0.6, 0.8, 1000), rng.random(1000) < 0.3
    assert 0.045 < np.mean(confidence[~wrong] < thresholds(wrong, confidence)[2]) <= 0.05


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
