"""A stored model of format 2, with pitch, a network, a verifier and junk; and a profile of format 1."""

from pathlib import Path

import numpy as np
import pytest

import isoword
from tones import RATE, say

HERE = Path(__file__).parent

# What the release that wrote the files gave.
ALONE = [
    [-11741.6, -12252.3, -12338.8],
    [-8219.2, -7922.1, -7519.1],
    [-7778.1, -7134.8, -7500.6],
]
ADAPTED = [
    [-7193.1, -7744.9, -8032.8],
    [-5751.9, -5227.7, -4676.7],
    [-5322.7, -4402.5, -4857.5],
]
WITH_PROFILE = [
    [-7132.7, -7756.3, -8053.6],
    [-5783.0, -5226.1, -4634.1],
    [-5350.1, -4365.0, -4858.0],
]
CONFIDENCES = [0.993, 0.784, 0.674, 0.09, 0.042, 0.178]


@pytest.fixture(params=["as stored", "saved again"])
def stored(request, tmp_path):
    recognizer = isoword.load(HERE / "format-2.model")
    if request.param == "as stored":
        return recognizer
    recognizer.save(tmp_path / "model")
    return isoword.load(tmp_path / "model")


def test_its_scores_are_what_they_always_were(stored):
    rng = np.random.default_rng(1)
    audio = [(say(word, 4, rng), RATE) for word in 2 * ["ase", "oi", "ie"]]
    np.testing.assert_allclose(stored.score(audio[:3]), ALONE, rtol=1e-3)
    np.testing.assert_allclose(stored.score(audio, speakers="one")[:3], ADAPTED, rtol=2e-3)
    enrolled = stored.with_profile(HERE / "format-1.profile")
    np.testing.assert_allclose(enrolled.score(audio[:3]), WITH_PROFILE, rtol=1e-3)


def test_its_confidences_are_what_they_always_were(stored):
    rng = np.random.default_rng(2)
    noises = {"ase": 0.02, "oi": 0.1, "ie": 0.2, "ise": 0.02, "oe": 0.05, "so": 0.02}
    audio = [(say(word, 4, rng, noise=noise, silence_s=0.5), RATE) for word, noise in noises.items()]
    confidences = [answer.confidence for answer in stored.recognize(audio)]
    np.testing.assert_allclose(confidences, CONFIDENCES, atol=0.01)
