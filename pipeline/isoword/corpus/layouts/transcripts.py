"""Plain label files: a transcript alone, Audacity's labels, or HTK's."""

import re
from pathlib import Path

from isoword.corpus.entry import parse_span
from isoword.corpus.layouts.htk import LEAST_START, htk_labels
from isoword.corpus.layouts.tiers import Annotation, Label, is_word
from isoword.errors import IsowordError
from isoword.tables.reading import read_lines

TIME = r"-?\d[\d.,]*(?:[eE][-+]?\d+)?"
TIMED = re.compile(rf"(?P<start>{TIME})(?P<gap>\s+)(?P<end>{TIME})(?:\s+(?P<text>.*))?")
AUDACITY_FORM = "a start and an end in seconds, and a word, with tabs between"


def read_transcript(path: Path | str) -> Annotation:
    """Times in a .lab file are in HTK's units if they are all whole, and any others are seconds."""
    # Under a label, Audacity may write its range of frequencies, after a backslash.
    lines = [(f"{path}:{number}", line) for number, line in read_lines(path) if not line.startswith("\\\t")]
    if not lines:
        raise IsowordError(f"{path}:1: has no word")
    spans = [span for _, line in lines if (span := TIMED.fullmatch(line))]
    all_whole = all(span["start"].isdecimal() and span["end"].isdecimal() for span in spans)
    is_lab = Path(path).suffix.lower() == ".lab"
    if spans and not (all_whole and (is_lab or spans[0]["gap"] != "\t")):
        return Annotation(_audacity_labels(lines))
    place, first = lines[0]
    has_long_number = any(token.isdecimal() and int(token[:18]) >= LEAST_START for token in first.split()[:2])
    has_times = " " in first.replace("\t", " ") and (has_long_number or first.split()[0] == "0")
    if len(lines) == 1 and not has_times:
        return Annotation([Label(place, first)])
    if is_lab:
        return Annotation(htk_labels(place, lines))
    raise IsowordError(f"{place}: expected one line with the word, or lines with {AUDACITY_FORM}")


def has_timed_lines(path: Path | str) -> bool:
    """Whether a text file starts as Audacity's labels do."""
    spans = (TIMED.fullmatch(line) for _, line in read_lines(path, errors="replace")[:1])
    return any(span and span["gap"] == "\t" for span in spans)


def _audacity_labels(lines: list[tuple[str, str]]) -> list[Label]:
    labels = []
    for place, line in lines:
        span = TIMED.fullmatch(line)
        try:
            if span is None or "\t" in (span["text"] or ""):
                raise IsowordError(f"expected {AUDACITY_FORM}")
            if not span["text"]:
                raise IsowordError("has no word")
            if is_word(span["text"]):
                labels.append(Label(place, span["text"], *parse_span(span["start"], span["end"])))
        except IsowordError as error:
            labels.append(Label(place, "", problem=str(error)))
    return labels
