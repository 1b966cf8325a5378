from dataclasses import replace

import numpy as np
import pytest

from isoword.features.given import GivenFrames
from isoword.features.projection import project
from isoword.features.speech import Speech
from isoword.model.fmllr import Auxiliary, apply_transforms, best_transform, estimate_transforms, expected
from isoword.model.posteriors import Labels
from isoword.model.statistics import Moments
from isoword.model.tying import GENERIC, Tying
from isoword.model.word_hmm import word_hmm
from isoword.training.baum_welch import baum_welch
from isoword.training.data import TrainingSet, WordModels
from isoword.training.examples import Examples
from isoword.training.lda import discriminant_matrix
from isoword.training.mixtures import split
from isoword.training.tree import SMOOTHING_FRAMES, grow_tree
from isoword.training.variances import pooled_variance, smoothed_variance
from random_models import random_fit, random_model


def sampled(pool, chains, word, count):
    """Utterances drawn by hmmlearn, each cut where it leaves its word."""
    hmm = word_hmm(pool, chains, word)
    draws = [hmm.sample(40, random_state=seed) for seed in range(count)]
    return [
        frames[states < hmm.n_components - 1]
        for frames, states in draws
        if states[-1] == hmm.n_components - 1
    ]


def test_em_raises_the_likelihood():
    history = baum_welch(random_fit(np.random.default_rng(0), 200), 8).monitor_.history
    assert len(history) == 8
    assert np.all(np.diff(history) > 0)


def test_em_finds_the_model_that_made_the_data():
    rng = np.random.default_rng(0)
    words = [[("a",)]]
    pool, chains = random_model(rng, words=words, mixtures=1, dimensions=3, silence=False)
    true = replace(pool, means=4 * pool.means, transitions=np.tile([0.75, 0.2499, 0.0001], (pool.states, 1)))
    utterances = sampled(true, chains, 0, 150)
    data = TrainingSet(
        Speech.of(utterances, np.zeros(len(utterances), int)), np.zeros(len(utterances), int), words
    )
    start = replace(pool, means=true.means + rng.normal(size=true.means.shape))
    found = baum_welch(WordModels(None, chains, start, data), 6).pool
    np.testing.assert_allclose(found.means[2:], true.means[2:], atol=0.25)
    np.testing.assert_allclose(found.variances[2:], true.variances[2:], rtol=0.3)
    np.testing.assert_allclose(found.transitions[2:4, 0], 0.75, atol=0.05)
    np.testing.assert_allclose(found.means[:2], start.means[:2])  # states that no frame visits stay put


def test_splitting_keeps_each_states_mean():
    rng = np.random.default_rng(0)
    pool, _ = random_model(rng)
    more = split(pool, np.full(pool.states, 4), rng)
    assert np.diff(more.first).tolist() == np.minimum(2 * np.diff(pool.first), 4).tolist()
    np.testing.assert_allclose(*(p.by_state(p.weights[:, None] * p.means) for p in (pool, more)))


def test_the_tree_finds_the_context_that_matters_and_covers_unseen_ones():
    words = [[tuple(word)] for word in ("pa", "ba", "ma", "ap", "an", "nb")]
    untied = Tying.untied(list("apbmn"), np.ones(5, int), silence=True)
    sounds = {"#": 0, "a": 5, "p": 10, "b": 10.2, "m": 20, "n": 20.2}
    means = np.array([sounds[p] for ways in words for p in ("#", *ways[0], "#")], float)
    means[[2, 6]] += 3  # "a" sounds different after the stops
    means[10] -= 3  # and after a nasal
    positions = Moments(100 * np.column_stack([np.ones(len(means)), means, means**2 + 1]))
    tied = grow_tree(untied, words, positions, untied.states + 2)

    def state(word, place):
        return tied.chains([[tuple(word)]]).state[1 + place]

    assert tied.states == untied.states + 2
    assert state("pa", 1) == state("ba", 1) == state("mpa", 2)
    assert len({state("pa", 1), state("ma", 1), state("ap", 0)}) == 3
    assert state("xa", 0) == GENERIC


def test_lda_finds_the_direction_that_separates_the_states():
    rng = np.random.default_rng(0)
    state = np.repeat([2, 3], 3000)
    shared = rng.normal(0, 5, 6000)
    frames = np.column_stack([shared + state + rng.normal(0, 0.2, 6000), shared])
    speech = Speech.of([frames], np.zeros(1, int))
    best = project(speech, discriminant_matrix(speech, np.arange(6000), state, 0)).frames[:, 0]
    assert max(np.mean((best > 0) == (state == k)) for k in (2, 3)) > 0.98


def test_the_models_own_statistics_give_the_identity():
    pool, _ = random_model(np.random.default_rng(0))
    np.testing.assert_allclose(best_transform(expected(pool)), np.eye(5, 6), atol=1e-9)


