"""A table of utterances: path, word, and optionally speaker, split, times and channel."""

import os
import re
from collections import Counter
from pathlib import Path

from isoword.corpus.entry import (
    CHANNELS,
    CorpusEntry,
    number_segments,
    parse_channel,
    parse_part,
    parse_seconds,
    parse_span,
)
from isoword.corpus.findings import Findings
from isoword.corpus.layouts.finder import find_listed
from isoword.corpus.sources import is_audio, is_npy
from isoword.corpus.text import misspelt, without_punctuation, word_key
from isoword.errors import IsowordError
from isoword.tables.headings import find_column, heading_key, is_heading
from isoword.tables.numbers import is_number
from isoword.tables.reading import TableRow
from isoword.tables.writing import without_apostrophe

UNHEADED = ("path", "word", "speaker", "split", "start", "end")  # a table with no header has this order
KINDS = (*UNHEADED, "duration", "channel")
CODING_DELAY_S = 0.03  # programs disagree by about this much on the length of lossy audio
# Headings that speak of a time, but not in seconds, or not so that it is certain.
OTHER_TIMES = {
    "start": re.compile(
        r"(start|begin|onset|offset|from)(time)?(ms|msec|milli|sample|frame|[0-9]).*|from|t0"
    ),
    "end": re.compile(r"(end|stop|finish)(time)?(ms|msec|milli|sample|frame|[0-9]).*|finish|until"),
}

Columns = dict[str, int]
"""The index of each kind of column that is read."""


def read_corpus_table(
    path: Path, rows: list[TableRow], findings: Findings, *, audio_folder: str | None = None
) -> list[CorpusEntry]:
    header, columns, rows = _find_header(path, rows, findings)
    entries = []
    for number, cells in rows:
        try:
            if any(cells[len(header) :]):
                raise IsowordError("has more cells than the header; quote a cell that holds the separator")
            row = {kind: without_apostrophe(_cell(cells, index)) for kind, index in columns.items()}
            entries.append(_entry(row, f"{path}:{number}"))
        except IsowordError as error:
            findings.bad.append(f"{path}:{number}: {error}")
    if "start" in columns and not columns.keys() & {"end", "duration"}:
        _refuse_open_ends(entries)
    sources, base = find_listed((entry.source for entry in entries), path, audio_folder)
    for entry in entries:
        entry.source = sources[entry.source]
        entry.id = os.path.splitext(os.path.normpath(entry.source).removeprefix(f"{base}/"))[0]
        if not os.path.splitext(entry.source)[1][1:].isalnum():  # a place in an archive
            entry.id = os.path.normpath(entry.source).removeprefix(f"{base}/")
    number_segments(entries)
    return entries


def _entry(row: dict[str, str], place: str) -> CorpusEntry:
    """An entry with no id yet, and its source as the table has it."""
    if any("\n" in cell for cell in row.values()):
        raise IsowordError("a cell runs over several lines; is a quote left open?")
    for kind in ("path", "word"):
        if not row[kind]:
            raise IsowordError(f"has no {kind}")
    entry = CorpusEntry("", row["word"], row.get("speaker", ""), row["path"], place, place)
    entry.start_s, entry.end_s = parse_span(row.get("start", ""), row.get("end", ""))
    if entry.end_s is None and (duration := row.get("duration")):
        if (duration_s := parse_seconds(duration)) <= 0:
            raise IsowordError(f"a segment can't last {duration} s")
        entry.end_s = entry.start_s + duration_s
        if not row.get("start"):  # probably the length of the whole recording
            entry.rounding_s = _last_place(duration)
    if row.get("channel"):
        entry.channel = parse_channel(row["channel"])
    if "split" in row:
        entry.part = parse_part(row["split"])
    return entry


def _last_place(time: str) -> float:
    """How far a time may have been rounded: 0.01 for 1.25."""
    decimals = re.search(r"[.,](\d+)", time)
    return max(10.0 ** -len(decimals[1] if decimals else ""), CODING_DELAY_S)


