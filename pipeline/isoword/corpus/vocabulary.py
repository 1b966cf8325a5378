"""A list of words, one a line."""

from pathlib import Path

from isoword.corpus.text import tidy, word_key
from isoword.errors import IsowordError
from isoword.tables.reading import read_lines


def read_vocabulary(path: Path) -> list[str]:
    """The distinct words, in order. A spreadsheet's quotes and empty cells around a word are dropped."""
    words: dict[str, str] = {}
    for _, line in read_lines(path):
        if word := tidy(line.strip(",;\t ").strip('"')):
            words.setdefault(word_key(word), word)
    if not words:
        raise IsowordError(f"{path}: this list of words is empty")
    return list(words.values())
