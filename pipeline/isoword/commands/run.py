"""Run the pipeline from audio to model, hypotheses and report; with no corpus, on the synthetic demo."""

import argparse
from pathlib import Path

from isoword.commands.shortcuts import add_settings, chosen_settings
from isoword.workflow.catalogue import STAGES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Whatever follows -- goes to Snakemake, such as: -- --profile config/profiles/slurm"
    parser.add_argument(
        "recipe", nargs="?", type=Path, help="a YAML file of settings, such as config/fsdd.yaml"
    )
    add_settings(parser)
    parser.add_argument("--cores", "-c", type=_cores, default="all", metavar="N", help="(default: all)")
    stages = ", ".join(STAGES)
    parser.add_argument(
        "--until",
        action="append",
        choices=STAGES,
        metavar="STAGE",
        help=f"run only what this needs: {stages}",
    )
    parser.add_argument(
        "--forcerun",
        action="extend",
        nargs="+",
        default=[],
        choices=STAGES,
        metavar="STAGE",
        help="rerun these stages and those after them, even if they are up to date",
    )
    parser.add_argument("--dry-run", "-n", action="store_true", help="only list the jobs that would run")


def run(args: argparse.Namespace) -> None:
    from isoword.config import load_config
    from isoword.workflow.launch import launch

    if (
        args.recipe is None
        and args.set
        and "=" not in args.set[-1]
        and args.set[-1].endswith((".yaml", ".yml"))
    ):
        args.recipe = Path(args.set.pop())  # argparse gave it to --set
    options = ["--cores", args.cores, *args.snakemake, *["--dry-run"] * args.dry_run]
    options += ["--until", *args.until] if args.until else []
    options += ["--forcerun", *args.forcerun] if args.forcerun else []
    launch(load_config(args.recipe, chosen_settings(args)), options)


def _cores(text: str) -> str:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"must be a number from 1, or all, not {text!r}")
    return text
