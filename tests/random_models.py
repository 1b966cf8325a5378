"""Random models and speech for the tests of the kernels."""

import numpy as np

from isoword.features.speech import Speech
from isoword.model.pool import Pool
from isoword.model.tying import Tying
from isoword.training.data import TrainingSet, WordModels

WORDS = [[("a", "b")], [("a", "b", "c"), ("a", "c")], [("c",)], [("b", "a", "b", "c", "a", "c", "b")]]


def random_model(rng, *, words=WORDS, parts=3, dimensions=5, mixtures=3, silence=True):
    phones = sorted({phone for ways in words for way in ways for phone in way})
    tying = Tying.untied(phones, np.full(len(phones), parts), silence=silence)
    state = np.repeat(np.arange(tying.states), rng.integers(1, mixtures + 1, tying.states))
    weights = rng.uniform(0.2, 1, len(state))
    pool = Pool(
        state,
        weights / np.bincount(state, weights)[state],
        rng.normal(size=(len(state), dimensions)),
        rng.uniform(0.5, 2, (len(state), dimensions)),
        rng.dirichlet([6, 4, 2], tying.states),
    )
    return pool, tying.chains(words)


def random_speech(rng, lengths, dimensions=5):
    return Speech.of([rng.normal(size=(n, dimensions)) for n in lengths], np.zeros(len(lengths), int))


def random_fit(rng, utterances=40, **options):
    """A random model, with speech that has nothing to do with it."""
    pool, chains = random_model(rng, **options)
    speech = random_speech(rng, rng.integers(15, 30, utterances), pool.means.shape[1])
    tying = Tying.untied(["a", "b", "c"], np.full(3, 3), silence=True)
    return WordModels(tying, chains, pool, TrainingSet(speech, np.arange(utterances) % len(WORDS), WORDS))
