import numpy as np
import pytest

import isoword
from tones import LEXICON, RATE, say


def spoken(voices, words=LEXICON, takes=3, seed=0):
    rng = np.random.default_rng(seed)
    rows = [((say(word, v, rng), RATE), word, f"s{v}") for v in voices for word in takes * list(words)]
    return [list(column) for column in zip(*rows, strict=True)]


@pytest.fixture(scope="session")
def speak():
    """Gives audio, words and speakers."""
    return spoken


@pytest.fixture(scope="session")
def recognizer():
    audio, words, speakers = spoken(range(4))
    return isoword.train(audio, words, speakers=speakers, lexicon="letters")
