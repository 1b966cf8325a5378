"""The ensemble and the decoder, with a second front end that only this file knows of."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

import isoword
from isoword.config import load_config
from isoword.decoding.decoder import Decoder
from isoword.features.choice import extract
from isoword.features.front_end import FrontEnd
from isoword.features.mfcc import Mfcc
from isoword.model.forward import forward_scores
from isoword.model.storage import save_model
from isoword.training.examples import Examples
from isoword.training.recipe import train_model
from tones import LEXICON, RATE, say

WORDS = LEXICON[:5]


@dataclass(frozen=True)
class Spectrum(FrontEnd):
    """300 bins of a log spectrum, every 25 ms."""

    kind = "spectrum"
    sample_rate: int = RATE
    hop_s, first_s, dimensions = 0.025, 0.0125, 300

    def __call__(self, samples):
        frames = np.pad(samples, (0, -len(samples) % 200)).reshape(-1, 200) * np.hanning(200)
        return np.log(np.abs(np.fft.rfft(frames, 598)) + 0.1).astype(np.float16)

    def loudness(self, frames):
        return frames.max(axis=1)

    def fields(self):
        return {"sample_rate": self.sample_rate}

    @classmethod
    def from_fields(cls, fields):
        return cls(fields["sample_rate"])


def spoken(front_ends, voices, seed, silence_s=0.1):
    rng = np.random.default_rng(seed)
    rows = [(say(word, v, rng, silence_s=silence_s), word, f"s{v}") for v in voices for word in 3 * WORDS]
    audio, words, speakers = (list(column) for column in zip(*rows, strict=True))
    return audio, [extract(front_ends, samples) for samples in audio], words, speakers


@pytest.fixture(scope="module")
def model():
    config = load_config()
    front_ends = [Mfcc.design(RATE, config["features"]), Spectrum()]
    _, clips, words, speakers = spoken(front_ends, range(4), 0)
    return train_model(Examples(front_ends, clips, words, speakers, ids=words), config)


@pytest.fixture(scope="module")
def decoder(model):
    return Decoder(model, model.pronunciations(model.vocabulary))


def test_a_second_front_ends_members_recognise_on_their_own(model, tmp_path):
    own = [member for member in model.members if member.feature_set == 1]
    save_model(replace(model, members=own), tmp_path / "model")
    audio, _, words, _ = spoken([], [4, 5], 1, silence_s=0.6)
    answers = isoword.load(tmp_path / "model").recognize(audio)
    assert np.mean([answer.word == word for answer, word in zip(answers, words, strict=True)]) > 0.9


def test_all_front_ends_are_trimmed_to_the_same_times(model):
    _, clips, _, speakers = spoken(model.front_ends, [4], 1, silence_s=0.6)
    observations = model.observe(clips, speakers)
    mfcc, spectrum = observations.sets
    np.testing.assert_array_equal(mfcc.bounds, spectrum.bounds)
    assert np.corrcoef(mfcc.loudness, spectrum.loudness)[0, 1] > 0.85
    np.testing.assert_allclose(model.clock.times(observations.first_frame), 0.6 - 0.2, atol=0.04)
    np.testing.assert_array_equal(mfcc[0][0], clips[0]["mfcc"][observations.first_frame[0]])


def test_members_differ_and_each_recognises_new_speakers(model, decoder):
    _, clips, words, speakers = spoken(model.front_ends, [4, 5], 1)
    normalised = model.normalise(model.observe(clips, speakers))
    scores = [
        forward_scores(member.pool, decoder.chains(m), member.features(normalised))
        for m, member in enumerate(model.members)
    ]
    assert len({float(own.sum()) for own in scores}) == len(model.members)
    for own in scores:
        assert np.mean(np.array(model.vocabulary)[own.argmax(axis=1)] == words) > 0.9
    first = [m for m, member in enumerate(model.members) if not member.adaptive]
    mean = np.average([scores[m] for m in first], axis=0, weights=[model.members[m].weight for m in first])
    np.testing.assert_allclose(decoder.first_pass(model.observe(clips, speakers)), mean, rtol=1e-5)


def test_a_speakers_state_serves_other_utterances_one_at_a_time(model, decoder):
    heard, later = (model.observe(*spoken(model.front_ends, [4], seed)[1::2]) for seed in (1, 2))
    states = decoder.estimate_speakers(heard, decoder.first_pass(heard))
    together = decoder.adapted_pass(later, states)
    np.testing.assert_array_equal(decoder.adapted_pass(later.take(np.array([3])), states), together[3:4])
    assert [model.vocabulary[w] for w in together.argmax(axis=1)] == 3 * WORDS
