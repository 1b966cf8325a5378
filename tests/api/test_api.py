import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict, cross_val_score

import isoword
from isoword import IsowordError
from isoword.model.storage import load_model
from tones import LEXICON, RATE

MLE = {"recommended.system": "mle"}


def heard(recognizer, audio, **options):
    return [answer.word for answer in recognizer.recognize(audio, **options)]


@pytest.mark.parametrize("named", [False, True])
def test_recognises_new_speakers(recognizer, speak, named):
    audio, words, speakers = speak([4, 5], seed=1)
    assert heard(recognizer, audio, speakers=speakers if named else None) == words


def test_recognises_words_that_training_never_had(recognizer, speak):
    audio, words, _ = speak([4], ["asi", "eos", "sea"], 1)
    assert heard(recognizer.with_words(["asi", "eos", "sea", "oi"]), audio) == words
    renamed = recognizer.with_words(["007", "oi"], lexicon={"007": ["e o s", "s e a"]})
    assert heard(renamed, audio[1:]) == ["007", "007"]
    with pytest.raises(IsowordError, match="lacks the phones EH"):
        recognizer.with_words(["007"], lexicon={"007": ["EH S"]})


def test_an_unknown_speakers_file_is_scored_alone(recognizer, speak):
    audio, _, speakers = speak([4, 5], takes=1)
    alone = recognizer.score(audio[:1])
    np.testing.assert_array_equal(recognizer.score(audio)[:1], alone)
    np.testing.assert_array_equal(recognizer.score(audio[:1], speakers="s4"), alone)
    together = recognizer.score(audio, speakers=speakers)
    np.testing.assert_array_equal(together[:8], recognizer.score(audio[:8], speakers="any"))
    assert not np.array_equal(together[:1], alone)


def test_the_score_is_the_mean_of_hmmlearns_over_the_first_pass(recognizer, speak):
    (audio,), _, _ = speak([4], ["ias"], 1)
    scores = [recognizer.hmm("seo", member=m).score(recognizer.features(audio, member=m)) for m in (0, 1, 3)]
    assert recognizer.score([audio])[0, recognizer.vocabulary.index("seo")] == pytest.approx(
        np.mean(scores), rel=1e-5
    )
    _, path = recognizer.hmm("ias").decode(recognizer.features(audio))
    assert np.all(np.diff(path) >= 0)
    assert path[-1] >= recognizer.hmm("ias").n_components - 3


def test_nbest_rejection_and_priors(recognizer, speak):
    audio, _, _ = speak([4], ["oi"], 1)
    (answer,) = recognizer.recognize(audio, nbest=99)
    assert sorted(word for word, _ in answer.nbest) == sorted(LEXICON)
    assert sum(p for _, p in answer.nbest) == pytest.approx(answer.presence)
    assert answer.nbest[0] == ("oi", answer.confidence)
    twins = recognizer.with_words(["one", "won"], lexicon={"one": ["o i"], "won": ["o i"]})
    assert heard(twins, audio, reject=0.6) == [None]
    (answer,) = twins.recognize(audio, priors=[1, 3])
    assert answer.nbest == [("won", pytest.approx(0.75 * answer.presence))]
    assert recognizer.recognize([(np.ones(1), RATE)]) == [isoword.Recognition(None, 0.0, [])]
    assert recognizer.recognize([]) == []


def test_the_same_seed_gives_the_same_file_on_any_number_of_threads(recognizer, speak, tmp_path):
    audio, words, speakers = speak(range(4))
    recognizer.save(tmp_path / "a")
    isoword.train(audio, words, speakers=speakers, lexicon="letters", threads=3).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    np.testing.assert_array_equal(isoword.load(tmp_path / "a").score(audio), recognizer.score(audio))


def test_speakers_that_give_the_word_away_are_ignored(speak):
    audio, words, _ = speak(range(2))
    named, unnamed = (isoword.train(audio, words, speakers=s, settings=MLE) for s in (words, None))
    np.testing.assert_array_equal(named.score(audio), unnamed.score(audio))


