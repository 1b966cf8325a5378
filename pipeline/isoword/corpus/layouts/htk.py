"""An HTK master label file, whose recordings lie in its folder or below."""

import fnmatch
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from pathlib import Path

from isoword.corpus.entry import CorpusEntry, number_segments
from isoword.corpus.findings import Findings
from isoword.corpus.lexicon import unescape_htk
from isoword.errors import IsowordError
from isoword.tables.reading import read_lines

LABEL = re.compile(r'(?:(?P<start>\d+)\s+(?P<end>\d+)\s+)?(?P<name>"[^"]+"|\S+)(?P<rest>.*)')
SILENCES = {
    "sil",
    "sp",
    "<s>",
    "</s>",
    "sent-start",
    "sent-end",
    "!sent_start",
    "!sent_end",
    "!enter",
    "!exit",
}
TICKS_PER_S = 10_000_000

Label = tuple[str, str, float, float | None]
"""A file and line, a word, and its start and end."""


def read_mlf(path: Path, names: list[str], findings: Findings) -> list[CorpusEntry]:
    """The entries that `path` labels among the recordings `names`, which are relative to its folder."""
    by_stem = defaultdict(list)
    for name in names:
        by_stem[Path(name).stem].append(name)
    entries: list[CorpusEntry] = []
    labelled: set[str] = set()
    for place, pattern, lines in _blocks(path):
        wanted = os.path.splitext(pattern)[0]
        stem = wanted.rpartition("/")[2]
        if "*" in stem or "?" in stem:  # as in HTK, the first pattern that fits a file labels it
            fits = re.compile(fnmatch.translate(wanted)).match
            keys = ((name, os.path.splitext(name)[0]) for name in names if name not in labelled)
            matches = [name for name, key in keys if fits(key) or fits(f"/{key}")]
        else:
            matches = _nearest(wanted, by_stem[stem])
            if len(matches) > 1:
                findings.bad.append(f"{place}: {pattern} may be {matches[0]} or {matches[1]}")
                continue
        labelled.update(matches)
        try:
            if not matches:
                raise IsowordError(f"{place}: missing audio; nothing under {path.parent} matches {pattern}")
            labels = _labels(place, lines)
        except IsowordError as error:
            findings.bad.append(str(error))
            continue
        entries += [
            CorpusEntry(
                os.path.splitext(name)[0], word, "", f"{path.parent}/{name}", line, line, start_s, end_s
            )
            for name in matches
            for line, word, start_s, end_s in labels
        ]
    findings.note(f"Recordings that {path} doesn't label", (name for name in names if name not in labelled))
    number_segments(entries)
    return entries


def _blocks(path: Path) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Each file pattern with its place, and its label lines with theirs."""
    place, pattern, lines = "", "", list[tuple[str, str]]()
    for number, line in read_lines(path):
        if line.upper() == "#!MLF!#":
            continue
        if not place:
            if not re.fullmatch(r'"[^"]+"|\S+\.\w+', line):
                raise IsowordError(f'{path}:{number}: expected a file name such as "*/name.lab", not {line}')
            place, pattern, lines = f"{path}:{number}", unescape_htk(line), []
        elif line == ".":
            yield place, pattern, lines
            place = ""
        elif re.fullmatch(r'(?i)".+\.(lab|rec)"', line):
            raise IsowordError(f"{path}:{number}: a line with one full stop must end the labels above")
        else:
            lines.append((f"{path}:{number}", line))
    if place:
        yield place, pattern, lines


def _nearest(wanted: str, names: list[str]) -> list[str]:
    """Those of `names` whose folders agree longest with the end of `wanted`."""
    folders = wanted.split("/")[-2::-1]
    agreement = [len(list(takewhile(bool, map(eq, folders, name.split("/")[-2::-1])))) for name in names]
    best = max(agreement, default=0)
    return [name for name, length in zip(names, agreement, strict=True) if length == best]


def _labels(place: str, lines: list[tuple[str, str]]) -> list[Label]:
    """A segment for each timed label; labels without times make one word together."""
    timed: list[Label] = []
    tokens = []
    for line_place, line in lines:
        label = LABEL.fullmatch(line)
        assert label is not None
        name = unescape_htk(label["name"])
        if line == "///" or (not label["start"] and re.match(r"[\d.,]+\s+[\d.,]+\s+\S", line)):
            raise IsowordError(
                f"{line_place}: expected a word, after two whole times in 100 ns if it has any"
            )
        rest = [unescape_htk(t) for t in label["rest"].split() if not re.fullmatch(r"-?\d+\.\d+|-\d+", t)]
        if label["start"] and rest and len(rest) < len(label["rest"].split()):
            raise IsowordError(f"{line_place}: has several levels of labels; keep only the words")
        if name.lower() in SILENCES:
            continue
        word = " ".join([name, *rest])
        if not label["start"]:
            tokens.append(word)
        elif int(label["end"]) > int(label["start"]):
            timed.append(
                (line_place, word, int(label["start"]) / TICKS_PER_S, int(label["end"]) / TICKS_PER_S)
            )
        else:
            raise IsowordError(f"{line_place}: this label doesn't end after it starts")
    if bool(timed) == bool(tokens):
        raise IsowordError(f"{place}: {'only some labels have times' if timed else 'has no word'}")
    return timed or [(lines[0][0], " ".join(tokens), 0.0, None)]
