"""Apply the two-pass correction to any classifier's log-likelihoods."""

import argparse
import logging
import sys
from dataclasses import replace
from pathlib import Path

from isoword.errors import IsowordError
from isoword.tables.writing import tsv_text, write_table

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "scores",
        type=Path,
        nargs="+",
        metavar="SCORES",
        help="a .npy matrix or a table, with a row for each utterance and a column for each class; "
        "or the .npz files of a run, one for each shard",
    )
    add(
        "--bias",
        default="auto",
        type=str.lower,
        help="auto (the default), none, sign, tanh, atan, sigmoid-BETA, kl, pooled, "
        "or balanced if the classes are equally frequent",
    )
    add("--speakers", type=Path, metavar="FILE", help="a speaker for each row, or 'utterance speaker' lines")
    add("--words", type=Path, metavar="FILE", help="a name for each column, one a line")
    add("--priors", type=Path, metavar="FILE", help="a table of classes and their weights (default: uniform)")
    add("--scale", type=float, help="calibrates softmax(scale * scores) (default: 1, or a .npz file's own)")
    add("--games", type=int, default=1000, help="for each utterance with a cycle (default: %(default)s)")
    add("--iterations", type=int, default=1, help="of estimating the bias (default: %(default)s)")
    add("--seed", type=int, default=0, help="of the games (default: %(default)s)")
    add("--out", type=Path, metavar="FILE", help="write the answers here; .csv is for spreadsheets")


def run(args: argparse.Namespace) -> None:
    from isoword.api.score_files import read_scores
    from isoword.corpus.priors import read_priors
    from isoword.decoding.answers import Answer, answer_rows
    from isoword.decoding.correction import correct, find_bias

    find_bias(args.bias)
    inputs = [path.resolve() for path in (*args.scores, args.speakers, args.words, args.priors) if path]
    if args.out and args.out.resolve() in inputs:
        raise IsowordError(f"{args.out}: --out would overwrite an input; choose another name")
    scores = read_scores(args.scores, words=args.words, speakers=args.speakers)
    decision = correct(
        scores.loglik,
        speakers=scores.speakers,
        bias=args.bias,
        priors=read_priors(args.priors, scores.words) if args.priors else None,
        scale=scores.scale if args.scale is None else args.scale,
        games=args.games,
        iterations=args.iterations,
        seed=args.seed,
    )
    decision = replace(decision, presence=scores.presence, agreement=scores.agreement)
    answers = answer_rows(scores, decision)
    if args.out is None:
        sys.stdout.buffer.write(tsv_text(Answer._fields, answers).encode())
    else:
        write_table(args.out, Answer._fields, answers)
    changed = (decision.labels != scores.loglik.argmax(axis=1)) & (decision.labels >= 0)
    logger.info(
        "Utterances: %d, classes: %d, known speakers: %d, answers changed: %d, cycles: %d",
        *scores.loglik.shape,
        len(set(scores.speakers.tolist()) - {""}),
        changed.sum(),
        decision.cycle.sum(),
    )
    if args.bias == "auto" and not any(scores.speakers):
        logger.info("With no speakers, auto seldom changes an answer. Name them with --speakers if you can.")
