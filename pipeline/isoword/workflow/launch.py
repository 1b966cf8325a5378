"""Running Snakemake in this process, with its output replaced by ours."""

import io
import logging
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path

from isoword import shipped
from isoword.config import save_config
from isoword.errors import IsowordError
from isoword.settings import Config
from isoword.workflow.catalogue import STAGES
from isoword.workflow.encoder import fetch_encoder
from isoword.workflow.ending import results
from isoword.workflow.internals import CommandLine
from isoword.workflow.terminal import Progress
from isoword.workflow.workspace import claim


def launch(config: Config, options: Sequence[str]) -> None:
    """Run the workflow with Snakemake's command-line `options`."""
    space = claim(config)
    requested = space.state / "requested.yaml"  # it becomes config.yaml unless this is a dry run
    save_config(config, requested)

    command = CommandLine(
        [
            *_with_shipped_profiles(options),
            f"--snakefile={shipped.SNAKEFILE}",
            f"--workflow-profile={shipped.ROOT / 'profiles' / 'default'}",
            f"--directory={space.out}",
            f"--configfile={requested}",
        ]
    )
    if not command.dry_run:
        fetch_encoder(config)

    signals: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        signals.append(number)
        raise KeyboardInterrupt

    progress, logger = Progress(space, sys.stderr), logging.getLogger("snakemake")
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        stack.callback(progress.stop)
        logger.addHandler(progress)
        stack.callback(logger.removeHandler, progress)
        printed = stack.enter_context(redirect_stdout(io.StringIO()))
        if not command.wants_snakemakes_output:
            stack.enter_context(redirect_stderr(io.StringIO()))  # OUT/.snakemake/log holds the same
        succeeded = command.execute()
    if signals:
        raise KeyboardInterrupt
    if not succeeded:
        raise IsowordError(progress.failure())
    if command.dry_run:
        jobs = sorted(progress.started, key=lambda job: (list(STAGES).index(job.partition(".")[0]), job))
        print("\n".join(["These jobs would run:", *jobs]) if jobs else "Nothing to do.")
    elif progress.executed and not progress.started:  # Snakemake skips its onsuccess then
        print("Nothing to do: all is up to date.", file=sys.stderr)
        print(results(space, config, command.asked))
    else:
        print(printed.getvalue(), end="")


def _with_shipped_profiles(options: Sequence[str]) -> list[str]:
    """Find config/profiles/slurm outside a checkout too."""
    words: list[str] = []
    for option in options:
        for word in option.split("=", 1) if option.startswith("--profile=") else [option]:
            words.append(str(shipped.find(Path(word))) if words[-1:] == ["--profile"] else word)
    return words
