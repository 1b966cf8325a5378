import numpy as np
import pytest
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

from isoword.decoding import peers
from isoword.decoding.classes import Classes
from isoword.decoding.correction import correct


def simulate(seed, weights, *, rows=600, speakers=4, accent=0.55, noise=0.45):
    """A Gaussian classifier on speakers who each say every word in a way of their own."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(len(weights), 6))
    truth, who = rng.choice(len(weights), rows, p=weights / weights.sum()), rng.integers(speakers, size=rows)
    points = centres[truth] + rng.normal(0, accent, (speakers, *centres.shape))[who, truth]
    points += rng.normal(0, noise, points.shape)
    return -20 * ((points[:, None] - centres) ** 2).sum(axis=2), truth, who


def errors(bias, weights, seeds=8, **options):
    cases = (simulate(seed, weights, **options) for seed in range(seeds))
    return np.mean([correct(g, speakers=who, bias=bias).labels != truth for g, truth, who in cases])


def test_it_removes_consistent_errors():
    assert errors("auto", np.ones(10)) < 0.8 * errors("none", np.ones(10))


@pytest.mark.parametrize("weights", [1 / np.arange(1, 11), np.arange(10.0) % 2])
def test_it_does_not_need_equal_frequencies(weights):
    assert errors("auto", weights) < errors("none", weights) < errors("balanced", weights)


def test_it_is_harmless_on_one_word():
    assert errors("auto", np.eye(10)[0]) < errors("none", np.eye(10)[0]) + 0.003


def test_it_is_harmless_where_the_model_is_right():
    options = {"accent": 0, "noise": 0.7}
    assert errors("auto", np.ones(10), **options) < errors("none", np.ones(10), **options) + 0.01


def test_it_is_harmless_on_twenty_utterances():
    options = {"rows": 20, "seeds": 100}
    assert errors("auto", np.ones(10), **options) < errors("none", np.ones(10), **options) + 0.003


def test_answers_do_not_depend_on_the_units_of_the_scores():
    loglik, _, who = simulate(0, np.ones(10))
    labels = correct(loglik, speakers=who).labels
    assert np.array_equal(correct(loglik / 64, speakers=who).labels, labels)
    assert np.array_equal(correct(loglik, speakers=who, scale=1 / 32).labels, labels)


@pytest.mark.parametrize("floor", [-1e9, np.finfo(np.float32).min])
def test_a_floor_under_most_scores_acts_like_minus_infinity(floor):
    loglik, truth, who = simulate(0, np.ones(30))
    kept = loglik >= np.sort(loglik, axis=1)[:, -5, None]
    labels = correct(np.where(kept, loglik, -np.inf), speakers=who).labels
    assert np.array_equal(correct(np.where(kept, loglik, floor), speakers=who).labels, labels)
    assert (labels != truth).sum() < (loglik.argmax(axis=1) != truth).sum()


def test_class_means_leave_the_utterance_out():
    rng = np.random.default_rng(0)
    patterns, groups = rng.normal(size=(30, 7)).astype(np.float32), rng.integers(5, size=30)
    words = np.array([rng.permutation(7)[:3] for _ in groups])
    beliefs = rng.uniform(0.1, 1, (30, 3)).astype(np.float32)
    full = np.zeros((30, 7))
    np.put_along_axis(full, words, beliefs, axis=1)
    counts, means = Classes(patterns, words, groups).of_others(beliefs)
    for u, i in np.ndindex(words.shape):
        weights = full[:, words[u, i]] * (groups == groups[u]) * (np.arange(30) != u)
        assert counts[u, i] == pytest.approx(weights.sum(), abs=1e-5)
        np.testing.assert_allclose(counts[u, i] * means[u, i], weights @ patterns[:, words[u]], atol=1e-4)


def test_neighbours_are_the_speakers_most_similar_other_utterances():
    rng = np.random.default_rng(0)
    patterns, speakers = rng.normal(size=(90, 5)).astype(np.float32), np.r_[0, 1, 1, [2] * 87]
    found = peers.Peers.find(patterns, speakers)
    directions = patterns / np.linalg.norm(patterns, axis=1, keepdims=True)
    assert not found.weights[0].any()
    for u in range(1, 90):
        ranked = [v for v in np.argsort(-directions @ directions[u]) if v != u and speakers[v] == speakers[u]]
        listed = found.neighbours[u, found.weights[u] > 0].tolist()
        assert listed and listed == ranked[: len(listed)]


def test_a_speaker_with_too_many_utterances_to_search_still_gains():
    options = {"rows": 3 * peers.CANDIDATES, "speakers": 1, "seeds": 4}
    assert errors("auto", np.ones(10), **options) < 0.8 * errors("none", np.ones(10), **options)


def near_pairs(seed, *, rows):
    """A good classifier of 40 words, each close to one other, and three speakers of slight accent."""
    rng = np.random.default_rng(seed)
    centres = np.repeat(rng.normal(size=(20, 12)), 2, axis=0) + rng.normal(0, 0.35, (40, 12))
    truth, who = rng.integers(40, size=rows), rng.integers(3, size=rows)
    points = centres[truth] + rng.normal(0, 0.1, (3, 40, 12))[who, truth]
    points += 0.25 * rng.standard_t(5, points.shape)
    return -10 * ((points[:, None] - centres) ** 2).sum(axis=2), truth, who


@pytest.mark.parametrize(("rows", "seeds"), [(1200, 3), (120, 30)])
def test_it_does_not_merge_near_words_that_a_good_classifier_tells_apart(rows, seeds):
    cases = [near_pairs(seed, rows=rows) for seed in range(seeds)]
    first, second = (
        np.mean([correct(g, speakers=who, bias=bias).labels != truth for g, truth, who in cases])
        for bias in ("none", "auto")
    )
    assert 0 < second < first + 0.003


@pytest.mark.parametrize("load", [datasets.load_digits, datasets.load_wine, datasets.load_breast_cancer])
@pytest.mark.parametrize("classifier", [GaussianNB(), LinearDiscriminantAnalysis()])
def test_it_is_harmless_on_other_kinds_of_classifier(load, classifier):
    X, truth = load(return_X_y=True)
    loglik = cross_val_predict(classifier, X, truth, method="predict_log_proba")
    assert np.mean(correct(loglik).labels != truth) <= np.mean(loglik.argmax(axis=1) != truth) + 0.003


def test_classes_that_form_no_clusters_are_left_alone_even_under_one_speaker():
    X, truth = datasets.load_digits(return_X_y=True)
    loglik = cross_val_predict(GaussianNB(), X, truth, method="predict_log_proba")
    assert np.array_equal(correct(loglik, speakers="one").labels, loglik.argmax(axis=1))


def test_with_no_speakers_it_moves_a_boundary_that_cuts_a_cluster():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=800)
    loglik = 6 * np.eye(4)[truth] + rng.normal(size=(800, 4)) + [4.5, 0, 0, 0]
    assert np.mean(loglik.argmax(axis=1) != truth) > 0.1
    assert np.mean(correct(loglik).labels != truth) < 0.01
