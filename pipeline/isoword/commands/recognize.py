"""Recognise the word in each recording."""

import argparse
import json
import os
from pathlib import Path

from isoword.errors import IsowordError

FILES_AT_ONCE = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a run's OUT/model")
    add("audio", nargs="+", metavar="AUDIO", help="recordings of one word each, or folders of them")
    add("--words", type=Path, metavar="FILE", help="the words to choose among, one a line")
    add(
        "--lexicon",
        type=Path,
        metavar="FILE",
        help="pronunciations for words of --words that the model lacks",
    )
    add("--priors", type=Path, metavar="FILE", help="a table of words and their weights (default: uniform)")
    add("--same-speaker", action="store_true", help="one person said them all: adapt, and correct")
    add("--nbest", type=int, default=1, metavar="N", help="give each file's N likeliest words")
    add("--reject", type=float, default=0.0, metavar="P", help="give no word where the confidence is below P")
    add("--json", action="store_true", help="write a JSON object for each file, one a line")
    add("--cores", type=int, default=1, metavar="N", help="(default: 1)")


def run(args: argparse.Namespace) -> None:
    from isoword.api.recognizer import load
    from isoword.corpus.lexicon import read_lexicon
    from isoword.corpus.vocabulary import read_vocabulary
    from isoword.decoding.priors import read_priors

    files = [file for name in args.audio for file in _recordings(name)]
    recognizer = load(args.model, threads=max(args.cores, 1))
    if args.words or args.lexicon:
        words = read_vocabulary(args.words) if args.words else recognizer.vocabulary
        lexicon = read_lexicon(args.lexicon, phrases=words) if args.lexicon else None
        try:
            recognizer = recognizer.with_words(words, lexicon=lexicon)
        except IsowordError as error:
            raise IsowordError(f"{args.words or args.lexicon}: {error}") from None
    priors = read_priors(args.priors, recognizer.vocabulary) if args.priors else None

    size = len(files) if args.same_speaker else FILES_AT_ONCE
    for first in range(0, len(files), size):
        batch, speaker = files[first : first + size], "one" if args.same_speaker else None
        answers = recognizer.recognize(
            batch, speakers=speaker, nbest=args.nbest, reject=args.reject, priors=priors
        )
        for file, answer in zip(batch, answers, strict=True):
            if args.json:
                nbest = [{"word": word, "confidence": round(p, 4)} for word, p in answer.nbest]
                row = {"path": file, "word": answer.word, "confidence": round(answer.confidence, 4)}
                print(json.dumps(row | {"nbest": nbest}, ensure_ascii=False))
            else:
                choices = [(answer.word or "", answer.confidence), *answer.nbest[1:]]
                print(file, *(f"{word}\t{p:.4f}" for word, p in choices), sep="\t")


def _recordings(name: str) -> list[str]:
    from isoword.corpus.sources import audio_names

    if not os.path.isdir(name):
        return [name]
    if found := audio_names(name):
        return [os.path.join(name, file) for file in found]
    raise IsowordError(f"{name}: this folder holds no recordings")
