"""Text files and tables as people and spreadsheets save them."""

import csv
import gzip
import io
import json
import zlib
from collections import Counter
from pathlib import Path

from isoword.errors import IsowordError

TableRow = tuple[int, list[str]]
"""A line number, from 1, and the cells that start on that line."""

SEPARATORS = "\t;,|"
SAMPLE_LINES = 200  # enough to tell the separator
TITLE_ROWS = 4  # where a header is optional, it is looked for this far down
WORKBOOKS = (".xls", ".xlsx", ".ods", ".numbers")


def read_text(path: Path | str, *, errors: str = "strict") -> str:
    """A file in UTF-8 or UTF-16, perhaps gzipped, with plain line ends. `errors` is for `decode`."""
    if Path(path).suffix.lower() in WORKBOOKS:
        raise IsowordError(f'{path}: save this spreadsheet as CSV ("CSV UTF-8"), and give that file')
    try:
        data = Path(path).read_bytes()
        if Path(path).suffix.lower() == ".gz":
            data = gzip.decompress(data)
        text = data.decode(json.detect_encoding(data), errors)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise IsowordError(f"{path}: truncated, or not compressed with gzip") from None
    except OSError as error:
        raise IsowordError(f"{path}: can't read this file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise not_utf8(f"{path}:{line}") from None
    return io.StringIO(text.replace("\0", ""), newline=None).read()


def not_utf8(place: str) -> IsowordError:
    return IsowordError(f'{place}: this isn\'t UTF-8 text; save it as UTF-8 ("CSV UTF-8" in a spreadsheet)')


def read_lines(path: Path | str, *, errors: str = "strict") -> list[tuple[int, str]]:
    """The lines that aren't blank, stripped, each with its number from 1."""
    lines = (line.strip().lstrip("\ufeff") for line in read_text(path, errors=errors).split("\n"))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def read_table(path: Path | str, *, errors: str = "strict") -> list[TableRow]:
    """The rows of a CSV or TSV file that aren't empty, with their cells stripped.

    The separator is the one that gives the most rows one width. Titles above a header are rows too.
    """
    lines = [line.lstrip("\ufeff") + "\n" for line in read_text(path, errors=errors).split("\n")]
    separator = max(SEPARATORS, key=lambda separator: _regular_rows(lines[:SAMPLE_LINES], separator))
    # The reader takes this last, empty line only into a cell whose quote is still open.
    reader = csv.reader([*lines, "\n"], delimiter=separator, skipinitialspace=True)
    rows, number = [], 1
    try:
        for row in reader:
            further_lines = lines[number : reader.line_num]
            never_closed = bool(row) and reader.line_num > len(lines)
            if never_closed or (further_lines and _swallows_rows(row, further_lines, separator)):
                raise IsowordError(
                    f"{path}:{number}: a quote left open here runs over the rows below; close or remove it"
                )
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].lower().startswith("sep="):
                rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise IsowordError(f"{path}:{number}: this isn't a table ({error}); is a quote left open?") from None
    return rows


def _regular_rows(lines: list[str], separator: str) -> int:
    """How many of the rows that `separator` cuts have the commonest width."""
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1 and any(row))
    return max(widths.values(), default=0)


def _swallows_rows(row: list[str], further_lines: list[str], separator: str) -> bool:
    """Whether a cell of several lines is no remark, but whole rows between two stray quotes."""
    in_a_row = len(row) - 1
    cell_holds_a_row = any("\n" in cell and cell.count(separator) >= in_a_row for cell in row)
    return cell_holds_a_row and any(line.count(separator) >= in_a_row for line in further_lines)
