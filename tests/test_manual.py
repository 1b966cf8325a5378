"""The examples in the README, docs/recognition.md and docs/api.md, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from tones import LEXICON, RATE, say

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def record(folder, suffix, rate, channels):
    rng = np.random.default_rng(0)
    for word in LEXICON[:4]:
        (folder / "recordings" / word).mkdir(parents=True)
        for voice, take in np.ndindex(2, 5):
            samples = np.tile(soxr.resample(say(word, voice, rng), RATE, rate)[:, None], channels)
            soundfile.write(folder / "recordings" / word / f"s{voice}_nohash_{take}.{suffix}", samples, rate)
    soundfile.write(folder / "new.wav", say("eso", 3, rng), RATE)


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    record(folder, "mp3", 44_100, 2)
    shutil.copytree(folder / "recordings/oi", folder / "ann")
    (folder / "words.txt").write_text("eso\noi\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(script):
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    (own,) = (block for block in examples("README.md", "sh") if "--corpus recordings" in block)
    return run, run(own)


def test_your_own_recordings(shell):
    assert "%WER" in shell[1]
    assert shell[1].splitlines()[-1].split("\t")[:2] == ["new.wav", "eso"]


def test_recognition(shell):
    lines = shell[0](
        "".join(examples("docs/recognition.md", "sh")) + "wc -l <exported/feats.scp"
    ).splitlines()
    assert [line.split("\t")[1] for line in lines[:11]] == ["eso", *["oi"] * 10]
    assert '"word": "eso"' in lines[11]
    assert int(lines[12]) == 40


def test_the_python_api(tmp_path, monkeypatch):
    record(tmp_path, "wav", RATE, 1)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(examples("docs/api.md", "python")), names)
    assert names["answer"].word == "eso"
    assert [names["recognizer"].vocabulary[label] for label in names["decision"].labels] == names["words"]
    assert np.isfinite(names["loglik"])
