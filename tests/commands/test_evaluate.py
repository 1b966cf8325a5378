"""isoword evaluate and isoword compare."""

import base64
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from scipy.stats import binomtest

from isoword.alignment import aligner
from isoword.cli import main
from real_runs import isoword
from tones import LEXICON, RATE, say


@pytest.fixture(scope="module")
def root(tone_corpus, tmp_path_factory):
    """Holds test.tsv, in which every fourth utterance says the next word, and a run that was tested on it."""
    root, rng = tmp_path_factory.mktemp("evaluate"), np.random.default_rng(0)
    rows = ["path\tword\tspeaker"]
    for n in range(32):
        said = LEXICON[(n + (n % 4 == 0)) % 8]
        soundfile.write(root / f"{n:02}.wav", say(said, 4 + n % 2, rng, noise=0.1), RATE)
        rows.append(f"{n:02}.wav\t{LEXICON[n % 8]}\ts{n // 8 % 2}")
    (root / "test.tsv").write_text("\n".join(rows) + "\n")
    corpus = ["--train", tone_corpus / "train", "--test", root / "test.tsv", "--lexicon", "letters"]
    isoword("run", *corpus, "--out", root / "run", "--until", "hypotheses", "--until", "model")
    return root


@pytest.fixture
def command(root, capsys, monkeypatch):
    monkeypatch.chdir(root)

    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


@pytest.fixture(scope="module")
def evaluation(root):
    out = root / "evaluation"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(aligner, "UTTERANCES_AT_ONCE", 8)  # a batch for each speaker
        options = ["--out", out, "--set", "report.spectrograms=2"]
        assert main(list(map(str, ["evaluate", root / "run/model", root / "test.tsv", *options]))) == 0
    return out


def wrong(folder):
    heard = [line.split("\t")[1] for line in (folder / "hypotheses.tsv").read_text().splitlines()[1:]]
    return np.array(heard) != 4 * LEXICON


def test_a_runs_own_test_set_gives_that_runs_hypotheses(root, evaluation):
    for name in ("hypotheses.tsv", "hypotheses.txt"):
        assert (evaluation / name).read_text() == (root / "run" / name).read_text()
    assert f"[ {wrong(evaluation).sum()} / 32 ]" in (evaluation / "report/summary.txt").read_text()


def test_the_wrong_labels_are_the_first_suspects(evaluation):
    lines = (evaluation / "report/suspects.csv").read_text().splitlines()
    assert {int(line.split('"')[1]) for line in lines[1:9]} == set(range(0, 32, 4))


def test_spectrograms_show_the_phones_of_both_words(evaluation):
    page = (evaluation / "report/index.html").read_text()
    images = re.findall(
        r'class="spectrogram">\s*<img src="[^,]*,(.*?)".*?</bdi>: <bdi>(\w+)</bdi>.*?<bdi>(\w+)', page, re.S
    )
    assert len(images) == 2
    for image, said, heard in images:
        texts = [text.strip() for text in ElementTree.fromstring(base64.b64decode(image)).itertext()]
        assert "".join(text for text in texts if text in set("aeios")) == said + heard


def test_a_list_is_the_choice_and_compare_tests_it_against_the_first(root, evaluation, command):
    (root / "words.txt").write_text("\n".join(["SAI", "eso", "sia", "ias"]))
    printed = command("evaluate", "run/model", "test.tsv", "--out", "few", "--words", "words.txt")
    assert "20 test utterance(s) say none of these words" in printed
    assert set((root / "few/hypotheses.txt").read_text().split()[1::2]) <= {"sai", "eso", "sia", "ias"}
    assert 'spectrogram"' not in (root / "few/report/index.html").read_text()

    first, same, fewer = (
        line.split() for line in command("compare", "run", "evaluation", "few").splitlines()[3:6]
    )
    before, after = wrong(root / "run"), wrong(root / "few")
    mended, broken = int(np.sum(before & ~after)), int(np.sum(after & ~before))
    assert first[:3] == ["run", "8", str(before.sum())]
    assert same[5:9] == ["0", "0", "1.000", "1.000"]
    assert [*fewer[1:3], *fewer[5:7]] == list(map(str, [4, after.sum(), mended, broken]))
    assert binomtest(mended, mended + broken).pvalue < 0.001 and fewer[7] == "<0.001"
    assert f"corpus.words={root / 'words.txt'}" in fewer and "corpus.words=null" in first
    assert "each utterance alone" in command("compare", "evaluation", "few", "--alone")


@pytest.mark.parametrize(
    ("old", "new", "cause"), [('"00"', '"zz"', "only one has"), ('"oi"', '"io"', "labelled")]
)
def test_compare_refuses_another_test_set(root, evaluation, command, tmp_path, old, new, cause):
    shutil.copytree(evaluation, tmp_path / "other")
    listing = tmp_path / "other/corpus/corpus.json"
    listing.write_text(listing.read_text().replace(old, new))
    hypotheses = tmp_path / "other/hypotheses.tsv"
    hypotheses.write_text(hypotheses.read_text().replace("\n00\t", "\nzz\t" if "zz" in new else "\n00\t"))
    assert re.search(f"different test sets.*{cause}", command("compare", "run", tmp_path / "other", status=1))


def test_refusals_leave_the_run_as_it_is(root, command):
    before = (root / "run/hypotheses.tsv").stat().st_mtime_ns
    evaluate = ("evaluate", "run/model", "test.tsv", "--out")
    assert "hypotheses.tsv is in the way" in command(*evaluate, "run", status=1)
    assert "is a file" in command(*evaluate, "test.tsv", status=1)
    assert "trains nothing" in command(*evaluate, "new", "--set", "model.states=3", status=1)
    assert "has no config.yaml" in command("compare", "run", ".", status=1)
    assert "--alone needs" in command("compare", "run", "run", "--alone", status=1)
    assert (root / "run/hypotheses.tsv").stat().st_mtime_ns == before
