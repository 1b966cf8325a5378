import shutil

import numpy as np
import pytest
import soxr

from isoword.cli import main
from isoword.corpus.audio_checks import check_clips
from isoword.corpus.findings import Findings
from isoword.corpus.labels import numbered_entries
from isoword.corpus.limits import MAX_VOCABULARY
from isoword.corpus.manifest import Corpus
from small_corpora import WORDS, folder, kaldi, noise, notes, read, record, refusal, settings, write


def test_check_lists_every_problem_at_once(tmp_path, capsys):
    train, test = tmp_path / "train", tmp_path / "test"
    for name in ("a", "b", "cut", "odd", "copy"):
        record(train / f"{name}.wav")
    record(train / "empty.wav", np.zeros(0))
    record(train / "long.wav", seconds=61)
    (train / "cut.wav").write_bytes((train / "cut.wav").read_bytes()[:1000])
    names = ["a", "b", "gone", "empty", "cut", "long", "odd", "copy"]
    write(train / "wav.scp", *(f"{name} {name}.wav" for name in names), "a a.wav")
    write(train / "text", *(f"{name} {'maybe' if name == 'odd' else 'no'}" for name in names))
    record(test / "yes/t.wav")
    (test / "no").mkdir()
    shutil.copy(train / "copy.wav", test / "no/t.wav")
    lexicon = write(tmp_path / "lexicon", "no n o", "yes j e s")
    command = ["check", "--train", str(train), "--test", str(test), "--lexicon", str(lexicon)]
    expected = [
        f"wav.scp:3: {train}/gone.wav: missing audio",
        f"wav.scp:4: {train}/empty.wav: empty audio",
        f"wav.scp:5: {train}/cut.wav: truncated",
        f"wav.scp:6: {train}/long.wav: 61.0 s long, and the limit for an utterance is 60 s",
        "wav.scp:9: duplicate id a",
        "text:7: 'maybe' isn't in the lexicon",
        f"text:8: the same audio as {test}/no/t.wav, so it is in both train and test",
    ]
    assert main(command) == 1
    printed = capsys.readouterr().err
    assert [line for line in expected if line not in printed] == []
    assert "7 problems" in printed and "--skip-bad" in printed

    assert main([*command, "--skip-bad"]) == 0
    printed = capsys.readouterr().out
    assert [line for line in expected if line not in printed] == []
    assert "Train: 2 utterances" in printed and "Test: 2 utterances" in printed


def test_check_describes_a_sound_corpus(tmp_path, capsys):
    assert main(["check", str(kaldi(tmp_path)), "--set", "corpus.split=folds"]) == 0
    printed = capsys.readouterr().out
    assert "6 utterances of 3 words by 2 speakers" in printed and "2 folds by speaker" in printed
    assert main(["check", "config/fsdd.yaml", "--corpus", str(tmp_path)]) == 0
    assert main(["check"]) == 1


def test_many_rows_with_one_cause_get_one_message(tmp_path, capsys):
    rows = [f"{word}/ann_nohash_0.wav,{word}," for word in WORDS]
    rows += [f"gone {n}.wav,no," for n in range(50)] + [f"{n}.wav,no,soon{n}" for n in range(50)]
    table = write(folder(tmp_path) / "t.csv", "path,word,end", *rows)
    times, missing, advice = refusal(data=table).splitlines()
    assert "t.csv:55: 'soon0' isn't a time" in times and "49 more like it: 'soon1', 'soon2'" in times
    assert "missing audio" in missing and "49 more like it: t.csv:6" in missing and "100 problems" in advice
    assert main(["check", str(table), "--skip-bad"]) == 0
    assert capsys.readouterr().out.count("missing audio") == 50


def test_too_large_a_vocabulary_is_refused_before_any_audio_is_read(tmp_path):
    table = write(tmp_path / "t.csv", "path,word", *(f"{n}.wav,w{n}" for n in range(MAX_VOCABULARY + 1)))
    assert refusal(data=table, skip_bad=True) == "the corpus has 20,001 different words; the limit is 20,000"


@pytest.mark.parametrize(
    ("samples", "note"),
    [
        (noise("short", 0.002), "Clips shorter than 0.1 s (2)"),
        (np.zeros(4000), "Digital silence (2)"),
        (np.clip(noise("loud") * 10, -1, 1), "Clipped audio (2)"),
        (np.pad(noise("lonely"), 80_000), ""),
    ],
)
def test_odd_audio_is_kept(tmp_path, samples, note):
    record(folder(tmp_path) / "no/ann_nohash_9.wav", samples)
    record(tmp_path / "no/bob_nohash_9.wav", -samples)
    corpus = read(data=tmp_path)
    assert len(corpus.utterances) == 14 and note in notes(corpus)


