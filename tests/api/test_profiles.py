import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import isoword
import tones
from isoword import IsowordError
from isoword.api import learner as learning
from isoword.decoding.variety import agreement_with, variety
from isoword.model.options import DECODING
from tones import LEXICON, RATE


@pytest.fixture
def stranger(speak, monkeypatch):
    """Speaks in a voice far from any in training."""
    monkeypatch.setattr(tones, "VOICES", [1.16])
    return lambda **options: speak([0], **options)[:2]


def errors(recognizer, audio, words):
    return sum(answer.word != word for answer, word in zip(recognizer.recognize(audio), words, strict=True))


def right_margin(recognizer, audio, words):
    """The mean lead of the true word over its best rival."""
    scores = recognizer.score(audio)
    is_true = np.array(recognizer.vocabulary) == np.array(words)[:, None]
    return np.mean(scores[is_true] - np.where(is_true, -np.inf, scores).max(axis=1))


def bytes_of(stored):
    stored.save(file := io.BytesIO())
    return file.getvalue()


def test_variety_is_the_number_of_equally_frequent_words():
    words = np.array([3, 3, 3, 3, 0, 1, 2, 0, 1, 2, 5, 5, 5, 7])
    speakers = np.repeat([0, 1, 2], [4, 6, 4])
    np.testing.assert_allclose(variety(words, speakers), [1, 3, 16 / 10])


@pytest.mark.parametrize(("words", "takes"), [(["oi"], 20), (["ase", "oase"], 10), (LEXICON[:5], 1)])
def test_naming_the_speaker_of_few_words_changes_nothing(recognizer, speak, words, takes):
    audio, _, _ = speak([4], words, takes)
    assert recognizer.recognize(audio, speakers="ann", nbest=3) == recognizer.recognize(audio, nbest=3)


def test_an_answer_that_only_adaptation_gives_is_not_sure():
    alone = 1000 * np.eye(10)[[*range(10), *range(10)]]
    adapted = np.vstack([alone[1], alone[1:]])
    agreement = agreement_with(alone, adapted, np.zeros(20, int), DECODING)
    np.testing.assert_allclose(agreement, [0.5] + 19 * [1])


def test_a_named_speakers_confidence_rests_partly_on_the_utterance_alone(recognizer, speak):
    twins = recognizer.with_words([*LEXICON, "twin"], lexicon={"twin": ["o i"]})
    audio, words, _ = speak([4], takes=1)
    decision = twins.decide(audio, speakers="ann")
    confidence = decision.confidence / decision.presence
    doubt = 10 / (10 + len(words))
    np.testing.assert_allclose(
        confidence, np.where(np.array(words) == "oi", (1 - doubt / 2) / 2, 1), atol=0.01
    )


def test_a_profile_helps_on_other_single_utterances(recognizer, stranger):
    audio, words = stranger(takes=2)
    later = stranger(takes=4, seed=1)
    unlabelled, labelled = recognizer.enroll(audio), recognizer.enroll(audio, words)
    margins = [right_margin(recognizer.with_profile(p), *later) for p in (None, unlabelled, labelled)]
    assert min(margins[1:]) > 1.2 * margins[0]
    assert (labelled.utterances, labelled.labelled, unlabelled.labelled, labelled.weight) == (16, 16, 0, 1)
    enrolled = recognizer.with_profile(labelled)
    np.testing.assert_array_equal(enrolled.score(later[0])[5:6], enrolled.score(later[0][5:6]))


def test_one_take_of_each_word_fits_a_model_of_one_speaker_to_another(speak, monkeypatch):
    model = isoword.train(*speak([0])[:2])
    monkeypatch.setattr(tones, "VOICES", [0.68])
    profile = model.enroll(*speak([0], takes=1)[:2])
    later = speak([0], seed=1)[:2]
    assert errors(model.with_profile(profile), *later) < errors(model, *later) / 2


@pytest.mark.parametrize("labelled", [False, True])
def test_a_profile_of_one_word_spoils_no_other(recognizer, speak, labelled):
    audio, words, _ = speak([4], ["oi"], 12)
    profile = recognizer.enroll(audio, words if labelled else None)
    assert profile.weight == pytest.approx(1 / 3.5)
    assert errors(recognizer.with_profile(profile), *speak([4], seed=1)[:2]) == 0


def test_labels_may_be_missing_in_another_case_or_outside_the_vocabulary(recognizer, speak):
    audio, words, _ = speak([4], takes=1)
    profile = recognizer.with_words(["oi", "ie"]).enroll(audio, [None, "", "OI", *words[3:]])
    assert (profile.utterances, profile.labelled) == (8, 6)


def test_a_profile_survives_its_file_the_models_file_and_another_vocabulary(recognizer, speak, tmp_path):
    audio, words, _ = speak([4], takes=1)
    profile = recognizer.enroll(audio, words)
    expected = recognizer.with_profile(profile).score(audio)
    profile.save(path := tmp_path / "ann")
    model = isoword.load(bytes_of(recognizer))
    with path.open("rb") as file:
        for source in (path, str(path), path.read_bytes(), file, isoword.load_profile(path)):
            np.testing.assert_array_equal(model.with_profile(source).score(audio), expected)
    columns = [recognizer.vocabulary.index(word) for word in ("oi", "ase")]
    new = ["oi", "ase", "sea"]
    for other in (model.with_profile(path).with_words(new), model.with_words(new).with_profile(path)):
        np.testing.assert_allclose(other.score(audio)[:, :2], expected[:, columns], rtol=1e-5)
    assert recognizer.profile is None


