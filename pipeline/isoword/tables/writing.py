"""Writing tables: with tabs for scripts, and with commas for spreadsheets."""

import csv
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from isoword.files import replacing

Rows = Iterable[Sequence[object]]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run a cell that starts so


def write_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    """Write a file that a user named: for a spreadsheet if it ends in .csv, and otherwise with tabs."""
    if path.suffix.lower() == ".csv":
        write_csv(path, header, rows)
    else:
        write_tsv(path, header, rows)


def write_tsv(path: Path, header: Sequence[str], rows: Rows) -> None:
    with replacing(path) as partial:
        partial.write_bytes(tsv_text(header, rows).encode(errors="surrogateescape"))


def tsv_text(header: Sequence[str], rows: Rows) -> str:
    return "".join(tsv_line(row) + "\n" for row in chain([header], rows))


def tsv_line(cells: Iterable[object]) -> str:
    """One row, without its line end. None is an empty cell."""
    return "\t".join(map(_tsv_cell, cells))


def write_csv(path: Path, header: Sequence[str], rows: Rows) -> None:
    """Text is quoted, and gets an apostrophe where a spreadsheet would run it. Excel needs the BOM."""
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8-sig", errors="surrogateescape", newline="") as file,
    ):
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for row in chain([header], rows):
            writer.writerow(map(_as_text, row))


def without_apostrophe(cell: str) -> str:
    """A cell of `write_csv` as it was before it was written."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def _tsv_cell(cell: object) -> str:
    """Quoted only where a reader would go wrong without it, so that `cut` and `split` see plain text."""
    text = "" if cell is None else str(cell)
    if text.startswith('"') or "\t" in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text
