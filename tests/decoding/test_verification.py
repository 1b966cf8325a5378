import numpy as np
import pytest
import soundfile
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.metrics.pairwise import paired_cosine_distances

import isoword
from isoword.corpus.stretches import read_junk
from isoword.model.frame_fits import frame_fits
from isoword.model.runs import Runs
from isoword.model.verifier import MEASURES
from isoword.training.calibration import best_scale
from isoword.training.junk_weights import WEIGHTS, WEIGHTS_WITH_ENCODER
from random_models import random_model, random_speech
from tones import RATE, say

WORDS = ["ase", "eso", "ias", "oi", "sai"]
OTHER_WORDS = ["esi", "aio", "soe", "iea", "oso"]


def said(words, takes, seed, voice=1):
    rng = np.random.default_rng(seed)
    return [(say(word, voice, rng), RATE) for word in takes * words]


def confidences(recognizer, audio, **options):
    return np.array([answer.confidence for answer in recognizer.recognize(audio, **options)])


@pytest.fixture(scope="module")
def recognizer():
    """One speaker, with three takes of each word."""
    return isoword.train(said(WORDS, 3, seed=0), 3 * WORDS)


def test_new_takes_get_a_high_confidence_and_other_words_a_low_one(recognizer):
    assert np.median(confidences(recognizer, said(WORDS, 4, seed=1))) > 0.8
    assert np.mean(confidences(recognizer, said(OTHER_WORDS, 4, seed=1)) > 0.5) <= 0.2


@pytest.mark.parametrize("slope", [0.5, 0, -0.5, -1])
def test_no_coloured_noise_passes(recognizer, slope):
    rng, noises = np.random.default_rng(0), []
    for seconds, level in [(0.5, 0.3), (1, 0.001), (3, 0.03), (10, 0.1)]:
        spectrum = np.fft.rfft(rng.standard_normal(int(seconds * RATE)))
        noise = np.fft.irfft(spectrum * np.linspace(20, RATE / 2, len(spectrum)) ** slope)
        noises.append((level * noise / noise.std(), RATE))
    assert confidences(recognizer, noises).max() < 0.1


def test_words_said_without_a_pause_are_no_word(recognizer):
    assert confidences(recognizer, said(["aseeso", "oiias", "saioiase"], 2, seed=2)).max() < 0.5


def test_a_narrowed_vocabulary_rejects_the_models_other_words(recognizer):
    narrow = recognizer.with_words(WORDS[:2])
    assert np.median(confidences(narrow, said(WORDS[:2], 4, seed=3))) > 0.8
    assert confidences(narrow, said(WORDS[2:], 4, seed=3)).max() < 0.1
    alone = recognizer.with_words(WORDS[:1])
    own, other = confidences(alone, said(WORDS[:2], 1, seed=3))
    assert other < 0.1 < 0.5 < own


def test_a_phone_model_verifies_words_that_training_lacks():
    audio = [clip for voice in range(3) for clip in said(WORDS + OTHER_WORDS, 1, voice, voice)]
    phones = isoword.train(audio, 3 * (WORDS + OTHER_WORDS), lexicon="letters")
    unseen = phones.with_words(["oas", "sie"])
    assert np.median(confidences(unseen, said(["oas", "sie"], 4, seed=4))) > 0.5
    assert confidences(unseen, said(["eao", "isa", "ase"], 2, seed=4)).max() < 0.5

    # A trained word that sounds like one of the vocabulary is no rival of it.
    renamed = phones.with_words(["ace", "sie"], lexicon={"ace": [("a", "s", "e")]})
    take = said(["ase"], 1, seed=5)
    assert confidences(renamed, take) == confidences(phones.with_words(["ase", "sie"]), take)


def test_a_confidence_depends_on_no_other_clip_and_survives_saving(recognizer, tmp_path):
    audio = [*said(WORDS + OTHER_WORDS, 1, seed=6), (np.zeros(RATE), RATE), (np.arange(300.0) % 7, RATE)]
    together = confidences(recognizer, audio)
    assert together[-2:].tolist() == [0, 0]
    np.testing.assert_allclose(together, [confidences(recognizer, [clip])[0] for clip in audio], atol=1e-4)
    recognizer.save(tmp_path / "model")
    assert confidences(isoword.load(tmp_path / "model"), audio).tolist() == together.tolist()


