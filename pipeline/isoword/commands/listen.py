"""Print each word of a long recording, a pipe or the microphone, as it is heard."""

import argparse
import io
import json
import logging
import os
import select
import signal
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from isoword.commands.model_options import add_model_arguments, open_recognizer
from isoword.errors import IsowordError

if TYPE_CHECKING:
    from isoword.api.listener import Event, Listener
    from isoword.api.recognizer import Recognizer
    from isoword.stream.sources import Source

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a run's OUT/model")
    add(
        "file",
        nargs="?",
        metavar="FILE",
        help="a recording, or - for WAV or raw samples on standard input (default: the microphone)",
    )
    add_model_arguments(parser)
    add("--adapt", action="store_true", help="learn the speaker's voice from the words that are sure")
    add("--save-profile", type=Path, metavar="PROFILE", help="adapt, and save what was learned at the end")
    add("--reject", type=float, metavar="P", help="print no word whose confidence is below P (default: 0.2)")
    add("--pause", type=float, metavar="SECONDS", help="the quiet that ends a word (default: 0.4)")
    add("--json", action="store_true", help="write a JSON object for each word, one a line")
    add("--device", metavar="NAME", help="the microphone, by its number or a part of its name")
    add("--rate", type=int, metavar="HZ", help="of raw samples (default: the model's), or of the microphone")


def run(args: argparse.Namespace) -> None:
    from isoword.api.listener import Listener
    from isoword.decoding.profile import check_replaceable

    if args.save_profile:
        check_replaceable(args.save_profile)
    recognizer, priors = open_recognizer(args)
    options = {name: value for name in ("reject", "pause") if (value := getattr(args, name)) is not None}
    options |= {"priors": priors, "adapt": bool(args.adapt or args.save_profile)}
    Listener(recognizer, args.rate, **options)  # checks and compiles before any audio can pile up
    if recognizer.model.verifier is None:
        log.warning(
            "%s can't tell its words from other sounds, since it is older; train it again.", args.model
        )

    listener = None
    on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as a service is stopped
    try:
        with _opened(args, recognizer) as source:
            listener = Listener(recognizer, source.rate, **options)
            for block in source.blocks:
                _print(listener.feed(block), as_json=args.json)
                _check_reader()
            _print(listener.finish(), as_json=args.json)
    except KeyboardInterrupt:
        if args.file:  # with a microphone, Ctrl-C is the usual end
            raise
    finally:
        signal.signal(signal.SIGTERM, on_termination)
        if listener and args.save_profile:
            _save_profile(listener, args.save_profile)


def _save_profile(listener: "Listener", path: Path) -> None:
    if profile := listener.profile():
        profile.save(path)
        log.info("Saved the profile as %s.", path)
    else:
        log.warning("%s was not written: too few different words were heard surely.", path)


@contextmanager
def _opened(args: argparse.Namespace, recognizer: "Recognizer") -> Iterator["Source"]:
    from isoword.api.listener import sample_rate_of
    from isoword.stream.sources import file_source, microphone_source, pipe_source

    raw_rate = args.rate or sample_rate_of(recognizer)
    if args.file is None:
        with microphone_source(args.device, args.rate) as source:
            yield source
    elif args.device:
        raise IsowordError("--device chooses a microphone, so it can't go with a FILE")
    elif args.file == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise IsowordError("no audio is piped in; leave out the - to listen to the microphone")
        assert isinstance(sys.stdin.buffer, io.BufferedReader)
        yield pipe_source(sys.stdin.buffer, name="standard input", raw_rate=raw_rate)
    elif os.path.exists(args.file) and stat.S_ISFIFO(os.stat(args.file).st_mode):
        with open(args.file, "rb") as pipe:
            yield pipe_source(pipe, name=args.file, raw_rate=raw_rate)
    else:
        yield file_source(args.file, recognizer.model.channel)


def _print(events: Iterable["Event"], *, as_json: bool) -> None:
    from isoword.tables.writing import tsv_line

    for event in events:
        if as_json:
            times = {"start": round(event.start, 2), "end": round(event.end, 2)}
            row = times | {"word": event.word, "confidence": round(event.confidence, 4)}
            line = json.dumps(row, ensure_ascii=False)
        else:
            line = tsv_line([f"{event.start:.2f}", f"{event.end:.2f}", event.word, f"{event.confidence:.4f}"])
        print(line, flush=True)


def _check_reader() -> None:
    """Stop once the program that reads the words is gone, since the next word may never come."""
    poll = select.poll()
    poll.register(1, 0)
    if any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poll.poll(0)):
        raise BrokenPipeError
