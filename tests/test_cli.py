import os
import shutil
import subprocess
import sys

import pytest

from isoword import shipped
from isoword.cli import main, user_commands
from isoword.config import load_config, save_config
from isoword.corpus.manifest import Corpus, Fold
from isoword.outputs import Outputs
from isoword.workflow.catalogue import STAGES, subcommand
from isoword.workflow.workspace import Workspace
from real_runs import finished_jobs, isoword, planned_jobs, stages


def test_help_names_every_command_and_loads_nothing_heavy():
    done = isoword("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert {"run", "export-features", *user_commands(), *map(subcommand, STAGES)} <= set(done.stdout.split())
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "isoword.cli" in imported
    assert not imported & {"numpy", "snakemake", "numba", "soundfile"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "model.gausians=8"], "did you mean model.gaussians?"),
        (["--set", "gaussians"], "--set takes KEY=VALUE"),
        (["--set", "seed=1", "lost.yaml"], "lost.yaml: can't read this recipe"),
        (["."], "did you mean --corpus .?"),
        (["--corpus", "lost"], "lost: no such file or folder"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["run", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not any(tmp_path.iterdir())


def test_a_missing_library_gets_one_line(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "isoword.config", None)
    assert main(["run"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "needs isoword.config, which is missing" in line


def test_a_mistake_in_snakemakes_options_gets_one_line(tmp_path):
    (line,) = isoword("run", "--", "--retrys", "2", cwd=tmp_path, status=1).stderr.splitlines()
    assert "--retrys" in line


def test_a_stage_by_hand_says_what_it_lacks(tmp_path, capsys):
    def complaint(*arguments):
        assert main([arguments[0], str(tmp_path), *arguments[1:]]) == 1
        return capsys.readouterr().err

    outputs = Outputs(tmp_path)
    assert "--until corpus" in complaint("features")
    save_config(load_config(), outputs.config)
    assert "corpus.json is missing, since an earlier stage" in complaint("train", "--fold", "a")
    assert "--shard must be from 0 to 0" in complaint("features", "--shard", "1")
    record = Workspace(tmp_path).record("features.0")
    record.parent.mkdir(exist_ok=True)
    record.write_text("done")
    assert "--threads must be at least 1" in complaint("features", "--threads", "0")
    assert record.read_text() == "done"
    Corpus([], [Fold("b", [], [])], 8000).save(outputs.corpus)
    assert "--fold must be one of b, not 'a'" in complaint("train", "--fold", "a")


def test_the_wheel_runs_the_demo_from_any_folder_and_can_be_moved(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=shipped.ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    (tmp_path / "elsewhere").mkdir()

    def installed(site):
        return {"cwd": tmp_path / "elsewhere", "env": os.environ | {"PYTHONPATH": str(tmp_path / site)}}

    assert finished_jobs(isoword("run", "--until", "corpus", **installed("site")).stderr) == ["corpus"]
    assert str(tmp_path / "site/isoword/demo") in (tmp_path / "elsewhere/out/config.yaml").read_text()
    assert [path.name for path in (tmp_path / "elsewhere").iterdir()] == ["out"]

    (tmp_path / "site").rename(tmp_path / "moved")
    assert stages(planned_jobs("run", "config/demo.yaml", **installed("moved"))) == set(STAGES) - {"corpus"}
    assert (tmp_path / "moved/isoword/shipped_files/config/profiles/slurm/config.yaml").is_file()
