"""List every problem of a corpus, each with its file and line, without training anything."""

import argparse
from pathlib import Path

from isoword.commands.shortcuts import add_settings, chosen_settings
from isoword.errors import IsowordError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        metavar="CORPUS",
        help="a Kaldi directory, a folder of audio, a table or an HTK label file; or a YAML recipe",
    )
    add_settings(parser, section="corpus.")


def run(args: argparse.Namespace) -> None:
    from isoword.config import load_config
    from isoword.corpus.prepare import describe_problems, examine
    from isoword.corpus.summary import summarise
    from isoword.stages.scored import word_priors

    overrides = chosen_settings(args)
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
    if corpus.test_folds:
        word_priors(config, corpus)  # refuses a file that a run would refuse
    for problem in corpus.skipped:
        print(f"Skipped: {problem}")
    print("The corpus is ready to run.")
