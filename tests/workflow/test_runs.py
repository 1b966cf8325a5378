"""Whole runs on the tone corpus, each compared with one undisturbed run."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from isoword import shipped
from isoword.model.storage import load_model
from isoword.workflow.catalogue import STAGES
from real_runs import answers, finished_jobs, isoword, planned_jobs, stages, start, wait_for

FEW_SYSTEMS = ["--set", "refine.systems=mmi", "refine.iterations=1"]
EVERY_STAGE = set(STAGES)
AFTER_SCORES = {"correct", "report"}


def arguments(corpus, out, *more):
    sources = ["--train", corpus / "train", "--test", corpus / "test", "--lexicon", corpus / "lexicon.txt"]
    return ["run", *sources, "--out", out, "--cores", 2, *FEW_SYSTEMS, *more]


def snapshot(folder):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def corpus(tone_corpus, tmp_path_factory):
    return shutil.copytree(tone_corpus, tmp_path_factory.mktemp("runs") / 'Zoë\'s {word} "$corpus"')


@pytest.fixture(scope="module")
def first(corpus):
    """The output folder of an undisturbed run, the run, and what the corpus was like before it."""
    out, before = corpus.with_name("my {fold} 'résultats' $OUT"), snapshot(corpus)
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    return out, isoword(*arguments(corpus, out)), before


@pytest.fixture
def out(first, tmp_path):
    """A copy of the first run's folder."""
    return shutil.copytree(first[0], tmp_path / "out")


def test_a_run_ends_with_its_summary_and_changes_nothing_of_the_users(corpus, first):
    out, run, before = first
    assert stages(finished_jobs(run.stderr)) == EVERY_STAGE
    assert run.stdout.startswith((out / "report/summary.txt").read_text().rstrip())
    assert run.stdout.endswith(f"{out / 'report/index.html'}\n")
    assert {path.stem for path in (out / "logs").iterdir()} == set(finished_jobs(run.stderr))
    assert (out / "hypotheses.txt").read_text() == (corpus / "test/text").read_text()
    assert snapshot(corpus) == before
    assert (out / "notes.txt").read_text() == "mine"


def test_a_second_run_does_nothing_but_repeat_the_summary(corpus, first):
    out, run, _ = first
    before = snapshot(out / "logs")
    assert isoword(*arguments(corpus, out)).stdout == run.stdout
    assert snapshot(out / "logs") == before


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--set report.audio_examples=1", {"report"}),
        ("--set correction.betas=3", AFTER_SCORES),
        ("--set report.sizes=2", AFTER_SCORES),
        ("--set correction.games=10", {"hypotheses", *AFTER_SCORES}),
        ("--set recommended.correction=kl", {"hypotheses", "model", *AFTER_SCORES}),
        ("--set refine.iterations=2", {"refine", "score", *AFTER_SCORES}),
        ("--set model.gaussians=3", EVERY_STAGE - {"corpus", "features", "copies"}),
        ("--set features.cepstra=9", EVERY_STAGE - {"corpus"}),
        ("--set seed=1", EVERY_STAGE - {"features"}),
        ("--set seed=1 --until train", {"corpus", "train"}),
        ("--set seed=1 --until hypotheses", {"corpus", "copies", "train", "adapt", "score", "hypotheses"}),
        ("--forcerun features", EVERY_STAGE - {"corpus"}),
        ("--forcerun adapt", {"adapt", "score", "hypotheses", "model", *AFTER_SCORES}),
    ],
)
def test_a_change_reruns_its_stage_and_the_later_ones_only(corpus, first, options, expected):
    assert stages(planned_jobs(*arguments(corpus, first[0], *options.split()))) == expected


def test_an_added_system_costs_only_its_own_jobs(corpus, first):
    jobs = planned_jobs(*arguments(corpus, first[0], "refine.systems=mmi,mle"))
    assert jobs == {"refine.main.mle", "score.main.mle.none.0", "correct.mle.none", "report"}


def test_a_run_that_stops_at_the_hypotheses_gives_their_error_rate(corpus, out):
    printed = isoword(*arguments(corpus, out, "--until", "hypotheses")).stdout
    tested = len((corpus / "test/text").read_text().splitlines())
    assert f"%SER 0.00 [ 0 / {tested} ]" in printed
    assert "out of date" not in printed  # the model and the report are as they would be made now


