"""Text files as people and spreadsheets save them, and words as people spell them."""

import csv
import difflib
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from isoword.errors import IsowordError

Row = tuple[int, list[str]]
"""A line number, from 1, and the cells that start on that line."""

SEPARATORS = "\t;,|"
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


def read_lines(path: Path | str) -> list[tuple[int, str]]:
    """The lines that aren't blank, stripped, each with its number from 1."""
    lines = (line.strip().lstrip("\ufeff") for line in io.StringIO(_read_text(path), newline=None))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def read_table(path: Path | str) -> list[Row]:
    """The rows of a CSV or TSV file that aren't empty, with their cells stripped.

    The separator is the one that gives the most rows one width. Titles above a header are rows too.
    """
    text = _read_text(path)
    sample = "".join(text.splitlines(keepends=True)[:200])

    def regularity(separator: str) -> int:
        widths = Counter(len(cells) for _, cells in _rows(path, sample, separator) if len(cells) > 1)
        return max(widths.values(), default=0)

    rows = _rows(path, text, max(SEPARATORS, key=regularity))
    return [(number, cells) for number, cells in rows if not cells[0].lower().startswith("sep=")]


def cell_text(cell: object) -> str:
    """A value from Python as text: "" for None, NaN and pandas' NA."""
    is_empty = cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>"))
    return "" if is_empty else str(cell)


def tidy(word: str) -> str:
    """`word` in composed Unicode, with single spaces and no invisible marks."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", word)).split())


def word_key(word: str) -> str:
    """A key that is equal for spellings that differ only in case, Unicode form or spacing."""
    # Not casefold, which would make one word of German Maße and Masse.
    lower = unicodedata.normalize("NFKC", word).replace("İ", "i").lower()
    return tidy(lower.replace("’", "'").replace("_", " ")) or word


def misspelt(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that `name` misses by about a letter, if any."""
    return next(iter(difflib.get_close_matches(name.lower(), list(names), n=1, cutoff=0.85)), None)


def _read_text(path: Path | str) -> str:
    try:
        data = Path(path).read_bytes()
        return data.decode(json.detect_encoding(data)).replace("\0", "")
    except OSError as error:
        raise IsowordError(f"{path}: can't read this file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise IsowordError(
            f'{path}:{line}: this isn\'t UTF-8 text; save it as UTF-8 ("CSV UTF-8" in a spreadsheet)'
        ) from None


def _rows(path: Path | str, text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows, number = [], 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise IsowordError(f"{path}:{number}: this isn't a table ({error}); is a quote left open?") from None
    return rows
