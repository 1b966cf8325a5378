"""What the Snakefile asks about a run: which files it makes, which are out of date, what each job needs."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import Any

from isoword.config import load_config, save_config
from isoword.corpus.manifest import Corpus, Fold
from isoword.errors import IsowordError
from isoword.outputs import conditions, recommended
from isoword.workflow import resources
from isoword.workflow.catalogue import STAGES, stage_of
from isoword.workflow.jobs import digest, job_name
from isoword.workflow.terminal import results
from isoword.workflow.workspace import Workspace, claim

CLUSTER_THREADS = 8  # at most; Snakemake lowers it to --cores
NO_TEST_SET = "There is no test set, so this run can only make the model. Give --test, or --corpus to split."


class Plan:
    """Makes the output folder the working directory, so that no rule's path holds the user's text."""

    def __init__(self, workflow: Any, checkpoints: Any) -> None:
        self._workflow, self._checkpoints = workflow, checkpoints
        given = workflow.config_settings
        if len(given.configfiles) == 1:
            self.config = load_config(given.configfiles[0], given.config)
        else:
            self.config = load_config(None, given.overwrite_config)
        if workflow.is_main_process:
            self._space = claim(self.config)
        else:  # a cluster job, which takes the frozen settings
            self._space = Workspace(Path(self.config["out"]))
            self.config = load_config(self._space.config)
        self._launched_from = os.fsdecode(self._space.launched_from.read_bytes())
        os.chdir(self._space.out)
        self.files = Workspace(Path())
        self.shards = range(self.config["shards"])
        self.recommended = recommended(self.config)
        self.conditions = conditions(self.config)
        self.systems = list(dict.fromkeys(system for system, _ in self.conditions))
        self._freeze, self._digest = cache(self._freeze_once), cache(self._digest_once)
        self._read = cache(self._read_once)

    @property
    def shell_prefix(self) -> str:
        """Makes `isoword` this very installation, started where the user started the run."""
        here, python = shlex.quote(self._launched_from), shlex.quote(sys.executable)
        prefix = f'isoword() {{ cd {here} 2>/dev/null; exec {python} -P -m isoword "$@"; }}; '
        return prefix.replace("{", "{{").replace("}", "}}")

    def folds(self) -> list[Fold]:
        """The corpus's folds. Snakemake asks again once the corpus stage has run."""
        if self._executing:
            self._checkpoints.corpus.get()
        return self._corpus()[0]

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

    def rerun_if_changed(self, stage: str) -> Callable[[Any], list[Path]]:
        """Names no input, but forces a job unless it last succeeded with the same settings, code and data.

        Snakemake's own triggers miss imported code, and know nothing of a stage that was run by hand.
        """

        def check(wildcards: Any) -> list[Path]:
            if self._workflow.is_main_process:
                self._freeze()
                dag, record = self._workflow.dag, self.files.record(job_name(stage, wildcards))
                forced = stage in {rule.name for rule in dag.forcerules}
                if forced or not record.exists() or record.read_text() != self._digest(stage):
                    rule = next(rule for rule in dag.rules if rule.output and stage_of(rule.name) == stage)
                    dag.forcefiles.update(rule.expand_output(dict(wildcards))[0])
            return []

        return check

    def threads(self, stage: str) -> Callable[[Any], int]:
        """On one machine, the jobs that can run side by side share its cores."""

        def share(wildcards: Any) -> int:
            if not (self._workflow.is_main_process and self._workflow.local_exec):
                return 1 if stage == "features" else CLUSTER_THREADS  # features scatter over shards
            keys = STAGES[stage].keys
            every_system = not {"hypotheses", "model"} & self._asked
            jobs = len(self.shards) if "shard" in keys else 1
            jobs *= len(self._corpus()[0]) if "fold" in keys else 1
            jobs *= len(self.systems) if every_system and stage not in ("features", "train") else 1
            return max(1, (self._workflow.resource_settings.cores or 1) // jobs)

        return share

    def memory(self, stage: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: attempt * resources.memory_mb(stage, self._corpus()[1])

    def minutes(self, stage: str) -> Callable[[Any, int], int]:
        shards = len(self.shards) if "shard" in STAGES[stage].keys else 1
        return lambda wildcards, attempt: attempt * resources.minutes(stage, self._corpus()[1], shards=shards)

    def results(self) -> str:
        """What to print after a run that succeeded, once each job's record shows that it really ran.

        A cluster job that gives up waiting for its inputs reports success, and leaves its old result.
        """
        started_ns = self.files.config.stat().st_mtime_ns
        ran = [job for job in self._workflow.dag.finished_jobs if job.output]
        records = [self.files.record(job_name(stage_of(job.rule.name), job.wildcards_dict)) for job in ran]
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
        return results(self._space, self._asked)

    @property
    def _asked(self) -> set[str]:
        return set(self._workflow.dag_settings.until or self._workflow.dag_settings.targets)

    @property
    def _executing(self) -> bool:
        """False in a dry run, and when only a graph or a list is asked for."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    def _freeze_once(self) -> None:
        out = self.config["out"]
        if not self._workflow.local_exec and (repr(out)[1:-1] != out or re.search("(?=.*')(?=.*[$`])", out)):
            raise IsowordError(f"Snakemake can't quote the path {out} for a cluster. Choose a plainer --out.")
        if self._executing:
            save_config(self.config, self.files.config)

    def _digest_once(self, stage: str) -> str:
        with chdir(self._launched_from):
            return digest(stage, self.config)

    def _corpus(self) -> tuple[list[Fold], resources.Size]:
        """The folds and size as last read, or else a stand-in, so that a dry run shows every stage."""
        if not self.files.corpus.exists():
            only_a_model = self.config["corpus"]["train"] and not self.config["corpus"]["test"]
            return [Fold("FOLD", train=[0], test=[] if only_a_model else [0])], resources.UNKNOWN
        return self._read(self.files.corpus.stat().st_mtime_ns)

    def _read_once(self, written_at: int) -> tuple[list[Fold], resources.Size]:
        corpus = Corpus.load(self.files.corpus)
        return corpus.folds, resources.Size.of(corpus)
