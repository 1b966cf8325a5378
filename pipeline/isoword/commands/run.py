"""Run the pipeline from audio to model, hypotheses and report; with no corpus, on the synthetic demo."""

import argparse
from pathlib import Path

from isoword.errors import IsowordError
from isoword.workflow.stages import STAGES

# Each option that stands for a setting: the setting, the name of its value (None for a switch), its help.
SHORTCUTS = {
    "--train": ("corpus.train", "CORPUS", "to train on: a Kaldi directory, a folder of audio or a table"),
    "--test": ("corpus.test", "CORPUS", "to test on; without it, --train only makes the model"),
    "--corpus": ("corpus.data", "CORPUS", "to be split by speaker, in place of --train and --test"),
    "--lexicon": (
        "corpus.lexicon",
        "FILE",
        "pronunciations, or 'letters' for spellings; else whole-word models",
    ),
    "--pattern": ("corpus.pattern", "TEXT", "how files are named, such as '{word}_{speaker}_{take}.wav'"),
    "--skip-bad": ("corpus.skip_bad", None, "leave out utterances with problems, and list them"),
    "--allow-commands": ("corpus.allow_commands", None, "run the '... |' commands in wav.scp"),
    "--out": ("out", "OUT", "the folder for results (default: out)"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Whatever follows -- goes to Snakemake, such as: -- --profile config/profiles/slurm"
    parser.add_argument(
        "recipe", nargs="?", type=Path, help="a YAML file of settings, such as config/fsdd.yaml"
    )
    for option, (key, value, text) in SHORTCUTS.items():
        if value:
            parser.add_argument(option, dest=key, metavar=value, help=text)
        else:
            parser.add_argument(option, dest=key, action="store_const", const=True, help=text)
    parser.add_argument(
        "--set",
        action="extend",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="change settings, such as model.gaussians=8",
    )
    parser.add_argument("--cores", "-c", type=_cores, default="all", metavar="N", help="(default: all)")
    stages = ", ".join(STAGES)
    parser.add_argument(
        "--until", choices=STAGES, metavar="STAGE", help=f"run only what this needs: {stages}"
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
    overrides = {key: value for key, *_ in SHORTCUTS.values() if (value := getattr(args, key)) is not None}
    for assignment in args.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise IsowordError(f"--set takes KEY=VALUE, such as model.gaussians=8, not {assignment!r}")
        overrides[key.strip()] = value
    options = ["--cores", args.cores, *args.snakemake, *["--dry-run"] * args.dry_run]
    options += ["--until", args.until] if args.until else []
    options += ["--forcerun", *args.forcerun] if args.forcerun else []
    launch(load_config(args.recipe, overrides), options)


def _cores(text: str) -> str:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"must be a number from 1, or all, not {text!r}")
    return text