def test_the_choice_is_among_the_models_words_whatever_the_test_labels_say(corpus, out, tmp_path):
    test = shutil.copytree(corpus / "test", tmp_path / "test")
    said = dict(map(str.split, (test / "text").read_text().splitlines()))
    words = sorted(set(said.values()))
    (test / "text").write_text("".join(f"{name} {words[0]}\n" for name in said))
    command = arguments(corpus, out, "--test", test, "--until", "hypotheses", "--until", "model")
    assert stages(finished_jobs(isoword(*command).stderr)) == {"corpus", "score", "hypotheses", "model"}
    assert (out / "hypotheses.txt").read_text() == (corpus / "test/text").read_text()

    (tmp_path / "words.txt").write_text("\n".join(words[:2]))
    isoword(*command, "--words", tmp_path / "words.txt")
    heard = {line.split()[1] for line in (out / "hypotheses.txt").read_text().splitlines()}
    assert heard == set(load_model(out / "model").vocabulary) == set(words[:2])


def test_a_new_test_set_retrains_nothing_and_computes_only_its_own_frames(corpus, out, tmp_path):
    test = shutil.copytree(corpus / "test", tmp_path / "test")
    samples, rate = soundfile.read(test / "s4-00.wav")
    soundfile.write(test / "s4-00.wav", samples / 2, rate)
    command = arguments(corpus, out, "--test", test, "--until", "hypotheses")
    expected = ["corpus", "features.0", "score.main.sat.fmllr.0", "hypotheses"]
    assert planned_jobs(*command) == set(expected)
    assert finished_jobs(isoword(*command).stderr) == expected
    assert (out / "logs/features.0.log").read_text().startswith("1 of ")
    assert (out / "hypotheses.txt").read_text() == (corpus / "test/text").read_text()


def test_features_that_were_deleted_are_made_only_when_needed(corpus, out):
    shutil.rmtree(out / "features")
    assert not planned_jobs(*arguments(corpus, out))
    assert "features.0" in planned_jobs(*arguments(corpus, out, "refine.iterations=2"))


def test_edited_noise_retrains_only_what_hears_it(corpus, out, tmp_path):
    soundfile.write(tmp_path / "fan.wav", np.random.default_rng(0).normal(0, 0.1, 16_000), 8000)
    command = arguments(corpus, out, "--noise", tmp_path / "fan.wav", "--until", "copies")
    assert finished_jobs(isoword(*command).stderr) == ["corpus", "copies.0"]
    assert not planned_jobs(*command)
    soundfile.write(tmp_path / "fan.wav", np.random.default_rng(1).normal(0, 0.1, 16_000), 8000)
    assert planned_jobs(*command, "--until", "adapt") == {"copies.0", "adapt.main"}


def test_a_change_that_one_run_stopped_short_of_is_finished_by_the_next(corpus, out):
    command = arguments(corpus, out, "model.gaussians=1")
    stopped = isoword(*command, "--until", "train")
    assert finished_jobs(stopped.stderr) == ["train.main"]
    assert "out of date: hypotheses, model, report" in stopped.stdout
    assert stages(planned_jobs(*command)) == EVERY_STAGE - {"corpus", "features", "copies", "train"}


def test_an_edited_priors_file_is_noticed(corpus, out, tmp_path):
    priors, words = tmp_path / "priors.tsv", (corpus / "lexicon.txt").read_text().splitlines()
    priors.write_text("".join(f"{line.split()[0]}\t1\n" for line in words))
    command = arguments(corpus, out, f"correction.priors={priors}", "--until", "hypotheses")
    assert finished_jobs(isoword(*command).stderr) == ["hypotheses"]
    priors.write_text(priors.read_text().replace("1", "2", 1))
    assert planned_jobs(*command) == {"hypotheses"}


