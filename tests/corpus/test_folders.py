import os
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from isoword.corpus.layouts.pattern import Pattern
from isoword.corpus.prepare import read_whole
from isoword.errors import IsowordError
from small_corpora import SPEAKERS, WORDS, folder, labels, noise, notes, read, record, refusal, write

EXPECTED = sorted([(word, speaker) for word in WORDS for speaker in SPEAKERS] * 2)


def said(corpus):
    return sorted((utterance.word, utterance.speaker) for utterance in corpus.utterances)


@pytest.mark.parametrize(
    "pattern",
    ["{word}_{speaker}_{take}.wav", "{word}/{speaker}_nohash_{take}.wav", "{speaker}/{word} ({take}).wav"],
)
def test_a_pattern_gives_words_and_speakers_at_any_depth(tmp_path, pattern):
    corpus = read(data=folder(tmp_path, "deep/" + pattern.replace(".wav", ".FLAC")), pattern=pattern)
    assert said(corpus) == EXPECTED
    assert all(f"{tmp_path}/{utterance.id}.FLAC" == utterance.source for utterance in corpus.utterances)


@pytest.mark.parametrize(
    ("pattern", "name", "word", "speaker"),
    [
        ("{word}/{speaker}_{take}", "go/mary_ann_1", "go", "mary_ann"),
        ("{word}/{word}_{speaker}_{take}", "turn_left/turn_left_ann_1", "turn_left", "ann"),
        ("*/{Speaker}-{word}.*", "x/y/ann-1.5", "1.5", "ann"),
        ("{word}_{speaker}_{take}.wav", "go_ann_b", "go", "ann"),
    ],
)
def test_patterns(pattern, name, word, speaker):
    assert Pattern(pattern).read(name) == {"word": word, "speaker": speaker, "split": ""}


def test_a_name_with_two_readings_is_not_guessed():
    with pytest.raises(IsowordError, match="the word may be 'turn_left' or 'turn'"):
        Pattern("{word}_{speaker}_{take}.wav").read("turn_left_ann_1")


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{speaker}_{take}.wav", "must have {word}"),
        ("{word_{take}.wav", "has a brace"),
        ("{word}-{take}.wav", "the same goes for every recording"),
        ("{word}_{speeker}_{take}.wav", "did you mean {speaker}"),
    ],
)
def test_a_wrong_pattern_gets_one_message(tmp_path, pattern, message):
    error = refusal(data=folder(tmp_path, "{word}_{speaker}_{take}.wav"), pattern=pattern)
    assert message in error and "\n" not in error


def test_a_pattern_can_give_the_split(tmp_path):
    folder(tmp_path / "train", speakers=["ann"])
    folder(tmp_path / "test", speakers=["bob"])
    corpus = read(data=tmp_path, pattern="{split}/{word}/{speaker}_nohash_{take}.wav")
    assert {corpus.utterances[i].speaker for i in corpus.fold("main").test} == {"bob"}


@pytest.mark.parametrize(
    "name",
    [
        "{word}/{speaker}_nohash_{take}.wav",
        "{word}/{word}_{speaker}_{take}.wav",
        "{word}/{word[0]}_{speaker}_{take}.wav",
        "recordings/{word}/{word}_{speaker}_{take}.wav",
    ],
)
def test_a_folder_for_each_word_needs_no_pattern(tmp_path, name):
    folder(tmp_path, name)
    record(tmp_path / "_background_noise_" / "tap.wav")
    for junk in ("no/._a.wav", ".DS_Store", "README.md", "__MACOSX/no/a.wav"):
        write(tmp_path / junk, "junk")
    corpus = read(data=tmp_path)
    assert said(corpus) == EXPECTED and corpus.skipped == []
    assert "_background_noise_/tap.wav" in notes(corpus)


