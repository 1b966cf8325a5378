"""The walk-throughs of docs/listening.md and docs/field.md, run as they are written."""

import os
import re
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
import pytest
import soundfile

from streams import cough, stream_of
from tones import LEXICON, RATE

DOCS = Path(__file__).parents[2] / "docs"
COMMANDS = {"lights on": "ase", "lights off": "oi", "louder": "seo", "softer": "ias"}


def examples(page, language="sh"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.S)


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": folder, "env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def record(path, words, **how):
    soundfile.write(path, stream_of(words, **how)[0], RATE)


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    """A folder with the model of the commands, and new.wav, in which three of them are said."""
    folder = tmp_path_factory.mktemp("device")
    (folder / "commands.txt").write_text("\n".join(COMMANDS))
    record(folder / "commands.wav", np.repeat(list(COMMANDS.values()), 5).tolist())
    record(folder / "new.wav", ["ase", "seo", "oi"], seed=1)
    shell(examples("listening.md")[0], folder)
    return folder


def test_from_recording_commands_to_acting_on_them(device, monkeypatch, capsys):
    from_a_file = examples("listening.md")[1].replace("out/model", "out/model new.wav")
    assert shell(from_a_file, device) == "Switching on\nSwitching off\n"
    monkeypatch.chdir(device)
    exec(*examples("listening.md", "python"), {})
    assert re.findall(r"\d ([a-z ]+) \d", capsys.readouterr().out) == ["lights on", "louder", "lights off"]


def test_the_small_install_is_enough(device):
    listed = examples("listening.md")[2].splitlines()[0].split()[2:]
    installed = {"isoword", *listed, "cffi", "llvmlite", "pycparser", "typing_extensions"}
    absent = [
        module
        for module, names in packages_distributions().items()
        if installed.isdisjoint(map(str.lower, names))
    ]
    script = f"""
import sys
sys.modules.update(dict.fromkeys(set({absent}) - set(sys.modules) - sys.stdlib_module_names))
from isoword.cli import main
sys.exit(
    main("listen out/model new.wav --adapt".split())
    or main("enroll out/model commands.tsv --out me".split())
    or main("recognize out/model new.wav --profile me".split())
)"""
    done = subprocess.run([sys.executable, "-c", script], cwd=device, capture_output=True, text=True)
    assert {"snakemake", "sklearn", "librosa"} <= set(absent)
    assert done.returncode == 0, done.stderr


def test_from_a_field_recording_to_a_checked_corpus(tmp_path):
    (tmp_path / "prompts.txt").write_text("\n".join(LEXICON))
    record(tmp_path / "ann.wav", [cough(), *np.repeat(LEXICON, 3).tolist()])
    record(tmp_path / "bob.wav", said := [*LEXICON[:2], *LEXICON[3:6], *LEXICON[5:]], voice=2, seed=1)
    shell("".join(examples("field.md")), tmp_path)
    assert [line.split()[-1] for line in (tmp_path / "times/words.ctm").open()] == np.repeat(
        LEXICON, 3
    ).tolist()
    assert [line.split("\t")[1] for line in (tmp_path / "bob.tsv").open()] == ["word", *said]
