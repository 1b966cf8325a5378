"""The options with which several commands open a model."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from isoword.errors import naming

if TYPE_CHECKING:
    import numpy as np

    from isoword.api.recognizer import Recognizer


def add_word_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--words", type=Path, metavar="FILE", help="the words to choose among, one a line")
    add("--lexicon", type=Path, metavar="FILE", help="pronunciations that the model lacks, in its phones")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that `open_recognizer` reads, apart from MODEL itself."""
    add_word_arguments(parser)
    add = parser.add_argument
    add("--priors", type=Path, metavar="FILE", help="a table of words and their weights (default: uniform)")
    add("--profile", type=Path, metavar="PROFILE", help="the speaker's profile, from isoword enroll")


def open_recognizer(args: argparse.Namespace, *, threads: int = 1) -> "tuple[Recognizer, np.ndarray | None]":
    """The recogniser with its words and profile, and the priors."""
    from isoword.api.recognizer import load, load_profile
    from isoword.corpus.priors import read_priors

    recognizer = with_word_files(load(args.model, threads=threads), args.words, args.lexicon)
    if args.profile:
        profile = load_profile(args.profile)
        with naming(args.profile):
            recognizer = recognizer.with_profile(profile)
    return recognizer, read_priors(args.priors, recognizer.vocabulary) if args.priors else None


def with_word_files(recognizer: "Recognizer", words: Path | None, lexicon: Path | None) -> "Recognizer":
    """The recogniser after --words and --lexicon."""
    from isoword.api.vocabulary import own_phones
    from isoword.corpus.lexicon import read_lexicon
    from isoword.corpus.vocabulary import read_vocabulary

    if not (words or lexicon):
        return recognizer
    listed = read_vocabulary(words, known=recognizer.vocabulary) if words else recognizer.vocabulary
    given = read_lexicon(lexicon, phrases=listed, phones=own_phones(recognizer.model)) if lexicon else None
    with naming(" and ".join(str(path) for path in (words, lexicon) if path)):
        return recognizer.with_words(listed, lexicon=given)