@pytest.mark.parametrize("name", ["{word}/{speaker}_{take}.wav", "{word}/{speaker}_mic_{take}.wav"])
def test_speakers_are_not_guessed_from_other_names(tmp_path, name):
    corpus = read(data=folder(tmp_path, name))
    assert {utterance.speaker for utterance in corpus.utterances} == {""}
    assert "--pattern" in notes(corpus) and "don't speak for new speakers" in corpus.split


@pytest.mark.parametrize("name", ["{word}_{speaker}_{take}.wav", "{speaker}/{word}/{take}.wav"])
def test_words_are_not_guessed_from_other_layouts(tmp_path, name):
    assert "can't tell the words" in refusal(data=folder(tmp_path, name))


def test_strays_twins_and_unreadable_formats_are_listed(tmp_path):
    folder(tmp_path)
    record(tmp_path / "stray.wav")
    record(tmp_path / "no/ann_nohash_0.flac")
    write(tmp_path / "no/ann_nohash_7.m4a", "x" * 100)
    message = refusal(data=tmp_path)
    assert "stray.wav: isn't directly in a word's folder" in message
    assert "duplicate id no/ann_nohash_0" in message and "ffmpeg" in message
    assert said(read(data=tmp_path, skip_bad=True)) == EXPECTED
    assert said(read(data=tmp_path, ignore=["stray.wav", "*.flac", "no/*.m4a"])) == EXPECTED


def test_a_name_that_is_not_utf8_is_a_problem(tmp_path):
    try:
        record(folder(tmp_path) / "x.wav").rename(tmp_path / os.fsdecode(b"no/\xe9_nohash_0.wav"))
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert "rename it" in refusal(data=tmp_path)


def test_any_script_number_or_phrase_is_a_word_with_one_spelling(tmp_path):
    words = ["007", "7", "nan", "no", "null", "turn left", "да", "はい", "sí"]
    folder(tmp_path / "train", words=words, speakers=["ann"])
    folder(tmp_path / "test", words=["NO", unicodedata.normalize("NFD", "sí")], speakers=["bob"], takes=1)
    corpus = read(train=tmp_path / "train", test=tmp_path / "test")
    assert {word for word, _ in said(corpus)} == set(words)
    assert [corpus.utterances[i].word for i in corpus.folds[0].test] == ["no", "sí"] and "no = NO" in notes(
        corpus
    )


def test_test_ids_stay_when_train_has_the_same_ones(tmp_path):
    train, test = (folder(tmp_path / part, "{word}/{take}.wav", takes=1) for part in ("train", "test"))
    corpus = read(train=train, test=test)
    assert [corpus.utterances[i].id for i in corpus.fold("main").test] == ["no/0", "stop/0", "yes/0"]
    assert len({key for key, _, _ in labels(corpus)}) == 6


def test_stereo_mp3_at_44_khz(tmp_path):
    for name in (f"{word}/{word}_{speaker}_0.mp3" for word in WORDS for speaker in SPEAKERS):
        record(tmp_path / name, np.c_[noise(name, 1), noise(name + "r", 1)], rate=44_100)
    corpus = read(data=tmp_path)
    assert corpus.sample_rate == 16_000 and said(corpus) == EXPECTED[::2]


@pytest.mark.parametrize("inside", ["", "recordings"])
def test_the_fsdd_recipe_takes_the_repository_or_its_recordings(tmp_path, inside):
    folder(tmp_path, "recordings/{word}_{speaker}_{take}.wav")
    corpus = read(Path("config/fsdd.yaml"), data=tmp_path / inside)
    assert said(corpus) == EXPECTED and corpus.split.startswith("leave one speaker out")


def test_the_audiomnist_recipe_does_not_take_folders_for_words(tmp_path):
    folder(
        tmp_path, "data/{speaker}/{word}_{speaker}_{take}.wav", words="01", speakers=["01", "02"], rate=48_000
    )
    corpus = read(Path("config/audiomnist.yaml"), data=tmp_path)
    assert labels(corpus)[-1] == ("data/02/1_02_1", "1", "02") and corpus.sample_rate == 16_000


