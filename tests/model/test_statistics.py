import numpy as np
import pytest

from isoword.model import posteriors
from isoword.model.posteriors import Labels
from isoword.model.statistics import accumulate
from isoword.model.word_hmm import word_hmm
from isoword.parallel import using_threads
from random_models import random_model, random_speech


@pytest.mark.parametrize(("negligible", "tolerance"), [(0.0, 2e-3), (posteriors.NEGLIGIBLE, 0.15)])
@pytest.mark.parametrize("word", [0, 1, 3])
def test_e_step_equals_hmmlearn(monkeypatch, word, negligible, tolerance):
    monkeypatch.setattr(posteriors, "NEGLIGIBLE", negligible)
    rng = np.random.default_rng(word)
    pool, chains = random_model(rng)
    speech = random_speech(rng, [30, 45, 70])
    ours = accumulate(pool, chains, speech, Labels.of(np.full(3, word)))

    hmm = word_hmm(pool, chains, word)
    hmm._check()
    stock, loglik = hmm._do_estep(speech.frames.astype(float), speech.lengths)
    state = chains.state[chains.positions.words[word] : chains.positions.words[word + 1]]

    def pooled(values):
        table = np.zeros(pool.padded(pool.means if values.ndim == 3 else pool.weights).shape)
        np.add.at(table[:, : hmm.n_mix], state, values[:-1])
        return table[pool.slots]

    found = ours.gaussians
    about_old_mean = found.squares - 2 * pool.means * found.sum + found.count[:, None] * pool.means**2
    assert ours.loglik.sum() == pytest.approx(loglik, rel=1e-6)
    np.testing.assert_allclose(found.count, pooled(stock["post_mix_sum"]), atol=tolerance)
    np.testing.assert_allclose(found.sum, pooled(stock["m_n"]), atol=tolerance)
    np.testing.assert_allclose(about_old_mean, pooled(stock["c_n"]), atol=4 * tolerance)
    for move in range(3):
        counts = np.diagonal(stock["trans"][:-1, :-1], move)
        expected = np.bincount(state[: len(counts)], counts, pool.states)
        np.testing.assert_allclose(ours.transitions[:, move], expected, atol=2e-3)


def test_statistics_are_linear_in_the_weights_and_ignore_threads():
    rng = np.random.default_rng(0)
    pool, chains = random_model(rng)
    speech = random_speech(rng, rng.integers(20, 90, 400))
    labels = Labels.of(rng.integers(4, size=400))
    once = accumulate(pool, chains, speech, labels).gaussians.table
    with using_threads(3):
        twice = accumulate(pool, chains, speech, labels._replace(weight=2 * labels.weight)).gaussians.table
    np.testing.assert_array_equal(2 * once, twice)