def test_a_test_word_with_no_model_stops_a_given_split(tmp_path):
    train, test = kaldi(tmp_path / "a"), kaldi(tmp_path / "b", words=["no", "go"], speakers=["cy"])
    assert "text:2: the test word 'go' has no model" in refusal(train=train, test=test)
    assert read(train=train, test=test, skip_bad=True).choices == list(WORDS)


def test_a_word_with_one_example_is_a_note(tmp_path):
    record(folder(tmp_path) / "go/ann_nohash_0.wav")
    corpus = read(data=tmp_path)
    assert "go" in corpus.choices
    assert "count as errors (1): go at" in notes(corpus) and "one example to learn from (1)" in notes(corpus)


def test_one_word_is_too_few(tmp_path):
    assert "needs at least 2" in refusal(train=kaldi(tmp_path, words=["no"]))


def test_a_speaker_on_both_sides_is_a_note(tmp_path):
    corpus = read(train=kaldi(tmp_path / "a"), test=kaldi(tmp_path / "b", speakers=["bob"]))
    assert f"don't speak for new speakers (1): bob at {tmp_path}/b/text:1" in notes(corpus)


def test_a_copy_is_found_in_another_format_and_stops_only_a_split_that_it_could_cross(tmp_path):
    samples = (noise("copy") * 32768).astype(np.int16)
    record(folder(tmp_path) / "no/ann_nohash_8.wav", samples)
    copy = record(tmp_path / "no/ann_nohash_9.flac", samples)
    assert "Copies on one side of the split (1)" in notes(read(data=tmp_path))
    copy = copy.rename(tmp_path / "yes/ann_nohash_9.flac")
    assert "but as the word 'yes' and not 'no'" in notes(read(data=tmp_path))
    copy.rename(tmp_path / "no/bob_nohash_9.flac")
    assert "may be in both train and test" in refusal(data=tmp_path)


def test_overlapping_segments_in_train_and_test_are_the_same_audio(tmp_path):
    record(tmp_path / "a.wav", seconds=2)
    rows = ["a.wav,no,train,0,0.52", "a.wav,yes,test,0.5,1", "a.wav,yes,train,1,1.5", "a.wav,no,test,1.6,2"]
    table = write(tmp_path / "t.csv", "path,word,split,start,end", *rows)
    assert len(read(data=table).utterances) == 4
    write(table, "path,word,split,start,end", *rows, "a.wav,no,train,1.55,1.95")
    assert f"t.csv:6: the same audio as {table}:5" in refusal(data=table)


@pytest.mark.parametrize(
    ("rates", "expected"), [((44_100, 48_000), 16_000), ((44_100, 8000), 8000), ((11_025, 11_025), 11_025)]
)
def test_the_sample_rate_is_one_whose_band_all_recordings_have(tmp_path, rates, expected):
    for speaker, rate in zip(("ann", "bob"), rates, strict=True):
        folder(tmp_path, speakers=[speaker], rate=rate)
    corpus = read(data=tmp_path)
    assert corpus.sample_rate == expected
    assert ("mixed sample rates" in notes(corpus)) == (rates[0] != rates[1])
    assert read(data=tmp_path, sample_rate=12_000).sample_rate == 12_000


def test_upsampled_telephone_audio_is_read_at_8_khz(tmp_path):
    for word in WORDS:
        record(tmp_path / word / "1.mp3", soxr.resample(noise(word), 8000, 44_100), rate=44_100)
    assert read(train=tmp_path).sample_rate == 8000
    record(tmp_path / "no/wide.wav", rate=44_100)
    assert read(train=tmp_path).sample_rate == 16_000


def test_a_saved_corpus_loads_as_it_was(tmp_path):
    corpus = read(data=kaldi(tmp_path / "é", words=["да", "007"]), lexicon="letters")
    corpus.save(tmp_path / "corpus.json")
    assert Corpus.load(tmp_path / "corpus.json") == corpus


def test_neither_one_file_nor_the_test_set_lowers_the_rate(tmp_path):
    train = folder(tmp_path / "train", rate=16_000, words=["no"], speakers=["ann"])
    record(train / "yes/ann_nohash_0.wav", rate=8000)
    assert read(train=train).sample_rate == 16_000
    assert read(train=train, test=folder(tmp_path / "test", words=["no", "yes"])).sample_rate == 16_000


def test_clips_from_python_meet_the_same_limits():
    entries, findings = numbered_entries("abcd", [""] * 4), Findings()
    clips = [(noise(0), 16_000), (noise(1), 8000), (noise(2), 1000), (noise(3, 61), 8000)]
    assert check_clips(entries, clips, settings(), findings) == 16_000
    assert [problem.split(";")[0] for problem in findings.bad] == [
        "utterance 2: sampled at 1000 Hz",
        "utterance 3: 61.0 s long, and the limit for an utterance is 60 s",
    ]
