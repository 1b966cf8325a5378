from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isoword.model import posteriors
from isoword.model.forward import forward_scores
from isoword.model.posteriors import Labels
from isoword.model.word_hmm import word_hmm
from isoword.training.objectives import mce, mer, mmi
from isoword.training.refine import LEAST_WEIGHT, refine, weigh
from isoword.training.updates import gradients
from random_models import random_fit

OBJECTIVES = {
    "mmi": partial(mmi, scale=0.3),
    "bmmi": partial(mmi, scale=0.3, margin=1.0),
    "mer": partial(mer, scale=0.3),
    "mce": partial(mce, eta=0.5, zeta=0.2, alpha=0.3),
}
seeded = given(seed=st.integers(0, 10_000))
quick = settings(max_examples=15, deadline=None, derandomize=True)


def rows(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(-500, 4, (6, 4)), rng.integers(4, size=6)


@pytest.mark.parametrize("name", OBJECTIVES)
@quick
@seeded
def test_gradient_by_the_scores(name, seed):
    (g, true), objective = rows(seed), OBJECTIVES[name]
    slopes = [(objective(g + h, true)[0] - objective(g - h, true)[0]) / 2e-5 for h in 1e-5 * np.eye(4)]
    np.testing.assert_allclose(objective(g, true)[1], np.transpose(slopes), atol=1e-7)


@quick
@seeded
def test_mce_is_the_posterior_under_the_papers_conditions(seed):
    g, true = rows(seed)
    joint = np.exp(g + 500) * np.where(np.arange(4) == true[:, None], 1, 1 / 3)
    np.testing.assert_allclose(
        mce(g, true, eta=1, zeta=1)[0], joint[range(6), true] / joint.sum(1), atol=1e-12
    )


@quick
@seeded
def test_the_gradients_of_mer_and_mmi_differ_by_the_posterior(seed):
    g, true = rows(seed)
    odds = np.exp(0.3 * (g + 500))
    posterior = odds[range(6), true] / odds.sum(axis=1)
    np.testing.assert_allclose(mer(g, true, scale=0.3)[1], posterior[:, None] * mmi(g, true, scale=0.3)[1])


@pytest.mark.parametrize("name", OBJECTIVES)
def test_gradient_through_to_means_variances_and_weights(name, monkeypatch):
    monkeypatch.setattr(posteriors, "NEGLIGIBLE", 0.0)
    rng = np.random.default_rng(0)
    fit, objective = random_fit(rng, 4), OBJECTIVES[name]
    pool, speech, true = fit.pool, fit.data.speech, fit.data.word
    _, weights = objective(forward_scores(pool, fit.chains, speech).astype(float), true)
    labels = Labels(*np.indices(weights.shape).reshape(2, -1), weights.ravel())
    found = gradients(pool, fit.statistics(labels).gaussians)

    def value(by_mean=0.0, by_deviation=0.0, by_logit=0.0):
        mixture = pool.weights * np.exp(by_logit)
        moved = replace(
            pool,
            means=pool.means + by_mean * np.sqrt(pool.variances),
            variances=pool.variances * np.exp(2 * by_deviation),
            weights=mixture / pool.by_state(mixture)[pool.state],
        )
        models = [word_hmm(moved, fit.chains, word) for word in range(4)]
        return objective(
            np.array([[m.score(speech[u].astype(float)) for m in models] for u in range(4)]), true
        )[0].sum()

    for key, gradient in zip(("by_mean", "by_deviation", "by_logit"), found, strict=True):
        step = 1e-5 * rng.normal(size=gradient.shape)
        assert (gradient * step).sum() == pytest.approx(
            (value(**{key: step}) - value(**{key: -step})) / 2, rel=5e-3
        )


@pytest.mark.parametrize("update", ["ebw", "gpd"])
@pytest.mark.parametrize("system", ["mle", "mce", "mmi", "bmmi", "mer"])
def test_each_update_improves_each_objective(system, update):
    fit, _ = refine(random_fit(np.random.default_rng(1), 80), "mle", update=update, iterations=3)
    fit, steps = refine(fit, system, update=update, iterations=3)
    assert np.all(np.diff([step["objective"] for step in steps]) > 0)
    assert [step["utterances"] for step in steps] == [80] * 4
    assert (fit.pool.variances > 0).all()
    np.testing.assert_allclose(fit.pool.by_state(fit.pool.weights), 1)


def test_a_large_corpus_is_scored_on_a_sample_but_estimated_on_all(monkeypatch):
    fit = random_fit(np.random.default_rng(1), 80)
    whole, _ = refine(fit, "mle", update="ebw", iterations=1)
    monkeypatch.setattr("isoword.training.refine.MOST_SCORED", 30)
    monkeypatch.setattr("isoword.training.refine.MOST_WATCHED", 30)
    np.testing.assert_array_equal(
        refine(fit, "mle", update="ebw", iterations=1)[0].pool.means, whole.pool.means
    )
    _, steps = refine(whole, "mmi", update="ebw", iterations=1)
    assert [step["utterances"] for step in steps] == [30, 30]
    assert steps[1]["objective"] > steps[0]["objective"]
    _, reseeded = refine(whole, "mmi", update="ebw", iterations=0, seed=1)
    assert reseeded[0]["objective"] != steps[0]["objective"]


def test_competitors_drawn_by_lot_have_their_own_weight_on_average():
    gradient = np.tile([-0.5, 0.551, -0.04, -0.01, -0.001], (20_000, 1))
    rows = np.arange(len(gradient)), np.zeros_like(gradient), np.ones(len(gradient), int)
    labels = weigh(gradient, rows, np.random.default_rng(0))
    np.testing.assert_allclose(
        np.bincount(labels.word, labels.weight) / len(gradient), gradient[0], atol=1e-3
    )
    np.testing.assert_allclose(np.bincount(labels.utterance, labels.weight), 0, atol=1e-12)
    assert np.abs(labels.weight).min() == LEAST_WEIGHT
