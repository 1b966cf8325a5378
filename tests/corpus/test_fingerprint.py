import subprocess
import sys

import pytest

from isoword.corpus.prepare import fingerprint
from small_corpora import append, folder, kaldi, record, settings, write


def swap(one, other):
    spare = one.rename(one.with_name("spare"))
    other.rename(one)
    spare.rename(other)


EDITS = {
    "recording edited": lambda root: record(root / "test/no/bob_nohash_0.wav", seconds=0.3),
    "recording added": lambda root: record(root / "test/no/bob_nohash_7.wav"),
    "recording removed": lambda root: (root / "train/audio/bob.flac").unlink(),
    "recordings swapped": lambda root: swap(*sorted(root.glob("test/*/bob_nohash_0.wav"))[:2]),
    "input of a command": lambda root: record(root / "train/audio/ann.flac", seconds=1),
    "transcript": lambda root: write(
        root / "train/text", (root / "train/text").read_text().replace("no", "go")
    ),
    "bad line": lambda root: append(root / "train/utt2spk", "ann-0"),
    "listing removed": lambda root: (root / "train/text").unlink(),
    "lexicon": lambda root: append(root / "lexicon", "go g o"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_each_edit_changes_the_fingerprint_and_nothing_else_does(tmp_path, edit):
    train, test = kaldi(tmp_path / "train"), folder(tmp_path / "test")
    write(train / "wav.scp", "ann cat audio/ann.flac |", "bob audio/bob.flac")
    corpus = settings(
        train=train, test=test, lexicon=write(tmp_path / "lexicon", "no n"), allow_commands=True
    )
    before = fingerprint(corpus)
    write(test / "out/hypotheses.tsv", "results")
    assert fingerprint(corpus) == before
    EDITS[edit](tmp_path)
    assert fingerprint(corpus) != before


def test_the_fingerprint_is_the_same_in_a_new_process_and_needs_no_numpy():
    code = (
        "import sys; from isoword.config import load_config; from isoword.corpus.prepare import fingerprint;"
        "print(fingerprint(load_config()['corpus']), 'numpy' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.split() == [fingerprint(settings()), "False"]
