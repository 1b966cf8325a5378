"""The manual's examples, run as they are written. corpus/ and workflow/ run those of their own pages."""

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

from isoword import IsowordError
from isoword.config import load_config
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

    def run(script, cwd=folder):
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=cwd,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    (own,) = (block for block in examples("README.md", "sh") if "--corpus recordings" in block)
    return run, run(own), folder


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


def test_correction(shell):
    run, _, folder = shell
    scores = np.load(folder / "out/folds/fold1/scores/mle.none.0.npz")
    said = [name.partition("/")[0] for name in scores["utterances"]]
    np.save(folder / "scores.npy", scores["loglik"])
    np.savetxt(
        folder / "scores.csv", scores["loglik"], delimiter=",", header=",".join(scores["words"]), comments=""
    )
    (folder / "classes.txt").write_text("\n".join(scores["words"]))
    (folder / "utt2spk").write_text("".join(f"{name} s0\n" for name in scores["utterances"]))
    (folder / "counts.tsv").write_text("".join(f"{word}\t5\n" for word in scores["words"]))
    lines = run(examples("docs/correction.md", "sh")[0] + "cat answers.tsv").splitlines()
    assert [line.split("\t")[1] for line in lines] == 3 * ["word", *said]
    exec(*examples("docs/correction.md", "python"), {})  # it holds its own assertion


def test_the_papers_recipe(shell, tone_corpus, tmp_path):
    shell[0](examples("docs/correction.md", "sh")[1], cwd=shutil.copytree(tone_corpus, tmp_path / "corpus"))
    page = (tmp_path / "corpus/paper/report/index.html").read_text()
    assert "Table 1" in page and "Table 2" in page


def test_configuration(shell, tmp_path, monkeypatch):
    record(tmp_path, "wav", RATE, 1)
    with_options, with_snakemake = examples("docs/configuration.md", "sh")
    shell[0](with_options.strip() + " --until corpus", cwd=tmp_path)
    config = load_config(tmp_path / "out/config.yaml")
    assert (config["model"]["gaussians"], config["report"]["sizes"]) == (8, [75, 150])

    checkout = tmp_path / "checkout"
    shutil.copytree(ROOT / "config", checkout / "config")
    shutil.copy(ROOT / "Snakefile", checkout)
    assert "train_fold" in shell[0](with_snakemake.strip() + " --dry-run", cwd=checkout)

    monkeypatch.chdir(tmp_path)
    recipe = Path("recipe.yaml")
    recipe.write_text(*examples("docs/configuration.md", "yaml"))
    assert load_config(recipe)["corpus"]["split"] == "leave-one-out"
    recipe.write_text("model:\n  gausians: 8\nshards: 0\n")
    with pytest.raises(IsowordError) as refusal:
        load_config(recipe)
    assert f"isoword: error: {refusal.value}\n" in (ROOT / "docs/configuration.md").read_text()


def test_every_link_has_its_page_and_heading():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\(([^)#:]+)(?:#([^)]+))?\)", page.read_text()):
            assert (page.parent / path).exists(), page
            if anchor:
                headings = re.findall(r"^#+ (.*)", (page.parent / path).read_text(), re.M)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], page
