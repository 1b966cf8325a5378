import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import isoword
from isoword.cli import main
from tones import LEXICON, RATE, say

WORDS = LEXICON[:4]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A model of whole words, and ann/WORD/TAKE.wav."""
    home, rng = tmp_path_factory.mktemp("enroll"), np.random.default_rng(0)
    isoword.train([(say(word, 0, rng), RATE) for word in 3 * WORDS], 3 * WORDS).save(home / "model")
    for word in WORDS:
        (home / "ann" / word).mkdir(parents=True)
        for take in range(2):
            soundfile.write(home / f"ann/{word}/{take}.wav", say(word, 4, rng), RATE)
    return home


@pytest.fixture
def run(home, tmp_path, monkeypatch, capsys):
    shutil.copytree(home, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        assert main(command.split()) == status
        return capsys.readouterr()

    return run


def write_table(path, speakers):
    rows = [f"ann/{word}/{take}.wav,{word.upper()},{speakers[take]}" for word in WORDS for take in range(2)]
    path.write_text("\n".join(["path,word,speaker", *rows]))


@pytest.mark.parametrize(
    ("source", "utterances", "labelled"),
    [
        ("ann", 8, 8),
        ("ann --unlabelled", 8, 0),
        ("ann/ase ann/oi/1.wav", 3, 0),
        ("ann --pattern {word}/{take}.wav", 8, 8),
        ("table.csv --speaker bo", 4, 4),
        ("table.csv --speaker bo --unlabelled", 4, 0),
    ],
)
def test_recordings_and_corpora_make_a_profile(run, tmp_path, source, utterances, labelled):
    write_table(tmp_path / "table.csv", ["ann", "bo"])
    run(f"enroll model {source} --out ann.profile")
    profile = isoword.load_profile("ann.profile")
    assert (profile.utterances, profile.labelled) == (utterances, labelled)


def test_recognize_uses_the_profile_with_any_words(run, tmp_path):
    run("enroll model ann --out ann.profile")
    (tmp_path / "words").write_text("ase\neso\n")
    printed = run("recognize model ann/ase/0.wav --profile ann.profile --words words --nbest 2").out
    enrolled = isoword.load("model").with_profile("ann.profile").with_words(["ase", "eso"])
    (answer,) = enrolled.recognize(["ann/ase/0.wav"], nbest=2)
    assert printed.split()[1:] == [cell for word, p in answer.nbest for cell in (word, f"{p:.4f}")]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("enroll model table.csv --out p", "choose with --speaker among ann, bo"),
        ("enroll model table.csv --speaker cy --out p", "no speaker 'cy'"),
        ("enroll model table.csv ann/oi --out p", "one corpus alone"),
        ("enroll model ann/oi --speaker ann --out p", "name no speakers"),
        ("enroll model absent.wav --out p", "absent.wav"),
        ("enroll model ann --out model", "is no profile"),
        ("enroll model ann --out ann/oi/0.wav", "is no profile"),
        ("recognize model ann --profile model", "not an isoword profile"),
        ("recognize model ann --profile absent", "isoword enroll makes one"),
    ],
)
def test_bad_input_gets_a_message(run, tmp_path, command, message):
    write_table(tmp_path / "table.csv", ["ann", "bo"])
    assert message in run(command, status=1).err
    assert not (tmp_path / "p").exists()


def test_a_label_that_the_model_lacks_is_named(run, tmp_path):
    shutil.move(tmp_path / "ann/oi", tmp_path / "ann/zebra")
    assert "not trained on 'zebra'" in run("enroll model ann --out p", status=1).err


@pytest.mark.parametrize("option", ["", "--same-speaker", "--json"])
def test_recognize_answers_the_rest_and_names_an_unreadable_file(run, tmp_path, option):
    expected = run(f"recognize model ann {option}").out
    (tmp_path / "ann/eso/bad.wav").write_text("not audio")
    (tmp_path / "empty").mkdir()
    printed = run(f"recognize model absent.wav empty ann {option}", status=1)
    assert printed.out == expected and len(expected.splitlines()) == 8
    assert [name in printed.err for name in ("absent.wav", "empty", "eso/bad.wav")] == [True] * 3


def test_the_manuals_examples(run, tmp_path):
    (tmp_path / "out").mkdir()
    shutil.move("model", "out/model")
    soundfile.write("new.wav", say("eso", 4, np.random.default_rng(1)), RATE)
    page = (Path(__file__).parents[2] / "docs/profiles.md").read_text()
    for line in re.findall(r"^isoword (.*)", page, re.M):
        printed = run(line).out
    assert printed.split()[:2] == ["new.wav", "eso"]
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.S)), names)
    assert names["profile"].labelled == 8 and names["answer"].word == names["files"][-1].parent.name


@pytest.mark.parametrize("count", [2, 18])
def test_a_file_of_several_words_gets_no_high_confidence(run, count):
    rng = np.random.default_rng(0)
    samples = np.concatenate([say("ase", 0, rng, noise=0.002, silence_s=0.4) for _ in range(count)])
    soundfile.write("several.wav", samples, RATE)
    printed = run("recognize model several.wav ann/ase/0.wav")
    assert float(printed.out.split()[2]) <= 1 / count
    assert printed.err.endswith(f"several.wav seems to hold {count} words; isoword listen gives each.\n")