def test_frame_fits_are_the_mixtures_densities():
    rng = np.random.default_rng(0)
    (pool, chains), speech = random_model(rng), random_speech(rng, [40, 2, 33])
    fits = frame_fits(pool, chains, speech, np.array([1, 3, 3]))
    gaussians = norm.logpdf(speech.frames[:, None], pool.means, np.sqrt(pool.variances)).sum(axis=2)
    states = np.column_stack(
        [logsumexp(gaussians, b=pool.weights * (pool.state == s), axis=1) for s in range(pool.states)]
    )
    np.testing.assert_allclose(fits.total * np.log(2), logsumexp(states, axis=1), atol=1e-3)
    np.testing.assert_allclose(fits.silence * np.log(2), states[:, 0], atol=1e-3)
    np.testing.assert_allclose(fits.own * np.log(2), states[np.arange(75), fits.state], atol=1e-3)
    means = np.array(
        [np.average(pool.means, 0, pool.weights * (pool.state == s)) for s in range(pool.states)]
    )
    frames, own = (
        (x - means.mean(axis=0)) / np.sqrt(pool.variances.mean(axis=0))
        for x in (speech.frames, means[fits.state])
    )
    np.testing.assert_allclose(fits.cosine, 1 - paired_cosine_distances(frames, own), atol=1e-4)
    np.testing.assert_allclose(fits.distance, ((frames - own) ** 2).mean(axis=1), atol=1e-4)
    assert fits.position[40:42].tolist() == [-1, -1]  # too short for its word
    assert set(chains.word[chains.chain[fits.position[:40]]]) == {1}


@pytest.mark.parametrize("seed", range(5))
def test_runs_equal_a_loop_over_utterances(seed):
    rng = np.random.default_rng(seed)
    parts = [rng.normal(size=n) for n in rng.choice([0, 1, 2, 5, 9], 12)]
    runs, values = Runs(np.repeat(np.arange(12), list(map(len, parts))), 12), np.concatenate(parts)
    assert runs.max(values).tolist() == [part.max() if len(part) else 0 for part in parts]
    np.testing.assert_allclose(runs.mean(values), [part.mean() if len(part) else 0 for part in parts])
    windows = [part[max(min(t - 1, len(part) - 3), 0) :][:3] for part in parts for t in range(len(part))]
    np.testing.assert_allclose(runs.moving_mean(values, 3), list(map(np.mean, windows)), atol=1e-4)


@pytest.mark.parametrize("scale", [0.015, 0.06])
def test_the_scale_that_drew_the_labels_is_found(scale):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 60, (3000, 5))
    truth = (scale * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    assert best_scale(scores - scores[np.arange(3000), truth, None], 0.03) == pytest.approx(scale, rel=0.12)


def test_the_users_junk_is_rejected_more_surely(recognizer, tmp_path):
    near_misses = ["asi", "oe"]  # each differs from a word in its last phone
    for n, (samples, rate) in enumerate(said(near_misses, 10, seed=7)):
        soundfile.write(tmp_path / f"{n}.wav", samples, rate)
    warned = isoword.train(said(WORDS, 3, seed=0), 3 * WORDS, junk=tmp_path)
    warned.save(tmp_path / "model")
    warned = isoword.load(tmp_path / "model")
    new_junk, words = said(near_misses, 5, seed=8), said(WORDS, 4, seed=8)
    assert confidences(warned, new_junk).mean() < confidences(recognizer, new_junk).mean() / 2
    assert np.median(confidences(warned, words)) > 0.8
    np.testing.assert_array_equal(warned.score(words), recognizer.score(words))


def test_long_junk_is_read_in_a_bounded_number_of_stretches(tmp_path):
    soundfile.write(tmp_path / "radio.wav", np.random.default_rng(0).uniform(-1, 1, 4000 * 1500), 4000)
    stretches = read_junk(str(tmp_path), sample_rate=4000, channel="mix")
    assert [len(stretch) for stretch in stretches] == 300 * [10_000]


def test_junk_that_holds_nothing_is_refused_and_too_little_is_named(tmp_path, caplog):
    audio, words = said(WORDS[:2], 2, seed=0), 2 * WORDS[:2]
    with pytest.raises(isoword.IsowordError, match="needs recordings that hold some sound"):
        isoword.train(audio, words, junk=tmp_path)
    isoword.train(audio, words, junk=said(OTHER_WORDS, 1, seed=0))
    assert "the junk goes unused" in caplog.text


def test_every_weight_names_a_measure():
    assert {*WEIGHTS, *WEIGHTS_WITH_ENCODER} <= {*MEASURES, "constant"}


def test_a_named_or_enrolled_speaker_is_verified_too(recognizer):
    words, others = said(WORDS, 4, seed=9, voice=2), said(OTHER_WORDS, 1, seed=9, voice=2)
    enrolled = recognizer.with_profile(recognizer.enroll(said(WORDS, 1, seed=10, voice=2), WORDS))
    for found in confidences(recognizer, words + others, speakers="b"), confidences(enrolled, words + others):
        assert np.median(found[: len(words)]) > 0.8
        assert np.median(found[len(words) :]) < 0.2