@pytest.mark.parametrize("lexicon", [None, "letters"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"model.silence": False}, {"recommended.system": "mce"}, {"model.gaussians": 12, "model.states": 1}],
)
def test_awkward_training_data_gives_a_finite_model(speak, lexicon, settings, tmp_path):
    audio, words, _ = speak([0], ["ase", "oi"], 1)
    odd = [np.zeros(4000), np.ones(1), np.sign(audio[0][0]), np.zeros(300)]
    trained = isoword.train(
        [*audio, *((x, RATE) for x in odd)],
        [*words, "ie", "eso", "ase", "Ase"],
        lexicon=lexicon,
        settings=settings,
    )
    trained.save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert all(np.isfinite(x).all() for m in model.members for x in (m.matrix, *m.pool.packed))
    assert trained.vocabulary == ["ase", "eso", "ie", "oi"]
    assert heard(trained, audio) == words
    assert "3" in model.unused or settings.get("model.states") == 1


@pytest.mark.parametrize("level", [0.0, 0.01])
def test_a_muted_microphone_gets_no_word_and_changes_no_other_answer(recognizer, speak, level):
    audio, _, _ = speak([4], takes=1)
    muted = (np.full(RATE, level), RATE)
    assert recognizer.recognize([muted]) == [isoword.Recognition(None, 0.0, [])]
    with_it, without = (recognizer.recognize(clips, speakers="ann") for clips in ([muted, *audio], audio))
    assert with_it == [isoword.Recognition(None, 0.0, []), *without]


def test_generators_columns_and_mappings_mean_what_lists_do(recognizer, speak):
    audio, _, _ = speak([4], takes=1)
    expected = recognizer.score(audio, speakers=["7"] * 6 + [""] * 2)
    for speakers in (
        [7] * 6 + [None, np.nan],
        iter(["x"] * 6 + ["", None]),
        np.array([7] * 6 + [np.nan] * 2),
    ):
        np.testing.assert_array_equal(recognizer.score(iter(audio), speakers=speakers), expected)
    twins = recognizer.with_words([1, "won", 1], lexicon={"1": ["o i"], "won": ["o i"]})
    assert twins.vocabulary == ["1", "won"]
    (answer,) = twins.recognize(audio[3:4], priors={"won": 3, "other": 9, 1: 1})
    assert answer.nbest == [("won", pytest.approx(0.75 * answer.presence))]


def test_the_classifier_takes_each_form_of_a_pair(speak, tmp_path):
    audio, words, speakers = speak(range(2), LEXICON[:2])
    paths = [str(tmp_path / f"{n}.wav") for n in range(len(audio))]
    for path, (samples, rate) in zip(paths, audio, strict=True):
        soundfile.write(path, samples, rate, "FLOAT")
    pairs = list(zip(paths, speakers, strict=True))
    classifier = isoword.WordClassifier().fit(pairs, words)
    expected = classifier.predict_proba(pairs)
    numbered = [(path, int(speaker[1])) for path, speaker in pairs]
    for X in (numbered, list(map(list, pairs)), np.array(pairs), list(zip(audio, speakers, strict=True))):
        np.testing.assert_array_equal(classifier.predict_proba(X), expected)
    assert classifier.predict(np.array(paths)[:, None]).tolist() == words


def test_the_settings_fix_the_models_size(speak, tmp_path):
    audio, words, _ = speak(range(2))
    settings = MLE | {"model.states": 4, "model.gaussians": 3, "model.tied_states": 0}
    isoword.train(audio, words, lexicon="letters", settings=settings).save(tmp_path / "model")
    (member,) = load_model(tmp_path / "model").members
    assert np.diff(member.pool.first).tolist() == [3] * (2 + 5 * 4)


