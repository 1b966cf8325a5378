"""Cut a long recording at its words, and write a corpus table or a TextGrid."""

import argparse
import logging
import os
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from isoword.errors import IsowordError

if TYPE_CHECKING:
    from isoword.api.recognizer import Recognizer
    from isoword.stream.cuts import Cut
    from isoword.stream.survey import Survey

log = logging.getLogger(__name__)

FORMATS = (".tsv", ".csv", ".textgrid")
MAX_HOURS, MAX_PROMPTS = 24, 50_000
MOST_DOUBTS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("audio", metavar="AUDIO", help="a recording of words with pauses between them")
    add("--out", type=Path, required=True, metavar="TABLE", help="a new .tsv, .csv or .TextGrid file")
    add("--prompts", type=Path, metavar="FILE", help="the words in the order that they were read, one a line")
    add(
        "--takes", type=int, default=1, metavar="N", help="each prompt was read N times in a row (default: 1)"
    )
    add(
        "--model",
        type=Path,
        metavar="MODEL",
        help="finds skipped and repeated prompts, or labels without any",
    )
    add("--speaker", metavar="NAME", help="adds a column with the speaker's name to the table")
    add("--channel", type=int, metavar="N", help="cut by this channel, counted from 0 (default: their mean)")
    add("--pause", type=float, metavar="SECONDS", help="the quiet that ends a word (default: by the pace)")
    add("--longest", type=float, default=4.0, metavar="SECONDS", help="longer sounds are talk (default: 4)")


def run(args: argparse.Namespace) -> None:
    from isoword.corpus.findings import count
    from isoword.corpus.recording import Recording
    from isoword.stream.cuts import prompted_cuts, unprompted_cuts, with_margins

    _check_arguments(args)
    lines, prompts = _read_prompts(args.prompts, args.takes) if args.prompts else ([], [])
    duration_s = Recording(args.audio).duration_s
    if duration_s > MAX_HOURS * 3600:
        raise IsowordError(f"{args.audio}: {duration_s / 3600:.1f} hours long; the limit is {MAX_HOURS}")
    recognizer = _recognizer(args.model, prompts) if args.model else None

    found = _survey(args, recognizer, len(prompts))
    cuts = []
    if found.sounds:
        known = recognizer.vocabulary if recognizer else []
        cuts = prompted_cuts(found, prompts, known) if prompts else unprompted_cuts(found)
    if not cuts:
        raise IsowordError(
            f"{args.audio}: found no words that stand between pauses. If the pauses are short, "
            "try --pause 0.2; if the words are long, try a larger --longest"
        )
    cuts = with_margins(cuts, duration_s)
    _check_free(args.out)  # again, since a long recording takes minutes
    _write(args, cuts, duration_s)

    if found.too_long:
        _warn_of("Passed over as too long for a word", [_span(s.start_s, s.end_s) for s in found.too_long])
    if prompts:
        _report_doubts(cuts, lines, prompts, args.prompts)
    labelled = sum(bool(cut.word) for cut in cuts)
    print(f"{args.out}: {count(len(cuts), 'cut')}, {labelled:,} labelled")
    if labelled < len(cuts):
        log.warning("Fill in the %s, or delete those cuts.", count(len(cuts) - labelled, "empty word"))


def _check_arguments(args: argparse.Namespace) -> None:
    from isoword.corpus.limits import MAX_UTTERANCE_S

    _check_free(args.out)
    if args.out.suffix.lower() not in FORMATS:
        raise IsowordError(f"{args.out}: --out must end in .tsv, .csv or .TextGrid")
    if args.takes < 1 or (args.takes > 1 and not args.prompts):
        raise IsowordError("--takes must be 1 or more, and needs --prompts")
    if not 0 < args.longest <= MAX_UTTERANCE_S / 2:
        raise IsowordError(f"--longest must be above 0, and at most {MAX_UTTERANCE_S / 2:g} seconds")
    if args.channel is not None and args.channel < 0:
        raise IsowordError("--channel counts from 0")
    if os.path.exists(args.audio) and not os.path.isfile(args.audio):
        raise IsowordError(f"{args.audio}: give one recording, as a file that the cuts can point at")


def _check_free(out: Path) -> None:
    if os.path.lexists(out):
        raise IsowordError(f"{out} exists, and may hold your corrections; give another --out, or remove it")


def _read_prompts(path: Path, takes: int) -> tuple[list[int], list[str]]:
    """The line and the word of each take."""
    from isoword.corpus.vocabulary import read_words

    rows = read_words(path)
    if len(rows) * takes > MAX_PROMPTS:
        raise IsowordError(f"{path}: makes {len(rows) * takes:,} prompts; the limit is {MAX_PROMPTS:,}")
    lines, words = zip(*(row for row in rows for _ in range(takes)), strict=True)
    return list(lines), list(words)


