"""List every problem of a corpus, each with its file and line, without training anything."""

import argparse
from pathlib import Path

from isoword.commands.run import SHORTCUTS
from isoword.errors import IsowordError

OPTIONS = {option: shortcut for option, shortcut in SHORTCUTS.items() if shortcut[0].startswith("corpus.")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        metavar="CORPUS",
        help="a Kaldi directory, a folder of audio, a table or an HTK label file; or a YAML recipe",
    )
    for option, (key, value, text) in OPTIONS.items():
        kind = {"metavar": value} if value else {"action": "store_const", "const": True}
        parser.add_argument(option, dest=key, help=text, **kind)
    parser.add_argument(
        "--set", action="extend", nargs="+", default=[], metavar="KEY=VALUE", help="as for isoword run"
    )


def run(args: argparse.Namespace) -> None:
    from isoword.config import load_config
    from isoword.corpus.prepare import describe_problems, examine
    from isoword.corpus.summary import summarise

    overrides = {key: value for key, *_ in OPTIONS.values() if (value := getattr(args, key)) is not None}
    if malformed := [assignment for assignment in args.set if "=" not in assignment]:
        raise IsowordError(f"--set takes KEY=VALUE, such as corpus.channel=0, not {malformed[0]!r}")
    overrides |= dict(assignment.split("=", 1) for assignment in args.set)
    recipe = Path(args.path) if args.path and args.path.lower().endswith((".yaml", ".yml")) else None
    if args.path and not recipe:
        if "corpus.data" in overrides:
            raise IsowordError("give the corpus once, with or without --corpus")
        overrides["corpus.data"] = args.path
    if not (recipe or overrides.keys() & {"corpus.data", "corpus.train", "corpus.test", "corpus.url"}):
        raise IsowordError("give a corpus to check: a folder, a table, a recipe, or --train and --test")
    config = load_config(recipe, overrides)
    corpus, findings = examine(config["corpus"], seed=config["seed"])
    for line in (*(summarise(corpus) if corpus else ()), *(f"Note: {note}" for note in findings.notes)):
        print(line)
    if corpus is None:
        raise IsowordError(describe_problems(findings))
    for problem in corpus.skipped:
        print(f"Skipped: {problem}")
    print("The corpus is ready to run.")
