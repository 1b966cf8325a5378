"""HTK's labels, and its master label files."""

import fnmatch
import os
import re
from collections.abc import Iterator
from pathlib import Path

from isoword.corpus.entry import CorpusEntry, number_segments
from isoword.corpus.findings import Findings
from isoword.corpus.layouts.finder import Recordings
from isoword.corpus.layouts.tiers import Label, is_word
from isoword.corpus.lexicon_file import unescape_htk
from isoword.errors import IsowordError
from isoword.tables.reading import read_lines

QUOTED = r""""[^"]+"|'[^']+'(?!\S)"""
LABEL = re.compile(
    rf"(?:(?P<start>\d{{1,18}})\s+(?:(?P<end>\d{{1,18}})\s+)?)?(?P<name>{QUOTED}|\S+)(?P<rest>.*)"
)
SCORE = re.compile(r"[-+]?\d+\.\d+(e[-+]?\d+)?|-\d+")
TICKS_PER_S = 10_000_000
LEAST_START = 10_000  # a millisecond; a smaller number above 0, as in "7 up", is hardly a time
QUOTE_IT = "put a phrase in double quotes"

Lines = list[tuple[str, str]]
"""Lines of labels, each with its file and line."""


def read_mlf(path: Path, recordings: Recordings, findings: Findings) -> list[CorpusEntry]:
    """The entries that `path` labels among `recordings`. As in HTK, a wildcard that fits first counts."""
    entries: list[CorpusEntry] = []
    labelled: set[str] = set()
    wildcards: dict[str, str] = {}  # where a wildcard labelled each recording
    shadowed, unmatched = [], []
    for place, pattern, lines in _blocks(path):
        wanted = os.path.splitext(pattern)[0]
        is_wildcard = re.search(r"[*?][^/]*$", wanted) is not None
        matches = _fitting(wanted, recordings.names) if is_wildcard else recordings.nearest(wanted)
        if not matches:
            unmatched.append(f"{place}: missing audio; nothing under {recordings.folder} matches {pattern}")
            continue
        if is_wildcard:
            matches = [name for name in matches if name not in labelled]
            wildcards |= dict.fromkeys(matches, place)
        elif len(matches) > 1:
            findings.bad.append(f"{place}: {pattern} may be {matches[0]} or {matches[1]}")
            continue
        elif matches[0] in wildcards:
            shadowed.append(f"{place}, after {wildcards[matches[0]]}")
            continue
        labelled.update(matches)
        try:
            labels = htk_labels(place, lines)
        except IsowordError as error:
            findings.bad.append(str(error))
            continue
        entries += [recordings.entry(name, label) for name in matches for label in labels]
    recordings.report_missing(unmatched, findings, found_any=bool(labelled))
    findings.note("Labels that aren't read, since a wildcard above them fits first, as in HTK", shadowed)
    findings.note(f"Recordings that {path} doesn't label", (n for n in recordings.names if n not in labelled))
    number_segments(entries)
    return entries


def htk_labels(place: str, lines: Lines) -> list[Label]:
    """A segment for each timed label; labels without times make one word together."""
    parsed = [_parse(*line) for line in lines]
    timed = [label for label, has_time in parsed if has_time]
    next_starts = [label.start_s for label in timed[1:]]
    segments = []
    for label, next_start_s in zip(timed, [*next_starts, None], strict=False):
        end_s = next_start_s if label.end_s is None else label.end_s
        if not is_word(label.word):
            continue
        if end_s is not None and end_s <= label.start_s:
            raise IsowordError(f"{label.place}: this label doesn't end after it starts")
        segments.append(label._replace(end_s=end_s))
    tokens = [label for label, has_time in parsed if not has_time and is_word(label.word)]
    if bool(segments) == bool(tokens):
        raise IsowordError(f"{place}: {'only some labels have times' if segments else 'has no word'}")
    if len(tokens) > 1:
        for (line_place, line), (label, _) in zip(lines, parsed, strict=True):
            if " " in label.word and not re.match(QUOTED, line):
                raise _several_levels(line_place)
    return segments or [Label(lines[0][0], " ".join(label.word for label in tokens))]


def _parse(place: str, line: str) -> tuple[Label, bool]:
    """One line's label, and whether it has a time. It has no end if it has a start alone."""
    fields = LABEL.fullmatch(line)
    assert fields is not None
    start, end, name = fields["start"], fields["end"], _unquoted(fields["name"])
    in_seconds = not end and re.match(r"[\d.,]+\s+[\d.,]+\s+\S|\d*[.,]\d+\s+\S", line)
    nameless = start and not end and name.isdecimal() and int(name[:18]) >= LEAST_START
    if line == "///" or in_seconds or nameless:
        raise IsowordError(f"{place}: expected a word, after two whole times in 100 ns if it has any")
    if start and not end and 0 < int(start) < LEAST_START:
        raise IsowordError(f"{place}: {start} may be a time or a part of the word; {QUOTE_IT}")
    rest = [unescape_htk(token) for token in fields["rest"].split() if not SCORE.fullmatch(token)]
    if start and any(map(is_word, rest)):
        raise _several_levels(place)
    word = " ".join(filter(is_word, [name, *rest]))
    return Label(place, word, int(start or 0) / TICKS_PER_S, int(end) / TICKS_PER_S if end else None), bool(
        start
    )


def _several_levels(place: str) -> IsowordError:
    return IsowordError(f"{place}: has several levels of labels; keep only the words, and {QUOTE_IT}")


def _unquoted(name: str) -> str:
    return unescape_htk(name[1:-1] if len(name) > 2 and name[0] == name[-1] == "'" else name)


def _fitting(wildcard: str, names: list[str]) -> list[str]:
    fits = re.compile(fnmatch.translate(wildcard)).match
    keys = ((name, os.path.splitext(name)[0]) for name in names)
    return [name for name, key in keys if fits(key) or fits(f"/{key}")]


def _blocks(path: Path) -> Iterator[tuple[str, str, Lines]]:
    """Each file pattern with its place, and its label lines with theirs."""
    place, pattern = "", ""
    lines: Lines = []
    for number, line in read_lines(path):
        if line.upper() == "#!MLF!#":
            continue
        if not place:
            if not re.fullmatch(rf"{QUOTED}|\S+\.\w+", line):
                raise IsowordError(f'{path}:{number}: expected a file name such as "*/name.lab", not {line}')
            place, pattern, lines = f"{path}:{number}", _unquoted(line), []
        elif line == ".":
            yield place, pattern, lines
            place = ""
        elif re.fullmatch(r"""(?i)["'].+\.(lab|rec)["']""", line):
            raise IsowordError(f"{path}:{number}: a line with one full stop must end the labels above")
        else:
            lines.append((f"{path}:{number}", line))
    if place:
        yield place, pattern, lines