def test_works_in_cross_val_score(speak):
    audio, words, speakers = speak(range(3), LEXICON[:4])
    labels = [LEXICON.index(word) * 5 for word in words]
    samples = list(zip(audio, speakers, strict=True))
    scores = cross_val_score(isoword.WordClassifier(), samples, labels, groups=speakers, cv=GroupKFold(3))
    assert scores.min() > 0.9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r, audio: r.recognize("one.wav"), "list of utterances"),
        (lambda r, audio: r.recognize(audio[0]), "list of utterances"),
        (lambda r, audio: r.recognize(["absent.wav"]), "absent.wav"),
        (lambda r, audio: r.score(audio, speakers=["a"]), "2 utterances but 1 speakers"),
        (lambda r, audio: r.with_words([]), "1 to 20,000"),
        (lambda r, audio: isoword.train([(np.zeros(4000), RATE)] * 2, ["a", "b"]), "digital silence"),
        (lambda r, audio: r.with_words(["", "oi"]), "none of them empty"),
        (lambda r, audio: r.with_words(["oi"], lexicon="letters"), "a lexicon maps"),
        (lambda r, audio: r.recognize([list(audio[0])]), "the tuple"),
        (lambda r, audio: r.recognize(audio, priors={"oi": 1}), "no weight for 'ase'"),
        (lambda r, audio: isoword.correct([[0.0, -1.0]], priors={"oi": 1}), "plain list"),
        (lambda r, audio: r.hmm("oi", member=4), "from 0 to 3"),
        (lambda r, audio: r.features(audio[0], member=-1), "from 0 to 3"),
        (lambda r, audio: r.save(Path(__file__).parent), "is a folder"),
        (lambda r, audio: isoword.train(audio, [np.nan, "a"]), "utterance 0: has no word"),
        (lambda r, audio: isoword.train(audio, np.array([["a"], ["b"]])), "one list or column"),
        (
            lambda r, audio: isoword.train(audio, ["a", "b"], settings={"corpus.lexicon": "letters"}),
            "corpus.lexicon",
        ),
        (lambda r, audio: isoword.train(audio, ["a", "b"], settings="paper.yaml"), "a mapping"),
        (
            lambda r, audio: isoword.train(audio, ["a", "b"], settings={"correction.priors": __file__}),
            "holds no correction.priors",
        ),
        (lambda r, audio: isoword.train([(x, 300) for x, _ in audio], ["a", "b"]), "300 Hz"),
        (lambda r, audio: isoword.train(audio, ["a", "A"]), "at least 2"),
        (lambda r, audio: isoword.train([x for x, _ in audio], ["a", "b"]), "need their rate"),
        (lambda r, audio: isoword.train(audio, ["a", "b"], lexicon={"a": ["x"]}), "'b' isn't in the lexicon"),
        (
            lambda r, audio: isoword.train(
                audio,
                ["a", "b"],
                settings={"model.states": 100, "model.augment": False, "features.hop_ms": 25},
            ),
            "too short",
        ),
    ],
)
def test_bad_input_gets_a_message(recognizer, speak, call, message):
    with pytest.raises(IsowordError, match=message):
        call(recognizer, speak([0], ["oi", "ie"], 1)[0])


def test_a_damaged_or_later_model_gets_a_message(recognizer, tmp_path):
    path = tmp_path / "model"
    recognizer.save(path)
    whole = path.read_bytes()
    middle = len(whole) // 2
    for content in (b"", whole[:middle], whole[:middle] + bytes(200) + whole[middle + 200 :]):
        path.write_bytes(content)
        with pytest.raises(IsowordError, match="not an isoword model, or a damaged one"):
            isoword.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 99}))
    with pytest.raises(IsowordError, match=r"format 99.*upgrade"):
        isoword.load(path)
    with pytest.raises(IsowordError, match="a run writes OUT/model"):
        isoword.load(tmp_path)


