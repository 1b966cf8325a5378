"""Manifests in JSON, tables of frames, and a corpus read whole."""

import gzip
import json

import numpy as np
import pytest

from isoword.corpus.audio import read_utterances
from isoword.corpus.frames import read_frames
from isoword.corpus.prepare import read_whole
from isoword.errors import IsowordError
from small_corpora import folder, kaldi, labels, noise, notes, read, record, refusal, write


def manifest(path, records):
    text = "".join(json.dumps(record) + "\n" for record in records).encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


def test_manifests_of_nemo_hugging_face_and_speechbrain(tmp_path):
    for n in range(2):
        record(tmp_path / f"{n}.wav", seconds=0.24)
    nemo = [{"audio_filepath": f"{n}.wav", "duration": 0.2, "text": n} for n in range(2)]
    hub = [{"audio": {"path": f"{n}.wav"}, "label": str(n), "speaker_id": None} for n in range(2)]
    by_id = {f"u{n}": {"wav": f"{n}.wav", "words": str(n)} for n in range(2)}
    for path in (
        manifest(tmp_path / "nemo.json", nemo),
        manifest(tmp_path / "metadata.jsonl.gz", hub),
        write(tmp_path / "list.json", json.dumps(hub, indent=1)),
        write(tmp_path / "ids.json", json.dumps(by_id, indent=1)),
    ):
        corpus = read(train=path)
        assert labels(corpus) == [("0", "0", ""), ("1", "1", "")]
        assert [u.duration_s for u in corpus.utterances] == [0.24, 0.24]  # a rounded length cuts nothing
    cut = manifest(tmp_path / "cut.json", [row | {"offset": 0.1, "duration": 0.125} for row in nemo])
    assert [u.duration_s for u in read(train=cut).utterances] == [0.125, 0.125]
    assert "bad.json:2: this isn't JSON" in refusal(train=write(tmp_path / "bad.json", "{}", "{oops}"))


@pytest.fixture
def lhotse(tmp_path):
    channels = np.c_[noise("left", 1), noise("right", 1)].astype(np.float32)
    record(tmp_path / "audio/r.wav", channels, subtype="FLOAT")
    recording = {"id": "r", "sources": [{"type": "file", "channels": [0, 1], "source": "audio/r.wav"}]}
    supervisions = [
        {
            "id": word,
            "recording_id": "r",
            "start": 0.25,
            "duration": 0.5,
            "channel": n,
            "text": word,
            "speaker": "ann",
        }
        for n, word in enumerate(["no", "yes"])
    ]
    return recording, supervisions, channels[2000:6000].T


def test_lhotses_manifests(tmp_path, lhotse):
    recording, supervisions, expected = lhotse
    cuts = [
        {"start": 0.125, "recording": recording, "supervisions": [s | {"start": 0.125}]} for s in supervisions
    ]
    for path in (
        manifest(tmp_path / "data/x_recordings_all.jsonl.gz", [recording]),
        manifest(tmp_path / "data/x_supervisions_all.jsonl.gz", supervisions),
        tmp_path / "data",
        manifest(tmp_path / "cuts.jsonl", cuts),
    ):
        corpus = read(train=path)
        assert labels(corpus) == [("no", "no", "ann"), ("yes", "yes", "ann")]
        np.testing.assert_array_equal(list(read_utterances(corpus.utterances, sample_rate=8000)), expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "other"}, "supervisions.jsonl:1: the recording r isn't in the manifests"),
        ({"transforms": [{"name": "Speed"}]}, "is to be transformed"),
        ({"sources": [{"type": "command", "channels": [0, 1], "source": "false"}]}, "--allow-commands"),
        ({"sources": [{"type": "url", "channels": [0, 1], "source": "x"}]}, "only files and commands"),
        ({"sources": 3}, "not a supervision and a recording"),
    ],
)
def test_what_lhotse_would_read_otherwise_is_refused(tmp_path, lhotse, change, message):
    manifest(tmp_path / "recordings.jsonl", [lhotse[0] | change])
    assert message in refusal(train=manifest(tmp_path / "supervisions.jsonl", lhotse[1]))


