import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isoword import shipped
from isoword.config import load_config
from isoword.decoding.batch import Batch
from isoword.decoding.bias import taylor_scale
from isoword.decoding.correction import bias_names, correct, find_bias
from isoword.errors import IsowordError

EQUATIONS = {
    "sign": lambda z: (z > 0) - (z < 0),
    "tanh": lambda z: (math.exp(2 * z) - 1) / (math.exp(2 * z) + 1),
    "atan": lambda z: 2 / math.pi * math.atan(z),
    "sigmoid-0.1": lambda z: 2 / (1 + math.exp(-0.1 * z)) - 1,
    "sigmoid-10": lambda z: 2 / (1 + math.exp(-10 * z)) - 1,
    "kl": lambda z: z,
}
BIASES = ["none", *EQUATIONS, "pooled", "auto", "balanced"]


def random_scores(seed, rows, words, *, impossible=0.1):
    rng = np.random.default_rng(seed)
    loglik = rng.normal(-50, 3, (rows, words)) + rng.normal(0, 2, words)
    loglik[rng.random(loglik.shape) < impossible] = -np.inf
    return loglik


def full_alpha(bias, loglik):
    batch = Batch.of(loglik, speakers=None, priors=None, scale=1)
    contest = find_bias(bias)(batch, batch.scores.argmax(axis=1))
    return contest.alpha[0][np.ix_(contest.slots[0], contest.slots[0])]


def finite_ratios(loglik, members, i, j):
    return [
        float(row[j] - row[i]) for row in loglik if row.argmax() == members and np.isfinite(row[[i, j]]).all()
    ]


@pytest.mark.parametrize("bias", EQUATIONS)
def test_printed_biases_follow_their_equations(bias):
    loglik = random_scores(0, 25, 9, impossible=0.25)
    assert len(set(loglik.argmax(axis=1))) < 9
    expected = np.zeros((9, 9))
    for i, j in np.ndindex(9, 9):
        sets = [[EQUATIONS[bias](z) for z in finite_ratios(loglik, word, i, j)] for word in (i, j)]
        expected[i, j] = (np.mean(sets[0]) + np.mean(sets[1])) / 2 if all(sets) else 0
    np.testing.assert_allclose(full_alpha(bias, loglik), expected, atol=1e-5)


def test_sets_that_span_blocks_are_summed_whole():
    loglik = random_scores(0, 30_000, 20, impossible=0)
    labels = loglik.argmax(axis=1)
    assert len(set(labels)) == 20
    means = np.array([(loglik[labels == i] - loglik[labels == i, i, None]).mean(axis=0) for i in range(20)])
    np.testing.assert_allclose(full_alpha("kl", loglik), (means - means.T) / 2, atol=1e-3)


def test_the_printed_sign_bias_is_zero():
    assert not full_alpha("sign", random_scores(1, 300, 12)).any()


def test_pooled_pushes_toward_equal_counts():
    loglik = random_scores(0, 25, 9, impossible=0)
    counts = np.bincount(loglik.argmax(axis=1), minlength=9)
    assert 0 in counts
    expected = (counts - counts[:, None]) / (counts + counts[:, None] + 5)
    np.testing.assert_allclose(full_alpha("pooled", loglik), taylor_scale(loglik) * expected, atol=1e-5)


def test_the_taylor_scale_makes_pooled_undo_a_small_shift():
    ratios = np.linspace(-100, 100, 2001) + 7
    assert full_alpha("pooled", np.c_[ratios, 0 * ratios])[0, 1] == pytest.approx(-7, abs=0.1)


def test_kl_on_a_worked_example():
    # L_01 averages 7 over c_0 and -1 over c_1, so the threshold moves from 0 to 3.
    ratios = np.array([10, 9, 2, -1.0])
    decision = correct(np.c_[ratios, 0 * ratios], bias="kl")
    assert decision.labels.tolist() == [0, 0, 1, 1]
    np.testing.assert_allclose(decision.confidence, 1 / (1 + np.exp(-np.abs(ratios - 3))), rtol=1e-5)


def test_iterating_feeds_the_labels_back():
    # The thresholds are (7.2 - 1) / 2 = 3.1, then (8.5 + 0.5) / 2 = 4.5, then (10 + 5 / 3) / 2 = 5.8.
    ratios = np.array([10, 10, 10, 4, 2, -1.0])
    history = correct(np.c_[ratios, 0 * ratios], bias="kl", iterations=4).history
    assert history.tolist() == [[0, 0, 0, 0, 1, 1], *[[0, 0, 0, 1, 1, 1]] * 3]
    resumed = correct(np.c_[ratios, 0 * ratios], bias="kl", iterations=3, start=history[0]).history
    assert np.array_equal(resumed, history[1:])


def test_balanced_evens_out_the_counts():
    rng = np.random.default_rng(0)
    truth = np.arange(200) % 20
    loglik = 30 * (4 * np.eye(20)[truth] + rng.normal(size=(200, 20)) + rng.normal(0, 3, 20))
    assert (loglik.argmax(axis=1) != truth).mean() > 0.4
    assert (correct(loglik, bias="balanced").labels != truth).mean() < 0.03


