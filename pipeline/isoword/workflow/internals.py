"""All that isoword uses of Snakemake beyond its documented interface.

pyproject.toml caps Snakemake at the version that this file was tested with. Before raising that cap, run
tests/workflow, and `make test-cluster`.
"""

import argparse
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from isoword.errors import IsowordError
from isoword.workflow.catalogue import job_name, stage_of

RAISED_IN_SNAKEFILE = re.compile(
    r"(?:^IsowordError in file [^\n]*\n|\nError:\n  \w+: )(.*?)(?:\nWildcards:|\n  File |\Z)", re.DOTALL
)


class CommandLine:
    """Snakemake's options. Its public API takes no options or profiles, and its `main` hides them from us."""

    def __init__(self, options: Sequence[str]) -> None:
        from snakemake.cli import parse_args

        with redirect_stderr(io.StringIO()) as complaints:
            try:
                self._parser, args = parse_args(list(options))
            except SystemExit as stop:
                if not stop.code:
                    raise
                complaint = complaints.getvalue().strip().rpartition("error: ")[2]
                raise IsowordError(f"Snakemake refuses its options: {complaint}") from None
        if args.executor in (None, "local"):
            args.max_jobs_per_timespan = None  # its timer would hold up the exit
        self._args: argparse.Namespace = args
        self.dry_run: bool = args.dryrun
        self.wants_snakemakes_output: bool = bool(args.verbose or args.lint)
        self.asked: list[str] = list(args.until or args.targets)

    def execute(self) -> bool:
        """Run Snakemake in this process, and tell whether it succeeded."""
        from snakemake.cli import args_to_api

        return args_to_api(self._args, self._parser)


def own_message(error: str) -> str | None:
    """Our message within Snakemake's account of an exception that the Snakefile raised."""
    found = RAISED_IN_SNAKEFILE.search(error)
    return found[1].strip() if found else None


class Invocation:
    """What Snakemake was asked to do, read from the Snakefile's `workflow` object."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    @property
    def settings(self) -> tuple[Path | None, Mapping[str, object]]:
        """The recipe and the overrides. The public `config` merges them, and guesses their types."""
        given = self._workflow.config_settings
        if len(given.configfiles) == 1:
            return given.configfiles[0], given.config
        return None, given.overwrite_config

    @property
    def is_cluster_job(self) -> bool:
        return not self._workflow.is_main_process

    @property
    def runs_jobs_here(self) -> bool:
        return self._workflow.local_exec

    @property
    def executing(self) -> bool:
        """False in a dry run, and when only a graph or a list is asked for."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    @property
    def dry_run(self) -> bool:
        return self._workflow.executor_plugin is not None and self._workflow.dryrun

    @property
    def cores(self) -> int:
        return self._workflow.resource_settings.cores or 1

    @property
    def asked(self) -> set[str]:
        return set(self._workflow.dag_settings.until or self._workflow.dag_settings.targets)

    def is_forced(self, stage: str) -> bool:
        """Under --forceall, or --forcerun with the name of either of the stage's rules."""
        return stage in {stage_of(rule.name) for rule in self._workflow.dag.forcerules}

    def force(self, stage: str, keys: Mapping[str, str]) -> None:
        """Rerun one job. The public triggers miss imported code, and a stage that was run by hand."""
        dag = self._workflow.dag
        rule = next(rule for rule in dag.rules if rule.output and stage_of(rule.name) == stage)
        dag.forcefiles.update(rule.expand_output(dict(keys))[0])

    def finished_jobs(self) -> Iterator[str]:
        for job in self._workflow.dag.finished_jobs:
            if job.output:
                yield job_name(stage_of(job.rule.name), job.wildcards_dict)
