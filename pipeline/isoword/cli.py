"""The command line: the user commands, and a subcommand for each stage."""

import argparse
import gc
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import isoword
from isoword import commands, process
from isoword.errors import IsowordError
from isoword.messages import ERROR_PREFIX, explain, show_progress
from isoword.settings import ADAPTATIONS, OBJECTIVES, SYSTEMS
from isoword.workflow.catalogue import STAGES, subcommand

JOB_OPTIONS: dict[str, dict[str, Any]] = {
    "fold": {"required": True, "help": "the fold's name, as under OUT/folds"},
    "system": {"required": True, "choices": SYSTEMS},
    "adaptation": {"default": "none", "choices": ADAPTATIONS},
    "shard": {"default": 0, "type": int, "help": "counted from 0"},
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if argv is not None:
        return _dispatch(list(argv))
    process.set_up()
    status = _dispatch(sys.argv[1:])
    gc.freeze()  # spares the exit a search through every object
    return status


def _dispatch(argv: list[str]) -> int:
    split = argv.index("--") if argv[:1] == ["run"] and "--" in argv else len(argv)
    parser = _parser(argv[0] if argv else None)
    args = parser.parse_args(argv[:split] or ["--help"], argparse.Namespace(snakemake=argv[split + 1 :]))
    show_progress()
    try:
        status = args.handler(args)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (IsowordError, OSError, MemoryError) as error:
        print(ERROR_PREFIX + explain(error), file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:  # as in the small install that only recognises
        advice = "Install isoword in full, with `pip install .` in its clone."
        print(f"{ERROR_PREFIX}this command needs {error.name}, which is missing. {advice}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(ERROR_PREFIX + "interrupted", file=sys.stderr)
        return 130
    return status or 0


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    """The parser, with only the `chosen` command's module imported if it names one."""
    stages = {subcommand(stage): stage for stage in STAGES}
    parser = argparse.ArgumentParser(prog="isoword", description=(isoword.__doc__ or "").partition("\n")[0])
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in ({} if chosen in stages else user_commands(chosen)).items():
        summary = (module.__doc__ or "").partition("\n")[0]
        command = subparsers.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(handler=module.run)
    for name, stage in stages.items():
        command = subparsers.add_parser(
            name, help=f"Stage: {STAGES[stage].help}", description=STAGES[stage].help
        )
        command.add_argument("out", type=Path, metavar="OUT", help="a run's folder, which holds config.yaml")
        for key in STAGES[stage].keys:
            options = JOB_OPTIONS[key]
            if (stage, key) == ("refine", "system"):
                options = options | {"choices": OBJECTIVES}
            command.add_argument(f"--{key}", **options)
        if STAGES[stage].threaded:
            command.add_argument("--threads", type=int, default=1, help="(default: 1)")
        command.set_defaults(handler=_run_stage, stage=stage)
    return parser


def user_commands(chosen: str | None = None) -> dict[str, ModuleType]:
    """The modules in commands/ that have a `run`, by their commands' names; only `chosen` if it is one."""
    names = [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]
    names.sort(key=lambda name: name != "run")  # the help starts with the main command
    found = {}
    for name in [chosen] if chosen in names else names:
        module = importlib.import_module(f"isoword.commands.{name.replace('-', '_')}")
        if hasattr(module, "run"):
            found[name] = module
    return found or user_commands()


def _run_stage(args: argparse.Namespace) -> None:
    from isoword.workflow.jobs import run_job

    keywords = {key: value for key, value in vars(args).items() if key in (*JOB_OPTIONS, "threads")}
    run_job(args.stage, args.out, keywords)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        print(f"isoword {version('isoword')}")
        parser.exit()
