"""A table of log-likelihoods with a row for each utterance and a column for each class."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isoword.errors import IsowordError
from isoword.tables.numbers import has_decimal_commas, is_number, parse_numbers
from isoword.tables.reading import TableRow, read_table

ID_HEADINGS = ("utterance", "utt", "id", "utterance_id", "utt_id", "file", "path")
SPEAKER_HEADINGS = ("speaker", "spk", "speaker_id")


class ScoreTable(NamedTuple):
    """What a file doesn't name is None."""

    loglik: np.ndarray
    utterances: list[str] | None = None
    words: list[str] | None = None
    speakers: list[str] | None = None


def read_score_table(path: Path) -> ScoreTable:
    header, rows = _header_and_rows(path)
    first = rows[0][1]
    if header is None:
        ids, speakers = (None if is_number(first[0]) else 0), None
    else:
        # A later column with such a heading is a class: "speaker" is a word too.
        ids = _find(header, ID_HEADINGS, first)
        speakers = _find(header, SPEAKER_HEADINGS, first)
        if ids is None and speakers != 0 and not (header[0] and is_number(first[0])):
            ids = 0
    unnamed_index = [0] if header and not header[0] else []  # as pandas and R write it
    classes = [k for k in range(len(first)) if k not in (ids, speakers, *unnamed_index)]
    if not classes:
        raise IsowordError(f"{path}:{rows[0][0]}: there is no column of scores")
    return ScoreTable(
        loglik=_numbers(path, rows, classes),
        utterances=None if ids is None else [cells[ids] for _, cells in rows],
        words=None if header is None else [header[k] for k in classes],
        speakers=None if speakers is None else [cells[speakers] for _, cells in rows],
    )


def _header_and_rows(path: Path) -> tuple[list[str] | None, list[TableRow]]:
    """The header, if there is one, and the rows below it, all of one width."""
    rows = read_table(path)
    if all(len(cells) == 1 for _, cells in rows):
        rows = [(line, cells[0].split()) for line, cells in rows]
    rows = [(line, cells[: _width(cells)]) for line, cells in rows if not cells[0].startswith("# ")]
    width = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0] if rows else 0
    while len(rows) > 1 and len(rows[0][1]) < max(width - 1, min(width, 2)) and not is_number(rows[0][1][-1]):
        del rows[0]  # a title
    header = None
    # Classes may be called 0, 1, 2 and so on, but log-likelihoods are not all whole and positive.
    if rows and (not all(map(is_number, rows[0][1][1:] or rows[0][1])) or _all_digits(rows[0][1])):
        header = rows.pop(0)[1]
        if rows and len(header) == width - 1 and not is_number(rows[0][1][0]):
            header = ["", *header]
        width = len(header)
    if not rows:
        raise IsowordError(f"{path}: there are no rows of scores")
    for line, cells in rows:
        if len(cells) == width - 1 and header and header[-1].lower() in SPEAKER_HEADINGS:
            cells.append("")
        if len(cells) != width:
            raise IsowordError(f"{path}:{line}: expected {width} cells, but found {len(cells)}")
    return header, rows


def _width(cells: list[str]) -> int:
    return next((k for k in range(len(cells), 0, -1) if cells[k - 1]), 0)


def _all_digits(cells: list[str]) -> bool:
    return all(cell.isdigit() for cell in cells[1:] or cells)


def _find(header: list[str], headings: tuple[str, ...], first: list[str]) -> int | None:
    """The first column with one of `headings` that doesn't begin with something like a score."""
    for k, heading in enumerate(header):
        if heading.lower().replace(" ", "_") in headings and (first[k].isdigit() or not is_number(first[k])):
            return k
    return None


def _numbers(path: Path, rows: list[TableRow], columns: list[int]) -> np.ndarray:
    matrix = np.empty((len(rows), len(columns)))
    decimal_commas = has_decimal_commas(cells[k] for _, cells in rows for k in columns if "," in cells[k])
    for values, (line, cells) in zip(matrix, rows, strict=True):
        try:
            values[:] = parse_numbers([cells[k] for k in columns], decimal_commas=decimal_commas)
        except ValueError as error:
            raise IsowordError(f"{path}:{line}: expected a score for each class, but {error}") from None
        if not values.max() < np.inf:
            raise IsowordError(f"{path}:{line}: {values.max()} is no log-likelihood; write -inf for no score")
    return matrix
