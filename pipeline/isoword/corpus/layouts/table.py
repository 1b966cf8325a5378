"""A CSV or TSV table: path, word, and optionally speaker, split, start and end."""

import os
import re
from pathlib import Path

from isoword.corpus.entry import CorpusEntry, number_segments, parse_part, parse_span
from isoword.corpus.findings import Findings
from isoword.corpus.sources import is_audio, locate
from isoword.corpus.text import misspelt
from isoword.errors import IsowordError
from isoword.tables.reading import TableRow, read_table

# The names of each column, best first. A table with no header has its columns in this order.
COLUMNS = {
    "path": "path filepath audiopath wavpath file filename audiofile wavfile audio wav recording",
    "word": "word words keyword label text transcript transcription sentence class",
    "speaker": "speaker speakerid speakername spk spkid talker clientid",
    "split": "split set subset partition",
    "start": "start starttime starts startsec startseconds starttimes begin",
    "end": "end endtime ends endsec endseconds endtimes stop",
}


def read_corpus_table(path: Path, findings: Findings) -> list[CorpusEntry]:
    header, columns, rows = _find_header(path, read_table(path), findings)
    entries, folder = [], str(path.parent)
    for number, cells in rows:
        place = f"{path}:{number}"
        if cells == header:  # tables joined end to end
            continue
        row = dict.fromkeys(COLUMNS, "") | {name: cells[i] for name, i in columns.items() if i < len(cells)}
        try:
            if any(cells[len(header) :]):
                raise IsowordError("has more cells than the header; quote a cell that holds the separator")
            if any("\n" in cell for cell in row.values()):
                raise IsowordError("a cell runs over several lines; is a quote left open?")
            if missing := [name for name in ("path", "word") if not row[name]]:
                raise IsowordError(f"has no {missing[0]}")
            start_s, end_s = parse_span(row["start"], row["end"])
            part = parse_part(row["split"]) if "split" in columns else ""
        except IsowordError as error:
            findings.bad.append(f"{place}: {error}")
            continue
        source = locate(row["path"], folder, os.getcwd())
        key = os.path.splitext(os.path.normpath(source).removeprefix(f"{folder}/"))[0]
        entries.append(
            CorpusEntry(key, row["word"], row["speaker"], source, place, place, start_s, end_s, part)
        )
    number_segments(entries)
    return entries


def _find_header(
    path: Path, rows: list[TableRow], findings: Findings
) -> tuple[list[str], dict[str, int], list[TableRow]]:
    """The header's cells, the index of each column, and the rows below."""
    for index, (number, cells) in enumerate(rows):
        names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
        columns = {}
        for column, synonyms in COLUMNS.items():
            if name := next((name for name in synonyms.split() if name in names), None):
                if names.count(name) > 1:
                    raise IsowordError(f"{path}:{number}: two columns are called {name}")
                columns[column] = names.index(name)
        if "path" in columns and "word" in columns:
            unread = [cell for i, cell in enumerate(cells) if cell and i not in columns.values()]
            _refuse_near_misses(unread, COLUMNS.keys() - columns, place=f"{path}:{number}")
            findings.note(f"Columns of {path} that aren't read", unread)
            return cells, columns, rows[index + 1 :]
        if index == 0 and 2 <= len(cells) <= len(COLUMNS) and is_audio(cells[0]):
            header = list(COLUMNS)[: len(cells)]
            findings.notes.append(f"{path} has no header, so its columns are taken as {', '.join(header)}.")
            return header, {name: i for i, name in enumerate(header)}, rows
    raise IsowordError(
        f"{path}:{rows[0][0] if rows else 1}: a table needs a header with the columns path and word; "
        "speaker, split, start and end are optional"
    )


def _refuse_near_misses(unread: list[str], absent: set[str], *, place: str) -> None:
    """Refuse a column that seems meant as one of the `absent` ones, since ignoring it would mislead."""
    for name in unread:
        if meant := misspelt(name, absent):
            raise IsowordError(f"{place}: a column is called {name!r}; did you mean {meant}?")
        if (timing := re.match(r"(start|end)(\b|_)", name.lower())) and timing[1] in absent:
            raise IsowordError(
                f"{place}: can't tell the unit of {name!r}; give seconds, in columns called start and end"
            )
