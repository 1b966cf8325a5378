"""Recognise the word in each recording."""

import argparse
import json
import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from isoword.commands.model_options import add_model_arguments, open_recognizer
from isoword.errors import IsowordError
from isoword.messages import ERROR_PREFIX

if TYPE_CHECKING:
    from isoword.api.recognizer import Recognition

FILES_AT_ONCE = 1000

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a run's OUT/model")
    add("audio", nargs="+", metavar="AUDIO", help="recordings of one word each, or folders of them")
    add_model_arguments(parser)
    add("--same-speaker", action="store_true", help="one person said them all: adapt, and correct")
    add("--nbest", type=int, default=1, metavar="N", help="give each file's N likeliest words")
    add("--reject", type=float, default=0.0, metavar="P", help="give no word where the confidence is below P")
    add("--json", action="store_true", help="write a JSON object for each file, one a line")
    add("--cores", type=int, default=1, metavar="N", help="(default: 1)")


def run(args: argparse.Namespace) -> int:
    """A recording that can't be read is named, the rest are answered, and the status is 1."""
    recognizer, priors = open_recognizer(args, threads=max(args.cores, 1))
    files, status = [], 0
    for name in args.audio:
        try:
            files += recordings(name)
        except IsowordError as error:
            status = _complain(str(error))

    speaker = "one" if args.same_speaker else None
    size = max(len(files), 1) if args.same_speaker else FILES_AT_ONCE
    for first in range(0, len(files), size):
        batch = files[first : first + size]
        answers = recognizer.recognize(
            batch, speakers=speaker, nbest=args.nbest, reject=args.reject, priors=priors, skip_bad=True
        )
        for file, answer in zip(batch, answers, strict=True):
            if answer.error:
                status = _complain(answer.error if file in answer.error else f"{file}: {answer.error}")
            else:
                print(_json_line(file, answer) if args.json else _plain_line(file, answer))
            if answer.sounds > 1:
                logger.warning("%s seems to hold %d words; isoword listen gives each.", file, answer.sounds)
    return status


def recordings(name: str) -> list[str]:
    """A file, or all the recordings under a folder."""
    from isoword.corpus.sources import audio_names

    if not os.path.isdir(name):
        return [name]
    if found := audio_names(name):
        return [os.path.join(name, file) for file in found]
    raise IsowordError(f"{name}: this folder holds no recordings")


def _complain(message: str) -> int:
    print(ERROR_PREFIX + message, file=sys.stderr)
    return 1


def _plain_line(file: str, answer: "Recognition") -> str:
    from isoword.tables.writing import tsv_line

    cells = [file]
    for word, confidence in [(answer.word or "", answer.confidence), *answer.nbest[1:]]:
        cells += [word, f"{confidence:.4f}"]
    return tsv_line(cells)


def _json_line(file: str, answer: "Recognition") -> str:
    row = {
        "path": file,
        "word": answer.word,
        "confidence": round(answer.confidence, 4),
        "nbest": [{"word": word, "confidence": round(p, 4)} for word, p in answer.nbest],
    }
    return json.dumps(row, ensure_ascii=False)
