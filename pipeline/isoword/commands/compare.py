"""Compare runs or evaluations of the same utterances, with paired tests against the first."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("first", type=Path, metavar="DIR", help="the --out folder of a run or an evaluation")
    add("others", type=Path, nargs="+", metavar="DIR", help="those to test against it")
    add("--alone", action="store_true", help="compare the errors with each utterance recognised alone")


def run(args: argparse.Namespace) -> None:
    from isoword.report.comparison import comparison_table, read_experiment

    experiments = [read_experiment(folder, alone=args.alone) for folder in (args.first, *args.others)]
    print(comparison_table(experiments, alone=args.alone))
