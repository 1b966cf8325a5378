import json
import shutil

import kaldiio
import numpy as np
import pytest

from isoword import IsowordError, load
from isoword.cli import main
from isoword.decoding.scores import Scores
from real_runs import isoword
from tones import LEXICON

QUICK = ["--set", "refine.systems=[mle]", "--set", "correction.biases=[auto]"]


@pytest.fixture(scope="module")
def out(tone_corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("recognize") / "out"
    corpus = ["--train", tone_corpus / "train", "--test", tone_corpus / "test"]
    isoword("run", *corpus, "--lexicon", tone_corpus / "lexicon.txt", "--out", out, *QUICK)
    return out


@pytest.fixture
def recognize(out, capsys):
    def run(*arguments, status=0):
        assert main(["recognize", str(out / "model"), *map(str, arguments)]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out.splitlines()

    return run


def test_a_folder_gives_a_line_for_each_file(recognize, tone_corpus):
    rows = [line.split("\t") for line in recognize(tone_corpus / "test")]
    assert [row[0] for row in rows] == sorted(map(str, (tone_corpus / "test").glob("*.wav")))
    assert [row[1] for row in rows] == 6 * LEXICON
    assert all(0.5 < float(confidence) <= 1 for _, _, confidence in rows)


@pytest.mark.parametrize(("adaptation", "speaker"), [("single", None), ("fmllr", "one")])
def test_scores_equal_those_behind_the_report(out, tone_corpus, adaptation, speaker):
    reported = Scores.load([out / f"folds/main/scores/sat.{adaptation}.0.npz"]).loglik[:24]
    files = sorted((tone_corpus / "test").glob("s4-*.wav"))
    np.testing.assert_array_equal(load(out / "model").score(files, speakers=speaker), reported)


def test_json_nbest_and_rejection(recognize, tone_corpus, tmp_path):
    file = tone_corpus / "test/s4-00.wav"
    (row,) = map(json.loads, recognize(file, "--json", "--nbest", 2))
    assert (row["path"], row["word"], len(row["nbest"])) == (str(file), "ase", 2)
    (line,) = recognize(file, "--nbest", 2)
    assert line.split("\t")[1::2] == [choice["word"] for choice in row["nbest"]]
    (tmp_path / "words").write_text("ase\n007\n")
    (tmp_path / "lexicon").write_text("007 a s e\n")
    options = ["--words", tmp_path / "words", "--lexicon", tmp_path / "lexicon"]
    ((path, word, confidence),) = (line.split("\t") for line in recognize(file, *options, "--reject", 0.9))
    assert (path, word) == (str(file), "") and 0.1 < float(confidence) <= 0.5  # homophones share it


@pytest.mark.parametrize("text", ["ase\noi\n", '\ufeff"ase",\r\n\r\n,\r\nOI;\r\nAse\r\n'])
def test_a_list_of_words_changes_the_vocabulary(recognize, tone_corpus, tmp_path, text):
    (tmp_path / "words").write_bytes(text.encode())
    (line,) = recognize(tone_corpus / "test/s4-00.wav", "--words", tmp_path / "words", "--nbest", 5)
    assert line.lower().split("\t")[1::2] == ["ase", "oi"]


def test_bad_input_gets_a_message(recognize, tone_corpus, tmp_path):
    (tmp_path / "words").write_text("ase\nzebra\n")
    assert "lacks 'zebra'" in recognize(tone_corpus / "test", "--words", tmp_path / "words", status=1)
    assert "no recordings" in recognize(tmp_path, status=1)
    (tmp_path / "bad.wav").write_text("not audio")
    assert "bad.wav" in recognize(tmp_path, status=1)


def test_features_go_out_to_kaldi_and_come_back(out, tone_corpus, tmp_path):
    isoword("export-features", out, tmp_path)
    assert "already" in isoword("export-features", out, tmp_path, status=1).stderr
    exported = kaldiio.load_scp(str(tmp_path / "feats.scp"))
    (pack,) = out.glob("features/store/mfcc/*.npy")
    np.testing.assert_array_equal(np.vstack(list(exported.values())), np.load(pack)[:, :10])  # without pitch

    lines = (tmp_path / "feats.scp").read_text().splitlines(keepends=True)
    for part, own in (("train", lines[:96]), ("test", lines[96:])):
        shutil.copytree(tone_corpus / part, tmp_path / part, ignore=shutil.ignore_patterns("*wav*"))
        (tmp_path / part / "feats.scp").write_text("".join(own))
    corpus = [
        "--train",
        tmp_path / "train",
        "--test",
        tmp_path / "test",
        "--set",
        "corpus.kaldi_features=true",
    ]
    isoword("run", *corpus, "--out", tmp_path / "out", "--until", "hypotheses", "--until", "model")
    assert (tmp_path / "out/hypotheses.txt").read_text() == (tone_corpus / "test/text").read_text()
    model = load(tmp_path / "out/model")
    assert model.recognize([exported["s4-01"]])[0].word == "eso"
    with pytest.raises(IsowordError, match="Kaldi's features"):
        model.recognize([tone_corpus / "test/s4-01.wav"])