def test_edited_code_reruns_the_stages_that_import_it(corpus, first, tmp_path):
    package = shutil.copytree(shipped.PACKAGE, tmp_path / "pipeline/isoword", ignore=lambda *_: ["demo"])
    for name in ("Snakefile", "config", "profiles"):
        (tmp_path / name).symlink_to(shipped.ROOT / name)
    for name, expected in {
        "cli.py": set(),
        "report/templates/page.html": {"report"},
        "report/wordlists.py": AFTER_SCORES,
        "stages/refine.py": {"refine", "score", *AFTER_SCORES},
    }.items():
        (package / name).write_text((package / name).read_text() + "\n# edited\n")
        copy = os.environ | {"PYTHONPATH": str(package.parent)}
        assert stages(planned_jobs(*arguments(corpus, first[0]), env=copy)) == expected


def test_recordings_and_transcripts_are_watched(tone_corpus, tmp_path):
    corpus = shutil.copytree(tone_corpus, tmp_path / "corpus")
    command = arguments(corpus, tmp_path / "out", "--until", "features")
    recording, text = corpus / "train/s0-00.wav", corpus / "test/text"
    isoword(*command)

    samples, rate = soundfile.read(recording)
    soundfile.write(recording, samples[::-1], rate)
    assert finished_jobs(isoword(*command).stderr) == ["corpus", "features.0"]
    assert (tmp_path / "out/logs/features.0.log").read_text().startswith("1 of ")

    lines = text.read_text().splitlines()
    text.write_text("\n".join([f"{lines[0].split()[0]} {lines[1].split()[1]}", *lines[1:]]))
    assert planned_jobs(*command) == {"corpus"}

    recording.unlink()
    failure = isoword(*command, status=1).stderr
    assert "corpus failed" in failure and "wav.scp:1" in failure
    assert len(failure.splitlines()) <= 2


def test_stages_run_by_hand_and_their_results_are_kept(corpus, first, tmp_path):
    command = arguments(corpus, "out")
    isoword(*command, "--until", "corpus", cwd=tmp_path)
    assert (
        "config.yaml --until train" in isoword("train", "out", "--fold=main", cwd=tmp_path, status=1).stderr
    )
    section = (shipped.ROOT / "docs/stages.md").read_text().partition("## By hand")[2]
    for line in section.split("```")[1].splitlines()[1:]:
        isoword(*line.split()[1:], cwd=tmp_path)
    assert (tmp_path / "out/hypotheses.tsv").read_text() == answers(first[0])[0]
    assert stages(planned_jobs(*command, cwd=tmp_path)) == {"score", "suspects", *AFTER_SCORES}


def test_a_stage_run_by_hand_with_other_settings_is_not_kept(corpus, out):
    settings = out / "config.yaml"
    settings.write_text(settings.read_text().replace("games: 1000", "games: 5"))
    isoword("hypotheses", out)
    assert planned_jobs(*arguments(corpus, out)) == {"hypotheses"}


def test_a_job_that_reports_success_without_running_is_caught(corpus, out):
    command = arguments(corpus, out, "--until", "hypotheses")
    failure = isoword(*command, "--forcerun", "hypotheses", "--", "--touch", status=1)
    assert "hypotheses ended without running" in failure.stderr and not failure.stdout
    assert planned_jobs(*command) == {"hypotheses"}


def test_shards_and_cores_change_no_result(corpus, first, tmp_path):
    run = isoword(*arguments(corpus, tmp_path, "shards=3", "--cores", 1))
    assert {"features.2", "score.main.sat.fmllr.2"} <= set(finished_jobs(run.stderr))
    assert answers(tmp_path) == answers(first[0])


def test_shuffled_test_labels_give_the_same_hypotheses(corpus, first, tmp_path):
    shuffled = shutil.copytree(corpus, tmp_path / "corpus")
    ids, words = zip(*map(str.split, (corpus / "test/text").read_text().splitlines()), strict=True)
    words = random.Random(0).sample(words, len(words))
    (shuffled / "test/text").write_text("".join(f"{a} {b}\n" for a, b in zip(ids, words, strict=True)))
    isoword(*arguments(shuffled, tmp_path / "out", "--until", "hypotheses"))
    assert (tmp_path / "out/hypotheses.tsv").read_text() == answers(first[0])[0]


