from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from isoword.features.speech import number_speakers
from isoword.report.statistics import compare, error_rate, sign_flip_test


def rate_of(errors_by_speaker, utterances_each):
    wrong = np.concatenate([np.arange(utterances_each) < errors for errors in errors_by_speaker])
    return error_rate(wrong, np.arange(len(wrong)) // utterances_each)


@pytest.mark.parametrize("errors", [0, 1, 17, 200])
@pytest.mark.parametrize("speaker", ["", "only"])
def test_without_several_speakers_the_interval_is_clopper_pearsons(errors, speaker):
    rate = error_rate(np.arange(200) < errors, number_speakers([speaker] * 200))
    expected = stats.binomtest(errors, 200).proportion_ci()
    assert (rate.low, rate.high) == pytest.approx((100 * expected.low, 100 * expected.high))


def test_zero_errors_give_about_the_rule_of_three():
    assert rate_of([0] * 6, 50) == pytest.approx((0, 300, 0, 100 * (1 - 0.025 ** (1 / 300))))


def test_a_worked_example():
    errors = np.array([2, 30, 5, 11, 0, 12])
    n = 0.1 * 0.9 / stats.sem(errors / 100) ** 2 * (stats.t.ppf(0.975, 599) / stats.t.ppf(0.975, 5)) ** 2
    rate = rate_of(errors, 100)
    assert rate.low == pytest.approx(100 * stats.beta.ppf(0.025, 0.1 * n, 0.9 * n + 1))
    assert rate.high == pytest.approx(100 * stats.beta.ppf(0.975, 0.1 * n + 1, 0.9 * n))


@pytest.mark.parametrize("speakers", [4, 30])
def test_intervals_cover_the_rate_of_a_population_of_unequal_speakers(speakers):
    rng = np.random.default_rng(0)
    rates = [rate_of(rng.binomial(200, rng.beta(2, 18, speakers)), 200) for _ in range(500)]
    assert 0.92 <= np.mean([rate.low <= 10 <= rate.high for rate in rates]) <= 0.99


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["", "a", "b", "c"])), min_size=1))
def test_the_interval_holds_the_rate(rows):
    wrong, speakers = zip(*rows, strict=True)
    rate = error_rate(np.array(wrong), number_speakers(speakers))
    assert 0 <= rate.low <= rate.percent <= rate.high <= 100
    assert rate.low < rate.high


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-30, 30), min_size=1, max_size=8))
def test_the_sign_flip_test_equals_trying_every_sign(gains):
    sums = np.array(list(product([-1, 1], repeat=len(gains)))) @ gains
    assert sign_flip_test(np.array(gains)) == pytest.approx(np.mean(abs(sums) >= abs(sum(gains))))


@pytest.mark.parametrize(("mended", "broken"), [(9, 2), (5, 5), (20_000, 20_400)])
def test_one_speaker_gets_mcnemars_test_alone(mended, broken):
    baseline = np.repeat([True, False, True, False], [mended, broken, 7, 50])
    other = np.repeat([False, True, True, False], [mended, broken, 7, 50])
    p = pytest.approx(stats.binomtest(mended, mended + broken).pvalue)
    assert compare(baseline, other, np.zeros(len(other), int)) == (mended, broken, p, None)


def test_a_gain_on_one_speaker_of_many_says_nothing_about_speakers():
    test = compare(np.arange(1000) < 40, np.zeros(1000, bool), np.arange(1000) // 100)
    assert test.p_utterances < 1e-9
    assert test.p_speakers == pytest.approx(1)