def test_a_table_of_npy_frames_needs_no_setting(tmp_path):
    frames = noise("frames").reshape(2, -1, 8)
    for word, matrix in zip("ab", frames, strict=True):
        np.save(tmp_path / f"{word}.npy", np.asfortranarray(matrix))
    rows = ["path,word,start", "a.npy,a", "b.npy,b"]
    corpus = read(train=write(tmp_path / "t.csv", *rows))
    assert corpus.has_frames and corpus.utterances[1].duration_s == 1
    np.testing.assert_array_equal(read_frames(corpus.utterances[1]), frames[1].astype(np.float32))
    np.save(tmp_path / "pickle.npy", np.array([[{}]]), allow_pickle=True)
    np.save(tmp_path / "turned.npy", frames[0].T)
    np.save(tmp_path / "flat.npy", np.ones(9))
    (tmp_path / "damaged.npy").write_bytes((tmp_path / "a.npy").read_bytes().replace(b"}", b" ", 1))
    for row, message in {
        "damaged.npy,a": "not a matrix of numbers from numpy.save",
        "pickle.npy,a": "not a matrix of numbers from numpy.save",
        "turned.npy,a": "each row must be a frame",
        "flat.npy,a": "a row for each frame",
        "flat.npy,a,0.5": "can't be cut by time",
        "c.wav,a": "not both",
    }.items():
        assert message in refusal(train=write(tmp_path / "t.csv", *rows, row))


def test_a_whole_corpus_may_have_one_word_and_takes_a_models_spellings(tmp_path):
    corpus = read_whole(kaldi(tmp_path, words=["Yes."], speakers=["ann"]), spellings=["no", "yes"])
    assert labels(corpus) == [("ann-0", "yes", "ann")] and corpus.folds == [("main", [], [0])]
    (tmp_path / "audio/ann.flac").unlink()
    with pytest.raises(IsowordError, match="missing audio"):
        read_whole(tmp_path)


def test_a_whole_corpus_keeps_every_part_unless_it_is_a_test(tmp_path):
    rows = [
        f"{word}/ann_nohash_0.wav,{word},{part}"
        for word, part in [("no", "train"), ("stop", "dev"), ("yes", "test")]
    ]
    table = write(folder(tmp_path) / "t.csv", "path,word,split", *rows)
    assert read_whole(table).vocabulary == ["no", "stop", "yes"]
    assert read_whole(table, role="test").vocabulary == ["yes"]


def test_the_choices_are_never_narrowed_by_test_labels(tmp_path):
    sides = {"train": kaldi(tmp_path / "a"), "test": kaldi(tmp_path / "b", words=["yes"], speakers=["cy"])}
    assert read(**sides).choices == ["no", "stop", "yes"]
    words = write(tmp_path / "words.txt", "STOP", "no")
    corpus = read(**sides, words=words)
    assert corpus.choices == ["no", "stop"] and corpus.word_list == str(words)
    assert len(corpus.test_folds[0].test) == 1 and "count as errors (1): yes at" in notes(corpus)
    assert "training never has 'go'" in refusal(**sides, words=write(words, "go", "no"))
    assert read(**sides, words=words, lexicon="letters").choices == ["go", "no"]
    lexicon = write(tmp_path / "lexicon", "no n o", "stop s t", "yes j")
    assert "the lexicon lacks 'go'" in refusal(**sides, words=words, lexicon=lexicon)


def test_a_test_word_outside_the_list_needs_no_model(tmp_path):
    sides = {
        "train": kaldi(tmp_path / "a"),
        "test": kaldi(tmp_path / "b", words=["cat", "no"], speakers=["cy"]),
    }
    words, lexicon = write(tmp_path / "w", "no", "yes"), write(tmp_path / "l", "no n o", "stop s t", "yes j")
    for corpus in (read(**sides, words=words), read(**sides, words=words, lexicon=lexicon)):
        assert len(corpus.test_folds[0].test) == 2 and corpus.choices == ["no", "yes"]
