"""Each setting that shapes a model, alone at the ends of its range."""

from typing import Annotated, get_args, get_origin

import numpy as np
import pytest

import isoword
from isoword.settings import setting_types
from tones import LEXICON


def ends(kind):
    if get_origin(kind) is Annotated and get_args(kind)[0] is int:
        return [get_args(kind)[1].ge, get_args(kind)[1].le]
    return [False] if kind is bool else [end for option in get_args(kind) for end in ends(option)]


SHAPING = ("features.", "model.", "corpus.sample_rate")
CASES = [(key, end) for key, kind in setting_types().items() if key.startswith(SHAPING) for end in ends(kind)]
REFUSED = {
    ("features.window_ms", 5): "hop_ms can't exceed",
    ("features.hop_ms", 50): "hop_ms can't exceed",
    ("model.states", 100): "too short for its word's states",
}


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Empty filters")
@pytest.mark.parametrize(("key", "value"), CASES)
def test_it_trains_a_recogniser_or_says_why_not(speak, key, value):
    audio, words, speakers = speak([0, 1], LEXICON[:3])
    options = {"speakers": speakers, "lexicon": "letters", "settings": {key: value}}
    if (key, value) in REFUSED:
        with pytest.raises(isoword.IsowordError, match=REFUSED[key, value]):
            isoword.train(audio, words, **options)
        return
    recognizer = isoword.train(audio, words, **options)
    assert np.isfinite(recognizer.score(audio, speakers=speakers)).all()
    assert [answer.word for answer in recognizer.recognize(audio, speakers=speakers)] == words