def test_the_speech_commands_recipe_follows_its_lists(tmp_path):
    folder(tmp_path, speakers=["ann", "bob", "cy"], takes=1)
    record(tmp_path / "_background_noise_" / "tap.wav", seconds=61)
    write(tmp_path / "testing_list.txt", *(f"{word}/bob_nohash_0.wav" for word in WORDS))
    write(tmp_path / "validation_list.txt", *(f"{word}/cy_nohash_0.wav" for word in WORDS))
    recipe = Path("config/speech_commands.yaml")
    corpus = read(recipe, data=tmp_path)
    (fold,) = corpus.folds
    assert [{corpus.utterances[i].speaker for i in side} for side in fold[1:]] == [{"ann"}, {"bob"}]
    assert "validation_list.txt asks (3)" in notes(corpus)
    (tmp_path / "yes/bob_nohash_0.wav").unlink()
    assert "testing_list.txt:3: missing audio" in refusal(recipe, data=tmp_path)
    write(tmp_path / "testing_list.txt")
    assert "list of test utterances is empty" in refusal(recipe, data=tmp_path)


def test_one_oddly_named_file_is_named_and_the_other_speakers_stay(tmp_path):
    record(folder(tmp_path) / "no/ann (copy).wav")
    corpus = read(data=tmp_path)
    assert [u.id for u in corpus.utterances if not u.speaker] == ["no/ann (copy)"]
    assert f"speakers are unknown (1): {tmp_path}/no/ann (copy).wav" in notes(corpus)
    assert corpus.split.startswith("leave one speaker out")


@pytest.mark.parametrize(
    ("name", "words", "speakers"),
    [
        ("{speaker}/{word}_{speaker}_{take}.wav", "012", ["01", "02"]),
        ("{speaker}/{word}_{speaker}_{take}.wav", ["uno", "dos"], SPEAKERS),
        ("{speaker}/{word}-{take}.wav", WORDS, SPEAKERS),
        ("{speaker}/{word}_{take}.wav", ["uno", "dos"], ["Speaker 1", "Speaker 2"]),
        ("room{take}/{word}_{speaker}_{take}.wav", "012", SPEAKERS),
    ],
)
def test_folders_that_are_no_words_are_refused_with_a_pattern_that_fits(tmp_path, name, words, speakers):
    message = refusal(data=folder(tmp_path, name, words=words, speakers=speakers))
    pattern = message.split("--pattern '")[1].split("'")[0]
    expected = sorted([(word, speaker) for word in words for speaker in speakers] * 2)
    assert said(read(data=tmp_path, pattern=pattern)) == expected


def test_folders_of_a_split_get_a_pattern_with_the_split(tmp_path):
    folder(tmp_path / "train_audio", "{word}_{speaker}_{take}.wav", speakers=["ann", "cy"])
    folder(tmp_path / "test_audio", "{word}_{speaker}_{take}.wav", speakers=["bob"])
    assert "'{split}_audio/{word}_{speaker}_{take}.wav'" in refusal(data=tmp_path)


def test_a_single_folder_is_a_word_if_the_model_has_it(tmp_path):
    train, test = folder(tmp_path / "train"), folder(tmp_path / "test", words=["yes"], speakers=["cy"])
    assert len(read(train=train, test=test).test_folds[0].test) == 2
    assert said(read_whole(test, spellings=WORDS)) == [("yes", "cy")] * 2
    assert "can't tell the words" in refusal(train=test)


def test_a_label_that_agrees_with_its_folder_keeps_its_times(tmp_path):
    write(folder(tmp_path) / "no/ann_nohash_0.txt", "0.05\t0.15\tno")
    corpus = read(data=tmp_path)
    assert said(corpus) == EXPECTED and corpus.utterances[0][4:6] == (0.05, 0.15)