def test_a_run_stopped_at_every_stage_ends_like_an_undisturbed_one(corpus, first, tmp_path):
    command, done = arguments(corpus, tmp_path), []
    order = [
        "corpus",
        "features",
        "copies",
        "train",
        "adapt",
        "refine",
        "score",
        "hypotheses",
        "model",
        "correct",
        "suspects",
        "report",
    ]
    for number, stage in enumerate(order):
        run = start(*command, "--until", stage)
        wait_for(lambda stage=stage: any(tmp_path.glob(f"logs/{stage}*")), run)
        if number % 3 == 0:
            os.killpg(run.pid, signal.SIGKILL)
        elif number % 3 == 1:
            os.killpg(run.pid, signal.SIGINT)
        else:
            run.kill()  # Snakemake alone, so that its job lives on
        progress = run.communicate()[1]
        assert run.returncode == (130 if number % 3 == 1 else -signal.SIGKILL), progress
        assert "Traceback" not in progress
        done += finished_jobs(progress)
    done += finished_jobs(isoword(*command).stderr)
    assert len(done) == len(set(done))
    assert answers(tmp_path) == answers(first[0])
    assert not list(tmp_path.rglob(".partial-*"))


def test_a_file_that_cant_be_written_whole_is_no_result(corpus, first, out):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    command = arguments(corpus, out)
    failure = isoword(*command, "--forcerun", "report", preexec_fn=little_room, status=1)
    assert failure.stderr == "isoword: error: report failed: File too large\n"
    assert not failure.stdout and not (out / "report/index.html").exists()
    assert finished_jobs(isoword(*command).stderr) == ["report"]
    assert answers(out) == answers(first[0])


def test_a_second_run_into_a_folder_in_use_is_refused(corpus, tmp_path):
    run = start(*arguments(corpus, tmp_path, "--until", "corpus"))
    wait_for((tmp_path / "config.yaml").exists, run)
    os.killpg(run.pid, signal.SIGSTOP)
    try:
        assert "Another run is using" in isoword(*arguments(corpus, tmp_path, "seed=7"), status=1).stderr
    finally:
        os.killpg(run.pid, signal.SIGCONT)
    assert finished_jobs(run.communicate()[1]) == ["corpus"]
    assert "seed: 0" in (tmp_path / "config.yaml").read_text()


def test_training_alone_makes_only_the_model_with_paths_from_the_working_directory(tone_corpus, tmp_path):
    data = tmp_path / "data"
    shutil.copytree(tone_corpus / "train", data, ignore=shutil.ignore_patterns("*.wav"))
    (tmp_path / "audio").symlink_to(tone_corpus / "train")
    (data / "wav.scp").write_text((data / "wav.scp").read_text().replace(" ", " audio/"))
    run = isoword("run", "--train", "data", cwd=tmp_path)
    assert stages(finished_jobs(run.stderr)) == {"corpus", "features", "copies", "train", "adapt", "model"}
    assert run.stdout == f"Model: {tmp_path / 'out/model'}\n"
    failure = isoword("run", "--train", "data", "--until", "hypotheses", cwd=tmp_path, status=1)
    assert failure.stderr.startswith("isoword: error: There is no test set")


def test_each_fold_has_its_own_jobs(tone_corpus, tmp_path):
    command = [
        "run",
        "--corpus",
        tone_corpus / "test",
        "--out",
        tmp_path,
        "--set",
        "corpus.split=leave-one-out",
    ]
    isoword(*command, "--until", "corpus")
    jobs = planned_jobs(*command)
    assert sum(job.startswith("train.") for job in jobs) == 3
    assert sum(job.endswith(".sat.fmllr.0") for job in jobs) == 2
    assert {job for job in jobs if ".all" in job} == {"train.all", "adapt.all"}


def test_snakemake_alone_runs_the_same_workflow_and_finds_no_lint(first, out, tmp_path):
    def snakemake(*options):
        command = [sys.executable, "-m", "snakemake", *options, "--snakefile", shipped.SNAKEFILE]
        command += ["--configfile", out / "config.yaml", "--config", f"out={out}"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    assert "good condition" in snakemake("--lint").stderr
    assert "Nothing to be done" in snakemake(*STAGES, "--cores", "2").stderr
    summary = snakemake("--cores", "2", "--forcerun", "model").stdout
    assert summary == first[1].stdout.replace(str(first[0]), str(out))
