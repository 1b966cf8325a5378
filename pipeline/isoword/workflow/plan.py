"""What the Snakefile asks about a run: which files it makes, which are out of date, what each job needs."""

import atexit
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import chdir
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from isoword.config import load_config, save_config
from isoword.corpus.manifest import Corpus, Fold
from isoword.errors import IsowordError
from isoword.outputs import conditions, recommended
from isoword.workflow import resources
from isoword.workflow.catalogue import STAGES, job_name, subcommand
from isoword.workflow.digests import corpus_digest
from isoword.workflow.ending import results
from isoword.workflow.internals import Invocation
from isoword.workflow.state import State
from isoword.workflow.workers import Workers
from isoword.workflow.workspace import Workspace, claim, read_note

CLUSTER_THREADS = 8  # at most; Snakemake lowers it to --cores
NO_TEST_SET = "There is no test set, so this run can only make the model. Give --test, or --corpus to split."


class Plan:
    """Makes the output folder the working directory, so that no rule's path holds the user's text."""

    def __init__(self, workflow: Any, checkpoints: Any) -> None:
        self._snakemake, self._checkpoints = Invocation(workflow), checkpoints
        self.config = load_config(*self._snakemake.settings)
        if self._snakemake.is_cluster_job:  # it takes the frozen settings
            self._space = Workspace(Path(self.config["out"]))
            self.config = load_config(self._space.config)
        else:
            self._space = claim(self.config)
        self._launched_from = os.fsdecode(self._space.launched_from.read_bytes())
        self._workers = Workers(self._launched_from)
        atexit.register(self._workers.close)
        os.chdir(self._space.out)
        self.files = Workspace(Path())
        self.shards = range(self.config["shards"])
        self.features = [self.files.features(shard) for shard in self.shards]
        self.recommended = recommended(self.config)
        self.conditions = conditions(self.config)
        self.systems = list(dict.fromkeys(system for system, _ in self.conditions))
        self._start, self._read = cache(self._start_once), cache(self._read_once)

    def folds(self) -> list[Fold]:
        """The corpus's folds. Snakemake asks again once the corpus stage has run."""
        if self._snakemake.executing:
            self._checkpoints.corpus.get()
        return self._folds()

    def test_folds(self) -> list[str]:
        return [fold.name for fold in self.folds() if fold.test]

    def models(self, systems: Iterable[str]) -> list[Path]:
        """The models of `systems` that are tested, or that become the final model."""
        wanted = [(fold, system) for fold in self.test_folds() for system in self.systems]
        wanted.append((self.folds()[-1].name, self.recommended[0]))
        return [self.files.system(fold, system) for fold, system in wanted if system in systems]

    def scores(self, system: str, adaptation: str) -> list[Path]:
        if not (folds := self.test_folds()):
            raise IsowordError(NO_TEST_SET)
        return [self.files.scores(fold, system, adaptation, shard) for fold in folds for shard in self.shards]

    def inputs(self, stage: str) -> Callable[[Any], list[Path]]:
        """The corpus and the features, as far as a change to them should rerun a job of `stage`.

        This also forces the job, unless it last succeeded with the same settings, code and data.
        """

        def check(wildcards: Any) -> list[Path]:
            if self._snakemake.is_cluster_job:
                return []
            self._start()
            if stage != "corpus":
                self.folds()  # waits for the corpus
            keys = dict(wildcards)
            is_current = self._is_current(stage, keys)
            if not is_current:
                self._snakemake.force(stage, keys)
            files = []
            if stage != "corpus" and (STAGES[stage].reads == "all" or not is_current):
                files.append(self.files.corpus)
            if self._needs_features_jobs(stage, keys):
                files += self.features
            return files

        return check

    def run(self, stage: str, wildcards: Any, threads: int) -> None:
        """Run one job as its `isoword` subcommand, started where the user started the run."""
        keys = dict(wildcards)
        options = keys | ({"threads": threads} if STAGES[stage].threaded else {})
        command = [subcommand(stage), str(self._space.out), *(f"--{k}={v}" for k, v in options.items())]
        log = self._space.log(job_name(stage, keys))
        if not self._workers.run(command, log):
            raise IsowordError(f"{job_name(stage, keys)} failed; its log is {log}")

    def threads(self, stage: str) -> Callable[[Any], int]:
        """On one machine, the jobs that can run side by side share its cores."""

        def share(wildcards: Any) -> int:
            if self._snakemake.is_cluster_job or not self._snakemake.runs_jobs_here:
                return 1 if STAGES[stage].keys == ("shard",) else CLUSTER_THREADS
            keys = STAGES[stage].keys
            every_system = not {"hypotheses", "model"} & self._snakemake.asked
            jobs = len(self.shards) if "shard" in keys else 1
            jobs *= len(self._folds()) if "fold" in keys else 1
            jobs *= len(self.systems) if every_system and "fold" in keys and stage != "train" else 1
            return max(1, self._snakemake.cores // jobs)

        return share

    def memory(self, stage: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: attempt * resources.memory_mb(stage, self._size())

    def minutes(self, stage: str) -> Callable[[Any, int], int]:
        shards = len(self.shards) if "shard" in STAGES[stage].keys else 1
        return lambda wildcards, attempt: attempt * resources.minutes(stage, self._size(), shards=shards)

    def results(self) -> str:
        """What to print after a run that succeeded, once each job's record shows that it really ran.

        A cluster job that gives up waiting for its inputs reports success, and leaves its old result.
        """
        started_ns = self.files.config.stat().st_mtime_ns
        records = [self.files.record(job) for job in self._snakemake.finished_jobs()]
        skipped = [
            record for record in records if not record.exists() or record.stat().st_mtime_ns < started_ns
        ]
        for record in skipped:
            record.unlink(missing_ok=True)
        if skipped:
            raise IsowordError(
                f"{skipped[0].name} ended without running, so later results may be out of date. "
                "Give the same command again; on a cluster, with a longer --latency-wait."
            )
        return results(self._space, self.config, self._snakemake.asked)

    def _start_once(self) -> None:
        """Freeze the settings, as soon as it is known that this is no dry run."""
        out = self.config["out"]
        is_hard_to_quote = repr(out)[1:-1] != out or re.search("(?=.*')(?=.*[$`])", out)
        if is_hard_to_quote and not self._snakemake.runs_jobs_here:
            raise IsowordError(f"Snakemake can't quote the path {out} for a cluster. Choose a plainer --out.")
        if self._snakemake.executing:
            save_config(self.config, self.files.config)
            if self._is_forced("features"):
                self.files.frames_digest.unlink(missing_ok=True)  # its first job then empties the store

    def _is_current(self, stage: str, keys: Mapping[str, str]) -> bool:
        if self._is_forced(stage):
            return False
        if stage == "corpus":
            recorded = read_note(self.files.record("corpus"))
            return bool(recorded) and recorded == self._corpus_digest
        state = self._state()
        return state is not None and state.is_current(stage, keys)

    def _is_forced(self, stage: str) -> bool:
        return self._snakemake.is_forced(stage) or (stage == "features" and self._is_forced("corpus"))

    def _needs_features_jobs(self, stage: str, keys: Mapping[str, str]) -> bool:
        """Not if the store has a training job's frames, since those jobs may run for the test set alone."""
        if "features" not in STAGES[stage].after:
            return False
        state = self._state()
        if STAGES[stage].reads == "all" or state is None or self._is_forced("features"):
            return True
        return not state.has_frames(stage, keys)

    @cached_property
    def _corpus_digest(self) -> str:
        with chdir(self._launched_from):
            return corpus_digest(self.config)

    def _folds(self) -> list[Fold]:
        """Until the corpus has been read, a stand-in, so that a dry run shows every stage."""
        if state := self._state():
            return state.folds
        only_a_model = self.config["corpus"]["train"] and not self.config["corpus"]["test"]
        return [Fold("FOLD", train=[0], test=[] if only_a_model else [0])]

    def _size(self) -> resources.Size:
        state = self._state()
        return state.size if state else resources.UNKNOWN

    def _state(self) -> State | None:
        """None while the corpus is still to be read."""
        if not self.files.corpus.exists():
            return None
        return self._read(self.files.corpus.stat().st_mtime_ns)

    def _read_once(self, written_at: int) -> State | None:
        corpus: Corpus | None = Corpus.load(self.files.corpus)
        if self._snakemake.dry_run and not self._is_current("corpus", {}):
            corpus = self._preview()
        return State(self._space, self.config, corpus) if corpus else None

    def _preview(self) -> Corpus | None:
        """The corpus as its stage would read it, unless that takes a download or the user's commands."""
        from isoword.corpus.prepare import examine

        settings = self.config["corpus"]
        if settings["url"] or settings["allow_commands"]:
            return None
        with chdir(self._launched_from):
            return examine(settings, seed=self.config["seed"])[0]
