"""The lines of a lexicon in Kaldi, CMUdict or HTK form, or as a table, each as a word and its phones."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from isoword.corpus.text import tidy, word_key
from isoword.errors import IsowordError
from isoword.tables.headings import find_column, is_heading
from isoword.tables.numbers import is_number
from isoword.tables.reading import SAMPLE_LINES, TITLE_ROWS, TableRow, read_lines, read_table

COMMENT = re.compile(r"^(;;;|#(\s|#|$)).*|\s#\d*(\s.*)?$")  # also Kaldi's disambiguation symbols, #1
VARIANT = re.compile(r"(?<=.)\(\d+\)$")
OUTPUT_SYMBOL = re.compile(r"^\[[^\]]*\]\s+")
ENCLOSED = re.compile(r"/([^/]+)/|\[([^\]]+)\]")  # as linguists write a transcription
QUOTED_WORD = re.compile(r"""("[^"]+"|'\S[^'\t]* [^'\t]*\S')\s(.*)""")
WORD_AND_TAB = re.compile(r"((?:[^\t ]| (?![ \[]))+?) *\t(.*)")
SEPARATOR = re.compile(r"(?<!\d)[,;]|[,;](?!\d)")  # but not a decimal comma
NUMBERED_HEADING = re.compile(r"phon(e|eme)[ _]?\d+", re.I)
HTK_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|\W)")


class LexiconLine(NamedTuple):
    number: int
    word: str
    tokens: list[str]  # its phones, perhaps with weights


def read_lexicon_lines(path: Path | str, phrases: Collection[str]) -> list[LexiconLine]:
    """Bytes that aren't UTF-8 stay in the lines, as surrogates."""
    lines = [
        (n, text) for n, line in read_lines(path, errors="surrogateescape") if (text := _uncommented(line))
    ]
    keys = {word_key(phrase) for phrase in phrases if " " in phrase}
    longest = max((key.count(" ") + 1 for key in keys), default=1)
    sample = [line for _, line in lines[:SAMPLE_LINES]]
    has_separators = 2 * sum(bool(SEPARATOR.search(line)) for line in sample) > len(sample)
    has_header = any(_is_header(re.split(r"[\t,;|]", line)) for _, line in lines[:TITLE_ROWS])
    if has_header or has_separators or Path(path).suffix.lower() == ".csv":
        lines = _table_as_lines(path, read_table(path, errors="surrogateescape"))
    for index, (_, line) in enumerate(lines[:TITLE_ROWS]):
        if all(is_heading(token, "word", "phones", "weight") for token in line.split()) and _is_header(
            line.split()
        ):
            lines = lines[index + 1 :]
            break
    split = []
    for number, line in lines:
        word, rest = _word_and_rest(line, keys, longest)
        tokens = _tokens(rest, place=f"{path}:{number}")
        split.append(LexiconLine(number, tidy(VARIANT.sub("", unescape_htk(word))), tokens))
    return split


def unescape_htk(name: str) -> str:
    """A name as HTK writes it: perhaps in double quotes, with backslash escapes and octal bytes."""
    if len(name) > 2 and name[0] == name[-1] == '"':
        name = name[1:-1]
    if "\\" not in name:
        return name
    escaped = name.encode(errors="surrogateescape")
    raw = HTK_ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else m[1], escaped)
    return raw.decode(errors="backslashreplace")


def _uncommented(line: str) -> str:
    return COMMENT.sub("", line).strip() if "#" in line or ";" in line else line


def _is_header(cells: list[str]) -> bool:
    phones = [k for k, cell in enumerate(cells) if is_heading(cell, "phones") or NUMBERED_HEADING.match(cell)]
    return any(is_heading(cell, "word") and phones not in ([], [k]) for k, cell in enumerate(cells))


def _table_as_lines(path: Path | str, rows: list[TableRow]) -> list[tuple[int, str]]:
    """Each row as its word, a tab and its phones. Without a header, all its cells are kept."""
    for index, (number, header) in enumerate(rows[:TITLE_ROWS]):
        if _is_header(header):
            word, phones = _columns(header, place=f"{path}:{number}")
            below = [(n, cells + [""] * len(header)) for n, cells in rows[index + 1 :] if cells != header]
            # One phone a cell runs on under no heading.
            return [
                (n, cells[word] + "\t" + " ".join([*(cells[k] for k in phones), *cells[len(header) :]]))
                for n, cells in below
                if not cells[0].startswith("# ")
            ]
    joined = ((number, _uncommented("\t".join(filter(None, cells)))) for number, cells in rows)
    return [(number, line) for number, line in joined if line]


def _columns(header: list[str], *, place: str) -> tuple[int, list[int]]:
    """The column of the word, and those of its phones."""
    word = find_column(header, "word", place=place)
    assert word is not None
    others = ["?" if k == word else cell for k, cell in enumerate(header)]
    if numbered := [k for k, cell in enumerate(others) if NUMBERED_HEADING.match(cell)]:
        return word, numbered
    first = find_column(others, "phones", place=place)
    assert first is not None
    for heading in others:
        if re.fullmatch(r"(?i)(alt\w*|variant).*|(pron\w*|phones|phonemes|ipa)\W*_?\d", heading):
            raise IsowordError(
                f"{place}: give each pronunciation a row of its own, and no column {heading!r}"
            )
    end = next((k for k in range(first + 1, len(header)) if header[k]), len(header))
    return word, list(range(first, end))


def _word_and_rest(line: str, phrases: set[str], longest: int) -> tuple[str, str]:
    """A word of several tokens ends at a tab or a quote, or is one of `phrases`."""
    if quoted := QUOTED_WORD.match(line):
        return quoted[1][1:-1], quoted[2]
    if "\t" in line and (tabbed := WORD_AND_TAB.match(line)):
        return tabbed[1], tabbed[2]
    tokens = line.split()
    sizes = range(min(longest, len(tokens) - 1), 1, -1)
    size = next((n for n in sizes if word_key(VARIANT.sub("", " ".join(tokens[:n]))) in phrases), 1)
    return " ".join(tokens[:size]), " ".join(tokens[size:])


def _tokens(rest: str, *, place: str) -> list[str]:
    """The tokens after the word. Where one cell holds all the phones, numbers in other cells are weights."""
    rest = unicodedata.normalize("NFC", OUTPUT_SYMBOL.sub("", rest.strip()))
    cells = [cell.strip() for cell in rest.split("\t") if cell.strip()]
    if len(cells) > 1 and any(" " in cell for cell in cells):
        cells = [cell for cell in cells if not (is_number(cell) and any(map(str.isdigit, cell)))]
        if len(cells) > 1:
            raise IsowordError(
                f"{place}: can't tell which of {cells[0]!r} and {cells[1]!r} are the phones; "
                "add a header that names the columns word and phones"
            )
    if len(cells) == 1 and (enclosed := ENCLOSED.fullmatch(cells[0])):
        return (enclosed[1] or enclosed[2]).split()
    return " ".join(cells).split()
