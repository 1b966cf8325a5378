"""The demo on real Slurm. `make test-cluster` starts the cluster and runs this."""

import subprocess

import pytest

from real_runs import answers, isoword, start, wait_for

pytestmark = pytest.mark.cluster


def queue(*options):
    """The id, name, minutes and megabytes of each job."""
    command = ["squeue", "--noheader", "--format=%i %k %l %m", *options]
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]


def training(*options):
    return [job for job in queue(*options) if job[1].startswith("rule_train_fold")]


def test_the_demo_survives_a_cancelled_job_and_equals_a_local_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    out = tmp_path / "Zoë's results"
    run = start("run", "--out", out, "--set", "shards=3", "--", "--profile", "config/profiles/slurm")
    try:
        (cancelled,) = wait_for(lambda: training("--states=running"), run, every_s=0.5)
        subprocess.run(["scancel", cancelled[0]], check=True)
        summary, progress = run.communicate(timeout=3000)
    finally:
        run.kill()
    assert run.returncode == 0, progress
    assert "failed; trying again" in progress
    assert str(out / "report" / "index.html") in summary

    (retried,) = training("--states=completed")
    assert retried[2] != cancelled[2]
    assert int(retried[3].removesuffix("M")) == 2 * int(cancelled[3].removesuffix("M"))
    assert sum(job[1].startswith("rule_features_shard") for job in queue("--states=completed")) == 3

    isoword("run", "--out", "local")
    assert answers(out) == answers(tmp_path / "local")


def test_a_path_that_a_shell_would_expand_is_refused(tmp_path):
    run = isoword(
        "run", "--out", tmp_path / "it's $HOME", "--", "--profile", "config/profiles/slurm", status=1
    )
    assert "Choose a plainer --out" in run.stderr
