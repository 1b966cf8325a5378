"""A table of log-likelihoods with a row for each utterance and a column for each class."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isoword.errors import IsowordError
from isoword.tables.headings import is_heading
from isoword.tables.numbers import has_decimal_commas, is_number, parse_numbers
from isoword.tables.reading import TableRow, read_table

ID_KINDS = ("utterance", "path", "index")
LABEL_NUMBER = re.compile(r"(\+?\d+|-1)([.,]0)?")
NO_CLASS = ("start", "end", "duration", "confidence")  # with no value below 0, these are no scores


class ScoreTable(NamedTuple):
    """What a file doesn't name is None."""

    loglik: np.ndarray
    utterances: list[str] | None = None
    words: list[str] | None = None
    speakers: list[str] | None = None


def read_score_table(path: Path) -> ScoreTable:
    header, rows = _header_and_rows(path)
    first = rows[0][1]
    headings = header or [""] * len(first)
    # A later column with such a heading is a class: "speaker" is a word too.
    ids = _find(headings, first, "utterance", "path")
    speakers = _find(headings, first, "speaker")
    if ids is None and speakers != 0 and (not is_number(first[0]) or (header and not header[0])):
        ids = 0
    unnamed_index = [0] if header and not header[0] else []  # as pandas and R write it
    labels = [k for k, heading in enumerate(headings) if _holds_labels(heading, rows, k)]
    classes = [k for k in range(len(first)) if k not in (ids, speakers, *unnamed_index, *labels)]
    if not classes:
        raise IsowordError(f"{path}:{rows[0][0]}: there is no column of scores")
    loglik = _numbers(path, rows, classes)

    counting = counting_columns(loglik)
    if counting[:1] == [0] and len(classes) > 2 and _may_be_index(header, classes[0], loglik[:, 0]):
        ids = classes[0] if ids is None else ids
        classes, loglik = classes[1:], np.ascontiguousarray(loglik[:, 1:])
        counting = counting_columns(loglik)
    measures = [
        k for k, c in enumerate(classes) if is_heading(headings[c], *NO_CLASS) and _stands_out(loglik, k)
    ]
    if doubtful := [*counting, *measures]:
        column = classes[doubtful[0]]
        raise IsowordError(
            f"{path}:{rows[0][0]}: column {headings[column] or column + 1!r} seems to hold no scores; "
            "remove it, or call it utterance if it holds ids, or label if it holds the true classes"
        )
    return ScoreTable(
        loglik=loglik,
        utterances=None if ids is None else [cells[ids] for _, cells in rows],
        words=None if header is None else [header[k] for k in classes],
        speakers=None if speakers is None else [cells[speakers] for _, cells in rows],
    )


def counting_columns(loglik: np.ndarray) -> list[int]:
    """The columns that count from 0 or above, as ids and labels do, where the others hold scores."""
    with np.errstate(invalid="ignore"):
        whole = (loglik % 1 == 0) | np.isinf(loglik)
    counts = (whole & (loglik >= 0)).all(axis=0) & (loglik > 0).any(axis=0)
    others_differ = not whole[:, ~counts].all() or bool((loglik[:, ~counts] <= 0).all())
    return np.flatnonzero(counts).tolist() if others_differ and not counts.all() else []


def _may_be_index(header: list[str] | None, column: int, values: np.ndarray) -> bool:
    if header:
        return is_heading(header[column], *ID_KINDS)
    return column == 0 and len(set(values.tolist())) == len(values) > 1


def _stands_out(loglik: np.ndarray, column: int) -> bool:
    """Whether the column alone has values above 0, and has none below."""
    own, others = loglik[:, column], np.delete(loglik, column, axis=1)
    return bool(own.min() >= 0 and own.max() > 0 and others.max(initial=0) <= 0)


def _holds_labels(heading: str, rows: list[TableRow], column: int) -> bool:
    """Whether a column has the true or predicted classes, by name or number. They play no part."""
    if not is_heading(heading, "word", "truth"):
        return False
    values = {cells[column] for _, cells in rows}
    return all(LABEL_NUMBER.fullmatch(value) or not is_number(value) for value in values)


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
        if len(cells) == width - 1 and header and is_heading(header[-1], "speaker"):
            cells.append("")
        if len(cells) != width:
            raise IsowordError(f"{path}:{line}: expected {width} cells, but found {len(cells)}")
    return header, rows


def _width(cells: list[str]) -> int:
    return next((k for k in range(len(cells), 0, -1) if cells[k - 1]), 0)


def _all_digits(cells: list[str]) -> bool:
    return all(cell.isdigit() for cell in cells[1:] or cells)


def _find(header: list[str], first: list[str], *kinds: str) -> int | None:
    """The first column with a heading of these kinds that doesn't begin with something like a score."""
    for k, heading in enumerate(header):
        if is_heading(heading, *kinds) and (first[k].isdigit() or not is_number(first[k])):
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