def test_the_transform_is_where_the_gradient_vanishes():
    rng = np.random.default_rng(0)
    prior = expected(random_model(rng)[0])
    frames, k, G = Auxiliary(prior.frames, prior.k + rng.normal(size=prior.k.shape), prior.G)
    W = best_transform(Auxiliary(frames, k, G), sweeps=2000)
    volume = frames * np.pad(np.linalg.inv(W[:, :-1]).T, ((0, 0), (0, 1)))
    np.testing.assert_allclose(volume + k - np.einsum("ia,iab->ib", W, G), 0, atol=1e-4)


@pytest.mark.parametrize(("count", "least", "most"), [(200, 0.0, 0.3), (3, 0.7, 0.99), (1, 0.999, 1.001)])
def test_adaptation_undoes_a_distortion_as_far_as_its_speech_allows(count, least, most):
    rng = np.random.default_rng(0)
    pool, chains = random_model(rng, words=[[("a", "b")]], dimensions=3, silence=False)
    pool = replace(pool, means=5 * pool.means)
    utterances = [frames for frames in sampled(pool, chains, 0, 220) if len(frames) > 5][:count]
    clean = Speech.of(utterances, np.zeros(len(utterances), int))
    heard = project(clean, np.eye(3, 4) + rng.normal(0, 0.15, (3, 4)))
    labels = Labels.of(np.zeros(len(clean), int))
    transforms = estimate_transforms(pool, chains, heard, labels, aligned_on=heard, prior_frames=300)
    mended = apply_transforms(heard, transforms)
    assert (
        least
        <= np.abs(mended.frames - clean.frames).mean() / np.abs(heard.frames - clean.frames).mean()
        <= most
    )


def test_only_a_speakers_later_takes_of_a_word_get_random_voices():
    rng = np.random.default_rng(0)
    said = [(0, "a")] * 7 + [(0, "b")] * 5 + [(1, "a")] * 5 + [(0, "a")]
    clips = [{"given": frames} for frames in rng.normal(size=(len(said), 20, 10))]
    speakers, words = [f"s{who}" for who, _ in said], [word for _, word in said]
    examples = Examples([GivenFrames(10)], clips, words, speakers, ids=list(map(str, range(len(said)))))
    data = examples.training_set(warped=True, seed=0)
    varied = examples.with_random_voices(data, seed=0).speech
    change = np.array([np.std(varied[u] - data.speech[u]) for u in range(len(varied))])
    assert np.flatnonzero(change).tolist() == [18 * c + u for c in range(3) for u in (5, 6, 17)]
    assert change.max() < 0.5


def test_the_m_step_gives_the_map_estimates_for_states_of_unequal_size():
    fit = random_fit(np.random.default_rng(0), 200)
    start, found, pool = fit.pool, fit.statistics().gaussians, baum_welch(fit, 1).pool
    assert len(set(np.diff(start.first))) > 1
    counts, seen = found.count + 1, found.count > 5
    np.testing.assert_allclose(pool.weights, counts / np.bincount(start.state, counts)[start.state])
    np.testing.assert_allclose(pool.means[seen], found.mean[seen], atol=1e-3)
    pooled = found.scatter.sum(axis=0) / found.count.sum()
    expected = np.maximum((found.scatter + 30 * pooled) / (found.count[:, None] + 30), pooled / 2)
    np.testing.assert_allclose(pool.variances, expected, rtol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_the_trees_first_split_gains_the_most_likelihood(seed):
    rng = np.random.default_rng(seed)
    words = [[(before, "a", after)] for before in "bcd" for after in "bcd"]
    untied = Tying.untied(list("abcd"), np.ones(4, int), silence=True)
    chains, around = untied.contexts(words)
    frames = [
        rng.normal(rng.normal(size=3), rng.uniform(0.3, 2, 3), (n, 3)) for n in rng.integers(60, 200, 45)
    ]
    positions = Moments(np.array([[len(x), *x.sum(axis=0), *(x * x).sum(axis=0)] for x in frames]))
    pooled = pooled_variance(positions.merged(chains.state, untied.states))

    def loglik(state):
        classes = positions.merged(np.unique(state, return_inverse=True)[1], len(set(state)))
        return -classes.count @ np.log(smoothed_variance(classes, pooled, SMOOTHING_FRAMES)).sum(axis=1) / 2

    tied = grow_tree(untied, words, positions, untied.states + 1)
    best = max(
        loglik(np.where((chains.state == root) & answers, -1, chains.state))
        for root in range(GENERIC + 1, untied.states)
        for question in tied.questions
        for answers in question[around].T
    )
    assert loglik(tied.chains(words).state) == pytest.approx(best, rel=1e-6)