def test_priors_and_scale_give_bayes_rule():
    loglik, priors, scale = random_scores(2, 40, 5), np.array([5, 1, 0, 2, 1]), np.linspace(0.1, 1, 40)
    joint = priors * np.exp(scale[:, None] * loglik)
    decision = correct(loglik, bias="none", priors=priors, scale=scale)
    np.testing.assert_allclose(decision.posteriors(), joint / joint.sum(axis=1, keepdims=True), atol=1e-5)
    assert np.array_equal(decision.labels, joint.argmax(axis=1))


@pytest.mark.parametrize("bias", BIASES)
def test_a_word_with_no_prior_never_wins(bias):
    loglik = random_scores(2, 60, 4, impossible=0.5)
    labels = correct(loglik, bias=bias, priors=[3, 0, 1, 1]).labels
    assert 1 not in labels
    assert np.array_equal(labels < 0, np.isinf(loglik[:, [0, 2, 3]]).all(axis=1))


@pytest.mark.parametrize("bias", BIASES)
@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.integers(0, 999), st.integers(0, 60), st.integers(1, 15), st.sampled_from([0, 0.3, 0.9]), st.booleans()
)
def test_any_matrix_gets_sound_answers_in_any_row_order(bias, seed, rows, words, impossible, ties):
    loglik = random_scores(seed, rows, words, impossible=impossible)
    loglik = loglik.round() if ties else loglik
    rng = np.random.default_rng(seed)
    speakers, scale = rng.choice(["", "a", "b"], rows), rng.uniform(0.1, 1, rows)
    before = loglik.copy()
    with np.errstate(invalid="raise", divide="raise", over="raise"):
        decision = correct(loglik, bias=bias, speakers=speakers, scale=scale, iterations=2)
        posteriors, labels = decision.posteriors(), decision.labels
    scored = np.isfinite(loglik).any(axis=1)
    assert np.array_equal(loglik, before)
    assert np.array_equal(labels >= 0, scored) and np.isfinite(loglik[scored, labels[scored]]).all()
    assert np.array_equal(posteriors.argmax(axis=1)[scored], labels[scored])
    assert np.array_equal(decision.confidence, np.where(scored, posteriors.max(axis=1), 0))
    np.testing.assert_allclose(posteriors.sum(axis=1), 1, rtol=1e-5)

    order = rng.permutation(rows)
    shuffled = correct(loglik[order], bias=bias, speakers=speakers[order], scale=scale[order], iterations=2)
    assert np.array_equal(shuffled.history, decision.history[:, order])
    assert np.array_equal(shuffled.cycle, decision.cycle[order])
    assert np.array_equal(shuffled.confidence, decision.confidence[order])


@pytest.mark.parametrize("bias", BIASES)
def test_the_first_of_two_homophones_wins_and_they_share_the_confidence(bias):
    loglik = random_scores(3, 200, 6)
    decision = correct(loglik[:, [0, 1, 2, 3, 4, 5, 2]], bias=bias)
    assert 2 in decision.labels and 6 not in decision.labels
    np.testing.assert_allclose(decision.posteriors()[:, 2], decision.posteriors()[:, 6], rtol=1e-4)


@pytest.mark.parametrize("bias", BIASES)
def test_one_utterance_is_left_alone(bias):
    for row in random_scores(4, 20, 30):
        decision, first_pass = correct([row], bias=bias), correct([row], bias="none")
        assert decision.labels[0] == row.argmax() and not decision.cycle[0]
        assert bias == "pooled" or decision.confidence == pytest.approx(first_pass.confidence, rel=1e-4)


@pytest.mark.parametrize("bias", BIASES)
def test_few_rows_need_no_words_by_words_matrix(bias):
    loglik = random_scores(5, 20, 10_000)
    tracemalloc.start()
    correct(loglik, bias=bias, speakers=["a"] * 20, games=10).posteriors()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000**2 / 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"loglik": [1.0, 2.0]}, "a row for each utterance"),
        ({"loglik": [["a", "b"]]}, "must be numbers"),
        ({"loglik": np.zeros((2, 0))}, "1 to 65,535 columns"),
        ({"loglik": [[0, 1], [0, np.nan]]}, "row 2 of the scores holds nan"),
        ({"loglik": [[np.inf, 1]]}, "row 1 of the scores holds inf"),
        ({"speakers": ["a"]}, r"one value for each row \(2\)"),
        ({"priors": [1, 2, 3]}, r"one value for each column \(2\)"),
        ({"priors": [-1, -2]}, "weights of 0 or more"),
        ({"scale": 0}, "above 0"),
        ({"bias": "sigmoid"}, "sigmoid-BETA"),
        ({"bias": "sigmoid-0"}, "unknown bias"),
        ({"iterations": 0}, "1 or more"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(IsowordError, match=message):
        correct(**{"loglik": [[0.0, 1.0], [1.0, 0.0]]} | arguments)


def test_the_papers_recipe_reports_every_bias():
    config = load_config(shipped.CONFIG / "paper.yaml")
    sigmoids = ["sigmoid-0.1", "sigmoid-1", "sigmoid-10", "sigmoid-100"]
    assert bias_names(config["correction"]) == [
        "none",
        "sign",
        "tanh",
        "atan",
        *sigmoids,
        "kl",
        "pooled",
        "auto",
    ]
    assert bias_names(config["correction"] | {"biases": [], "balanced": True}) == ["none", "balanced"]