def _recognizer(model: Path, prompts: Sequence[str]) -> "Recognizer":
    """The model, set to choose among the prompts that it can build."""
    from isoword.api.listener import sample_rate_of
    from isoword.api.recognizer import load

    recognizer = load(model)
    sample_rate_of(recognizer)
    if not prompts:
        return recognizer
    words = list(dict.fromkeys(prompts))
    ways = dict(zip(words, recognizer.model.pronunciations(words), strict=True))
    if not any(ways.values()):
        raise IsowordError(f"{model} knows none of the prompts; leave out --model")
    _warn_of("The model can't check the prompts that it doesn't know", [w for w in words if not ways[w]])
    return recognizer.with_words(word for word in words if ways[word])


def _survey(args: argparse.Namespace, recognizer: "Recognizer | None", prompts: int) -> "Survey":
    from isoword.stream.sources import file_source
    from isoword.stream.survey import paced_survey, survey

    guesser = None
    if recognizer:
        from isoword.api.listener import guess

        guesser = partial(guess, recognizer)

    def survey_at(pause_s: float) -> "Survey":
        source = file_source(args.audio, "mix" if args.channel is None else args.channel)
        return survey(source, guesser, pause_s=pause_s, longest_s=args.longest)

    return paced_survey(survey_at, prompts=prompts) if args.pause is None else survey_at(args.pause)


def _write(args: argparse.Namespace, cuts: Sequence["Cut"], duration_s: float) -> None:
    from isoword.corpus.textgrid import write_textgrid
    from isoword.tables.writing import write_table

    notes = any(cut.note for cut in cuts)
    if args.out.suffix.lower() == ".textgrid":
        tiers = {"words": [(cut.start_s, cut.end_s, cut.word) for cut in cuts]}
        if notes:
            tiers["notes"] = [(cut.start_s, cut.end_s, cut.note) for cut in cuts if cut.note]
        write_textgrid(args.out, tiers, duration_s=duration_s)
        return
    audio = Path(args.audio)
    columns: dict[str, list] = {
        "path": [os.path.relpath(audio.parent.resolve() / audio.name, args.out.parent.resolve())] * len(cuts),
        "word": [cut.word for cut in cuts],
        "start": [round(cut.start_s, 3) for cut in cuts],
        "end": [round(cut.end_s, 3) for cut in cuts],
    }
    if args.speaker:
        columns["speaker"] = [args.speaker] * len(cuts)
    if notes:
        columns["note"] = [cut.note for cut in cuts]
    write_table(args.out, list(columns), zip(*columns.values(), strict=True))


def _report_doubts(cuts: Sequence["Cut"], lines: Sequence[int], prompts: Sequence[str], path: Path) -> None:
    """Say where labels are withheld, and which prompts seem to have been skipped or repeated."""
    from isoword.stream.cuts import slips

    def prompt(index: int) -> str:
        return f"{prompts[index]!r} (line {lines[index]})"

    stretches = [list(run) for in_doubt, run in groupby(cuts, lambda cut: not cut.word) if in_doubt]
    for run in stretches[:MOST_DOUBTS_SHOWN]:
        span = _span(run[0].start_s, run[-1].end_s)
        indexes = [cut.prompt for cut in run if cut.prompt >= 0]
        near = " to ".join(dict.fromkeys(map(prompt, indexes[:1] + indexes[-1:]))) or "none of the prompts"
        why = run[0].note if len(run) == 1 else "a prompt may have been skipped or repeated"
        log.warning("%s: not sure of the labels at %s, near %s: %s.", path, span, near, why)
    if len(stretches) > MOST_DOUBTS_SHOWN:
        log.warning("The notes mark %d more such places.", len(stretches) - MOST_DOUBTS_SHOWN)
    skipped, repeated = slips(cuts, len(prompts))
    _warn_of(f"{path}: not found in the recording", [prompt(index) for index in skipped])
    _warn_of(f"{path}: said again", [f"{prompt(cut.prompt)} at {cut.start_s:.1f} s" for cut in repeated])


def _warn_of(what: str, items: Sequence[str]) -> None:
    if items:
        more = f"; and {len(items) - MOST_DOUBTS_SHOWN:,} more" if len(items) > MOST_DOUBTS_SHOWN else ""
        log.warning("%s: %s%s.", what, "; ".join(items[:MOST_DOUBTS_SHOWN]), more)


def _span(start_s: float, end_s: float) -> str:
    return f"{start_s:.1f}-{end_s:.1f} s"