@pytest.mark.parametrize("empty", [None, np.nan])
def test_correct_takes_an_empty_cell_for_an_unknown_speaker(empty):
    loglik = 4 * np.eye(5)[np.arange(60) % 5] + np.random.default_rng(0).normal(size=(60, 5))
    unknown, given, named = (
        isoword.correct(loglik, speakers=["ann"] * 30 + [name] * 30).confidence for name in ("", empty, "nan")
    )
    np.testing.assert_array_equal(given, unknown)
    assert not np.array_equal(named, unknown)


def test_audio_and_models_may_be_bytes_or_open_files(recognizer, speak, tmp_path):
    (audio,), _, _ = speak([4], ["oi"], 1)
    soundfile.write(path := tmp_path / "oi.wav", *audio, "FLOAT")
    recognizer.save(tmp_path / "model")
    with path.open("rb") as file, (tmp_path / "model").open("rb") as model:
        answers = isoword.load(model).recognize([path, path.read_bytes(), file])
        assert answers == 3 * recognizer.recognize([audio])
        for one in (file, path.read_bytes()):
            with pytest.raises(IsowordError, match="in brackets"):
                recognizer.recognize(one)
    with (tmp_path / "model").open() as text, pytest.raises(IsowordError, match="binary mode"):
        isoword.load(text)


def test_unreadable_audio_may_be_skipped(recognizer, speak):
    audio, _, _ = speak([4], takes=1)
    answers = recognizer.recognize([b"text", *audio, "absent.wav"], speakers="ann", skip_bad=True)
    assert answers[1:-1] == recognizer.recognize(audio, speakers="ann")
    assert answers[0].word is None and "bytes" in answers[0].error and "absent.wav" in answers[-1].error
    assert recognizer.recognize(["absent.wav"], skip_bad=True) == answers[-1:]


def test_a_given_lexicon_is_in_the_models_phones(speak):
    phones = {"a": "AA", "e": "EH", "i": "IY", "o": "OW", "s": "S"}
    audio, words, _ = speak(range(2), ["ase", "oi"])
    lexicon = {word: [[phones[letter] for letter in word]] for word in words}
    trained = isoword.train(audio, words, lexicon=lexicon, settings=MLE)
    stressed = trained.with_words(["ase", "New"], lexicon={"NEW": ["OW1 IY0"], "unused": ["ZH"]})
    np.testing.assert_array_equal(stressed.score(audio), trained.score(audio))
    replaced = trained.with_words(["ase"], lexicon={"ASE": ["OW IY"]})
    np.testing.assert_allclose(replaced.score(audio), trained.score(audio)[:, 1:], rtol=1e-6)
    with pytest.raises(IsowordError, match=r"lacks the phones ZH \(in 'new'\)"):
        stressed.with_words(["new"], lexicon={"new": ["OW ZH IY"]})


def test_renumbered_labels_are_spelled_as_their_words_or_refused(speak):
    audio, words, speakers = speak(range(2), LEXICON[:4], 2)
    options = {"groups": speakers, "cv": GroupKFold(2), "method": "predict_proba"}
    classifier = isoword.WordClassifier(lexicon="letters", settings=MLE)
    with pytest.raises(IsowordError, match="would spell digits"):
        cross_val_predict(classifier, audio, words, **options)
    voting = VotingClassifier([("only", classifier.set_params(words=words))], voting="soft").fit(audio, words)
    assert voting.estimators_[0].recognizer_.vocabulary == sorted(LEXICON[:4])
    np.testing.assert_allclose(voting.predict_proba(audio), classifier.fit(audio, words).predict_proba(audio))


def test_a_failing_front_end_is_not_skipped_as_bad_audio(recognizer, speak, monkeypatch):
    def fail(front_ends, samples):
        raise IsowordError("the weights are missing")

    monkeypatch.setattr("isoword.api.inputs.extract", fail)
    with pytest.raises(IsowordError, match="weights are missing"):
        recognizer.recognize(speak([4], takes=1)[0], skip_bad=True)
