"""A list of words, one a line."""

from collections.abc import Collection
from pathlib import Path

from isoword.corpus.limits import MAX_VOCABULARY
from isoword.corpus.text import check_length, tidy, word_key
from isoword.errors import IsowordError
from isoword.tables.headings import find_column, is_heading
from isoword.tables.numbers import is_number
from isoword.tables.reading import TITLE_ROWS, TableRow, read_lines, read_table

QUOTE_IT = "put it in double quotes if it is one word"


def read_vocabulary(path: Path | str, *, known: Collection[str] = ()) -> list[str]:
    """The distinct words of `read_words`, in order."""
    exact = set(known)
    words: dict[str, list[str]] = {}
    for _, word in read_words(path, known=known):
        spellings = words.setdefault(word_key(word), [])
        told_apart = word not in spellings and exact.issuperset([word, *spellings])  # Polish and polish
        if not spellings or told_apart:
            spellings.append(word)
    if len(words) > MAX_VOCABULARY:
        raise IsowordError(f"{path}: has {len(words):,} words; the limit is {MAX_VOCABULARY:,}")
    return [word for spellings in words.values() for word in spellings]


def read_words(path: Path | str, *, known: Collection[str] = ()) -> list[tuple[int, str]]:
    """Each word with its line's number: one a line, all in one row, or a table's column of words.

    A line that may be a heading, or more than a word, is refused unless it is quoted or one of `known`.
    """
    known_keys = {word_key(word) for word in known}
    rows = [(number, cells) for number, cells in read_table(path) if not cells[0].startswith("# ")]
    listed = _column_of_words(path, rows) or _plain_words(path, rows, known_keys)
    words = [(number, word) for number, cell in listed if (word := tidy(cell).strip(",; "))]
    if not words:
        raise IsowordError(f"{path}: this list of words is empty")
    for number, word in words:
        check_length(word, place=f"{path}:{number}")
    return words


def _column_of_words(path: Path | str, rows: list[TableRow]) -> list[tuple[int, str]]:
    """The cells under a heading such as `word`, if the file is a table of several columns."""
    for index, (number, header) in enumerate(rows[:TITLE_ROWS]):
        below = rows[index + 1 :]
        if any(len(_filled(cells)) > 1 for _, cells in below) and len(header) > 1:
            column = find_column(header, "word", place=f"{path}:{number}")
            if column is not None:
                return [(n, cells[column]) for n, cells in below if column < len(cells) and cells != header]
    return []


def _plain_words(path: Path | str, rows: list[TableRow], known_keys: set[str]) -> list[tuple[int, str]]:
    lines = dict(read_lines(path))
    words, doubtful = [], []
    for number, cells in rows:
        filled = _filled(cells)
        if len(filled) > 1 and word_key(lines[number]) in known_keys:  # a phrase with a comma
            filled = [lines[number]]
        if len(filled) > 1 and len(rows) > 1:
            raise IsowordError(
                f"{path}:{number}: this line has {len(filled)} cells. Give one word a line, or a table with "
                f"a column called word; {QUOTE_IT}"
            )
        words += [(number, word) for word in filled]
        if '"' not in lines[number]:
            doubtful += [(number, word) for word in filled if word_key(word) not in known_keys]
    _refuse_heading(path, words, doubtful)
    if words and len(doubtful) == len(words):
        _refuse_other_forms(path, words)
    return words


def _refuse_heading(path: Path | str, words: list[tuple[int, str]], doubtful: list[tuple[int, str]]) -> None:
    """A model of letters can build `word` too, so nothing later would notice it."""
    for number, word in words[:TITLE_ROWS]:
        if is_heading(word, "word") and (number, word) in doubtful:
            raise IsowordError(f"{path}:{number}: {word!r} looks like a heading; remove it, or {QUOTE_IT}")
        if " " not in word:  # only titles stand above a heading
            break
    numbers = [number for number, _ in words]
    stands_apart = len(words) > 2 and numbers[1] > numbers[0] + 1 and numbers[2] == numbers[1] + 1
    if stands_apart and " " in words[0][1] and words[0] in doubtful:
        raise IsowordError(
            f"{path}:{numbers[0]}: {words[0][1]!r} looks like a title; remove it, or {QUOTE_IT}"
        )


def _refuse_other_forms(path: Path | str, words: list[tuple[int, str]]) -> None:
    """Refuse words side by side, and words that each have a number, which would pass for phrases."""
    tokens = [word.split() for _, word in words]
    if any(len(line) < 2 for line in tokens):
        return
    stems = {tuple(line[:-1]) for line in tokens if is_number(line[-1])}
    if len(tokens) == 1 or len(stems) == len(tokens):
        number, word = words[0]
        raise IsowordError(f"{path}:{number}: expected one word a line, not {word!r}; {QUOTE_IT}")


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]
