"""The examples in docs/corpus.md."""

import re
from pathlib import Path

from isoword.corpus.lexicon import read_lexicon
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


def test_the_lexicon(tmp_path):
    assert read_lexicon(write(tmp_path / "lexicon", *example("either"))) == {
        "either": [("IY", "DH", "ER"), ("AY", "DH", "ER")],
        "no": [("N", "OW")],
    }
