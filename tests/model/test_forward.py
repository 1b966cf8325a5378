import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from isoword.features.speech import Speech
from isoword.model.forward import forward_scores
from isoword.model.posteriors import Labels, posteriors
from isoword.model.tying import Tying
from isoword.model.word_hmm import word_hmm
from isoword.parallel import using_threads
from random_models import WORDS, random_model, random_speech


def hmmlearn_scores(pool, chains, speech):
    models = [word_hmm(pool, chains, word) for word in range(chains.words)]
    return np.array([[m.score(speech[u].astype(float)) for m in models] for u in range(len(speech))])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    lengths=st.lists(st.integers(1, 70), min_size=1, max_size=19),
    parts=st.integers(1, 4),
    dimensions=st.sampled_from([1, 5, 16, 39]),
    silence=st.booleans(),
)
def test_both_algorithms_equal_hmmlearn(seed, lengths, parts, dimensions, silence):
    rng = np.random.default_rng(seed)
    pool, chains = random_model(rng, parts=parts, dimensions=dimensions, silence=silence)
    speech = random_speech(rng, lengths, dimensions)
    expected = hmmlearn_scores(pool, chains, speech)
    np.testing.assert_allclose(forward_scores(pool, chains, speech), expected, rtol=1e-5)
    labels = Labels.of(rng.integers(chains.words, size=len(speech)))
    found = posteriors(pool, chains, speech, labels).loglik
    np.testing.assert_allclose(found, expected[labels.utterance, labels.word], rtol=1e-5)


@pytest.mark.parametrize("kind", ["long", "hopeless", "long and hopeless", "long and constant"])
def test_hard_utterances_equal_hmmlearn(kind):
    rng = np.random.default_rng(1)
    pool, chains = random_model(rng, dimensions=39)
    frames = rng.normal(size=(3000 if "long" in kind else 80, 39))
    frames = frames * 30 + 100 if "hopeless" in kind else frames * ("constant" not in kind)
    speech = Speech.of([frames], np.zeros(1, int))
    expected = hmmlearn_scores(pool, chains, speech)
    np.testing.assert_allclose(forward_scores(pool, chains, speech), expected, rtol=1e-5)
    found = posteriors(pool, chains, speech, Labels.of(np.array([1])))
    assert found.loglik[0] == pytest.approx(expected[0, 1], rel=1e-5)
    np.testing.assert_allclose(np.bincount(found.frame, found.weight), 1, atol=0.02)


def test_moves_that_hardly_ever_happen_equal_hmmlearn():
    rng = np.random.default_rng(6)
    pool, chains = random_model(rng)
    rare = pool.transitions * rng.choice([1, 1e-4, 1e-9], pool.transitions.shape)
    pool = replace(pool, transitions=rare / rare.sum(axis=1, keepdims=True))
    speech = random_speech(rng, [12, 13, 40, 90])  # the shortest must skip all the way
    expected = hmmlearn_scores(pool, chains, speech)
    np.testing.assert_allclose(forward_scores(pool, chains, speech), expected, rtol=1e-5)
    found = posteriors(pool, chains, speech, Labels.of(np.full(4, 3))).loglik
    np.testing.assert_allclose(found, expected[:, 3], rtol=1e-5)


def test_equals_the_sum_over_all_paths():
    rng = np.random.default_rng(2)
    pool, chains = random_model(rng, words=[[("a", "b"), ("b",)]], parts=1, dimensions=2)
    speech = random_speech(rng, [5], 2)
    gaussians = norm.pdf(speech[0][:, None], pool.means, np.sqrt(pool.variances)).prod(axis=2) * pool.weights
    density = np.array([np.bincount(pool.state, row) for row in gaussians])
    total = 0.0
    for chain in ([0, 2, 3, 0], [0, 3, 0]):
        for path in itertools.product(range(len(chain)), repeat=5):
            moves = np.diff(path)
            if path[0] <= 1 and path[-1] >= len(chain) - 2 and set(moves) <= {0, 1, 2}:
                states = np.array(chain)[list(path)]
                total += density[range(5), states].prod() * pool.transitions[states[:-1], moves].prod() / 4
    assert forward_scores(pool, chains, speech)[0, 0] == pytest.approx(np.log(total), rel=1e-6)


def test_a_score_depends_on_neither_company_nor_threads():
    rng = np.random.default_rng(3)
    pool, chains = random_model(rng)
    speech = random_speech(rng, rng.integers(5, 60, 300))
    with using_threads(3):
        together = forward_scores(pool, chains, speech)
    for subset in ([7], [299, 4, 11], range(5, 14), range(50, 69)):  # alone, in lanes, and both
        apart = forward_scores(pool, chains, speech.take(np.array(subset)))
        np.testing.assert_array_equal(apart, together[subset])


def test_a_word_without_a_chain_is_impossible():
    rng = np.random.default_rng(4)
    pool, _ = random_model(rng)
    chains = Tying.untied(["a", "b", "c"], np.full(3, 3), silence=True).chains([[], WORDS[0], []])
    scores = forward_scores(pool, chains, random_speech(rng, [20]))
    assert np.isfinite(scores[0]).tolist() == [False, True, False]


@pytest.mark.parametrize("utterances", [1, 18])
def test_a_large_vocabulary_equals_the_forward_backward_algorithm(utterances):
    rng = np.random.default_rng(5)
    words = [[tuple(rng.choice(list("abc"), rng.integers(1, 9)))] for _ in range(400)]
    pool, chains = random_model(rng, words=words)
    speech = random_speech(rng, rng.integers(8, 40, utterances))
    utterance, word = np.indices((utterances, len(words))).reshape(2, -1)
    expected = posteriors(pool, chains, speech, Labels(utterance, word, np.ones(len(word)))).loglik
    np.testing.assert_allclose(forward_scores(pool, chains, speech).ravel(), expected, rtol=1e-5)