def test_a_profile_is_refused_by_another_model(recognizer, speak):
    audio, words, _ = speak([4], takes=1)
    with pytest.raises(IsowordError, match="made for another model"):
        isoword.train(audio, words, settings={"recommended.system": "mle"}).with_profile(
            recognizer.enroll(audio)
        )


def test_a_damaged_profile_gives_a_message_or_the_same_profile(recognizer, speak):
    audio, words, _ = speak([4], takes=1)
    whole, rng = bytes_of(recognizer.enroll(audio, words)), np.random.default_rng(0)
    for place in [*rng.integers(len(whole), size=30), *rng.integers(len(whole) - 900, len(whole), size=60)]:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << rng.integers(8)
        try:
            assert bytes_of(recognizer.with_profile(damaged).profile) == whole
        except IsowordError as error:
            assert "damaged" in str(error)

    arrays = dict(np.load(io.BytesIO(whole)))
    for change, message in [
        ({"isoword_profile": 2}, r"format 2.*upgrade"),
        ({"transform_0": np.eye(3)}, "damaged"),
        ({"weight": np.nan}, "damaged"),
        ({"mean_0": np.array([{}])}, "damaged"),
    ]:
        np.savez(file := io.BytesIO(), **arrays | change)
        with pytest.raises(IsowordError, match=message):
            recognizer.with_profile(file.getvalue())
    for other in (b"", pickle.dumps(arrays), bytes_of(recognizer)):
        with pytest.raises(IsowordError, match="not an isoword profile"):
            isoword.load_profile(other)


def test_a_profile_replaces_only_a_profile(recognizer, speak, tmp_path):
    profile = recognizer.enroll(speak([4], takes=1)[0])
    profile.save(tmp_path / "ann")
    profile.save(tmp_path / "ann")
    recognizer.save(tmp_path / "model")
    for path in (tmp_path / "model", tmp_path):
        with pytest.raises(IsowordError, match="is no profile"):
            profile.save(path)
    assert (tmp_path / "model").read_bytes() == bytes_of(recognizer)


def test_enrolment_needs_speech(recognizer, speak):
    audio, _, _ = speak([4], takes=1)
    silent = [(np.zeros(RATE), RATE), (np.ones(1), RATE)]
    assert bytes_of(recognizer.enroll([*silent, *audio])) == bytes_of(recognizer.enroll(audio))
    for arguments, message in [
        ([[]], "1 to 5,000"),
        ([silent], "no speech"),
        ([audio, ["oi"]], "but 1 words"),
    ]:
        with pytest.raises(IsowordError, match=message):
            recognizer.enroll(*arguments)


def teach(learner, audio, words, confidence=1.0):
    for clip, word in zip(audio, words, strict=True):
        learner.hear(clip, word, confidence)
    return learner


def test_a_learner_adapts_as_it_hears(recognizer, stranger):
    later = stranger(seed=1)
    learner = teach(recognizer.learner(), *stranger(takes=2))
    assert right_margin(learner.recognizer, *later) > right_margin(recognizer, *later)
    assert (learner.profile().utterances, learner.profile().labelled) == (16, 0)


def test_a_learner_ignores_unsure_words_and_a_word_repeated(recognizer, speak, monkeypatch):
    learner = teach(recognizer.learner(), *speak([4])[:2], confidence=0.5)
    teach(learner, *speak([4], ["oi"], 40)[:2])
    assert learner.profile() is None and learner.recognizer is recognizer
    teach(learner, *speak([4], takes=1)[:2])
    assert learner.profile().utterances == 7 + learning.MOST_TAKES
    monkeypatch.setattr(learning, "MOST_CLIPS", 12)
    assert teach(learner, *speak([4])[:2]).profile().utterances == 12


def test_a_learner_goes_on_from_a_profile(recognizer, speak, monkeypatch):
    first = recognizer.enroll(*speak([4], takes=1)[:2])
    enrolled = recognizer.with_profile(first)
    monkeypatch.setattr(tones, "VOICES", [1.12])
    learner, later = teach(enrolled.learner(), *speak([0])[:2]), speak([0], seed=1)[:2]
    assert (learner.profile().utterances, learner.profile().labelled) == (8 + 24, 8)
    assert right_margin(learner.recognizer, *later) > right_margin(enrolled, *later)


def test_threads_may_share_a_recognizer(recognizer, speak):
    audio, words, _ = speak([4], takes=1)
    calls = [
        lambda r: r.recognize(audio[:1]),
        lambda r: r.recognize(audio, speakers="ann"),
        lambda r: r.with_profile(r.enroll(audio, words)).recognize(audio),
    ]
    fresh = isoword.load(bytes_of(recognizer), threads=2)  # nothing of it is built yet
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda call: call(fresh), 2 * calls))
    assert answers == 2 * [call(recognizer) for call in calls]