def _find_header(
    path: Path, rows: list[TableRow], findings: Findings
) -> tuple[list[str], Columns, list[TableRow]]:
    """The header's cells, the columns, and the rows below."""
    for index, (number, cells) in enumerate(rows):
        if all(any(is_heading(cell, kind) for cell in cells) for kind in ("path", "word")):
            below = [row for row in rows[index + 1 :] if row[1] != cells]  # tables may be joined end to end
            columns = _columns(cells, below, place=f"{path}:{number}")
            unread = [cell for i, cell in enumerate(cells) if cell and i not in columns.values()]
            findings.note(f"Columns of {path} that aren't read", unread)
            return cells, columns, below
        if index == 0 and 2 <= len(cells) <= len(UNHEADED) and (is_audio(cells[0]) or is_npy(cells[0])):
            header = list(UNHEADED[: len(cells)])
            findings.notes.append(f"{path} has no header, so its columns are taken as {', '.join(header)}.")
            return header, {kind: i for i, kind in enumerate(header)}, rows
    raise IsowordError(
        f"{path}:{rows[0][0] if rows else 1}: a table needs a header with the columns path and word; "
        "speaker, split, start and end are optional"
    )


def _columns(header: list[str], rows: list[TableRow], *, place: str) -> Columns:
    found = {kind: find_column(header, kind, place=place) for kind in KINDS}
    columns = {kind: index for kind, index in found.items() if index is not None}
    keys = [heading_key(cell) for cell in header]
    if "onset" in keys and "offset" in keys:  # alone, an offset is a start, as in NeMo
        columns.setdefault("end", keys.index("offset"))
    if "channel" in columns:
        names = _values(rows, columns["channel"])
        if not any(name.isdecimal() or name.lower() in CHANNELS for name in names):
            del columns["channel"]  # such as headset or telephone
    for index, heading in enumerate(header):
        if heading and index not in columns.values():
            _refuse_near_miss(heading, _values(rows, index), columns, place=place)
            if is_heading(heading, "word") and keys[columns["word"]] != "word":
                _refuse_rival_words(header, rows, columns["word"], index, place=place)
    return columns


def _refuse_near_miss(heading: str, values: list[str], columns: Columns, *, place: str) -> None:
    """Refuse a column that seems meant as one that is absent, since ignoring it would mislead."""
    absent = [kind for kind in UNHEADED if kind not in columns]
    if meant := misspelt(heading, absent):
        raise IsowordError(f"{place}: a column is called {heading!r}; did you mean {meant}?")
    are_numbers = bool(values) and all(is_number(value.replace(":", "")) for value in values)
    names_a_time = any(
        re.match(rf"{kind}(\b|_)", heading.lower()) or (are_numbers and form.fullmatch(heading_key(heading)))
        for kind, form in OTHER_TIMES.items()
        if kind in absent
    )
    may_be_the_end = are_numbers and "start" in columns and not columns.keys() & {"end", "duration"}
    if names_a_time or may_be_the_end:
        raise IsowordError(
            f"{place}: can't tell the unit of {heading!r}; give seconds, in columns called start and end"
        )


def _refuse_rival_words(header: list[str], rows: list[TableRow], one: int, other: int, *, place: str) -> None:
    """Two columns, such as label and text, may each be the word. It matters unless they group alike."""
    pairs = {
        tuple(word_key(without_punctuation(_cell(cells, index))) for index in (one, other))
        for _, cells in rows
    }
    firsts, seconds = ({pair[side] for pair in pairs} for side in (0, 1))
    if seconds != {""} and not len(pairs) == len(firsts) == len(seconds):
        raise IsowordError(
            f"{place}: the columns {header[one]!r} and {header[other]!r} disagree; call the right one word"
        )


def _refuse_open_ends(entries: list[CorpusEntry]) -> None:
    uses = Counter(entry.source for entry in entries)
    for entry in entries:
        if uses[entry.source] > 1:
            raise IsowordError(
                f"{entry.place}: segments of one recording need a column called end or duration"
            )


def _cell(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def _values(rows: list[TableRow], index: int) -> list[str]:
    return [cell for _, cells in rows if (cell := _cell(cells, index))]
