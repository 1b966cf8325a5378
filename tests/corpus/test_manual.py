"""The examples in docs/corpus.md."""

import re
from pathlib import Path

from isoword.corpus.lexicon import read_lexicon
from isoword.corpus.textgrid import write_textgrid
from small_corpora import labels, read, record, write

BLOCKS = re.findall(r"```\w*\n(.*?)```", (Path(__file__).parents[2] / "docs/corpus.md").read_text(), re.S)


def example(start):
    return next(block for block in BLOCKS if block.startswith(start)).splitlines()


def test_the_folders(tmp_path):
    for name in example("recordings/"):
        record(tmp_path / name)
    said = [(word, speaker) for _, word, speaker in labels(read(data=tmp_path / "recordings"))]
    assert said == [("turn left", "bob"), ("yes", "ann")]


def test_the_table(tmp_path):
    lines = example("path,")
    for line in lines[1:]:
        record(tmp_path / line.partition(",")[0], seconds=3)
    corpus = read(data=write(tmp_path / "t.csv", *lines))
    assert corpus.folds == [("main", [0, 1], [2])] and corpus.utterances[0].id == "ann/monday-00000500"


def test_the_manifest(tmp_path):
    for name in ("ann/monday.wav", "bob/no.wav"):
        record(tmp_path / name, seconds=2)
    corpus = read(train=write(tmp_path / "m.jsonl", *example('{"audio')))
    assert [(u.word, u.speaker, u.duration_s) for u in corpus.utterances] == [
        ("yes", "ann", 0.75),
        ("no", "bob", 2),
    ]


def test_the_label_files(tmp_path):
    one, grid, other, audacity = (tmp_path / name for name in example("field/"))
    for recording in (one, other):
        record(recording, seconds=1)
    write_textgrid(grid, {"words": [(0.25, 0.75, "yes")]}, duration_s=1)
    write(audacity, "0.250000\t0.750000\tno")
    assert labels(read(train=tmp_path / "field")) == [
        ("ann/monday", "yes", "ann"),
        ("bob/tuesday", "no", "bob"),
    ]


def test_the_lexicon(tmp_path):
    assert read_lexicon(write(tmp_path / "lexicon", *example("either"))) == {
        "either": [("IY", "DH", "ER"), ("AY", "DH", "ER")],
        "no": [("N", "OW")],
    }
