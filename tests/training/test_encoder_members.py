"""Training and recognising with an encoder, whose weights are random."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import isoword
from isoword.config import load_config
from isoword.features.choice import design_front_ends, extract
from isoword.features.copier import copier_for
from isoword.features.copy_store import read_copies, write_copies
from isoword.model.storage import save_model
from tiny_encoder import save_encoder
from tones import LEXICON, RATE, say

pytest.importorskip("onnxruntime")

WORDS = LEXICON[:4]


def spoken(voices, takes, seed):
    rng = np.random.default_rng(seed)
    rows = [((say(word, v, rng), RATE), word, f"s{v}") for v in voices for word in takes * WORDS]
    return [list(column) for column in zip(*rows, strict=True)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def recognizer(folder):
    audio, words, speakers = spoken(range(3), 2, 0)
    return isoword.train(audio, words, speakers=speakers, encoder=folder)


def test_each_encoder_member_recognises_new_speakers_alone(recognizer, tmp_path):
    audio, words, _ = spoken([4, 5], 2, 1)
    members = [member for member in recognizer.model.members if member.feature_set == 1]
    assert len(members) == 3
    for member in members:
        save_model(replace(recognizer.model, members=[member]), tmp_path / "model")
        assert [answer.word for answer in isoword.load(tmp_path / "model").recognize(audio)] == words


def test_scores_outlast_saving_and_pickling_and_ignore_the_batch(recognizer, tmp_path):
    audio, _, _ = spoken([4], 1, 1)
    scores = recognizer.score(audio)
    recognizer.save(tmp_path / "model")
    for copy in (isoword.load(tmp_path / "model"), pickle.loads(pickle.dumps(recognizer))):
        np.testing.assert_array_equal(copy.score(audio[2:3]), scores[2:3])


def test_threads_change_no_score(recognizer, folder):
    audio, words, speakers = spoken(range(3), 2, 0)
    again = isoword.train(audio, words, speakers=speakers, encoder=folder, threads=3)
    np.testing.assert_array_equal(again.score(audio[:4]), recognizer.score(audio[:4]))


def test_a_named_speaker_and_a_profile_work(recognizer):
    audio, words, speakers = spoken([4], 3, 1)
    assert [answer.word for answer in recognizer.recognize(audio, speakers=speakers)] == words
    enrolled = recognizer.with_profile(recognizer.enroll(audio[:8], words[:8]))
    assert [answer.word for answer in enrolled.recognize(audio[8:])] == words[8:]


@pytest.mark.parametrize("settings", [{}, {"model.augment": False}, {"model.silence": False}])
def test_one_take_of_each_word_is_enough(folder, settings):
    audio, words, _ = spoken([1], 1, 0)
    recognizer = isoword.train(audio, words, encoder=folder, settings=settings)
    assert [answer.word for answer in recognizer.recognize(spoken([1], 1, 1)[0])] == words


def copies_of(samples, encoder, utterances):
    config = load_config(None, {"features.encoder": encoder})
    front_ends = design_front_ends(config["features"], RATE)
    return front_ends, copier_for(front_ends, config, utterances)(samples, extract(front_ends, samples))


def test_only_a_small_corpus_with_an_encoder_gets_dry_copies(folder):
    samples = say("oi", 0, np.random.default_rng(0))
    cases = [(None, 100), (str(folder), 100), (str(folder), 1500), (str(folder), 5000)]
    assert [sum(copy.dry for copy in copies_of(samples, *case)[1]) for case in cases] == [0, 4, 2, 0]


def test_a_dry_copy_knows_its_timing_after_it_is_stored(folder, tmp_path):
    samples = np.random.default_rng(0).normal(0, 1e-3, 2 * RATE).astype(np.float32)
    samples[round(1.3 * RATE)] = 1
    (_, encoder), copies = copies_of(samples, str(folder), 100)
    write_copies(tmp_path, ["mfcc", "encoder"], [("key", copies)])
    dry = [copy for copy in read_copies([tmp_path], ["mfcc", "encoder"], ["key"])[0] if copy.dry]
    assert sorted(copy.timing.speed > 1 for copy in dry) == [False, False, True, True]
    for copy in dry:
        click_s = encoder.times(encoder.loudness(copy.clip["encoder"]).argmax())
        assert copy.timing.in_original(click_s) == pytest.approx(1.3, abs=0.015)
