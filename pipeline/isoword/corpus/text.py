"""Words as people spell them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from isoword.corpus.limits import MAX_WORD_LENGTH
from isoword.errors import IsowordError

# Not apostrophes, colons or a leading ! or ?, which stand for sounds in many orthographies.
OPENING_MARKS = '¿¡"“„«»「『'
CLOSING_MARKS = '.,;!?…。，、！？।؟،"”“«»」』'
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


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


def without_punctuation(word: str) -> str:
    """`word` without the marks that a sentence puts round its tokens. Punctuation alone stays."""
    tokens = (token.lstrip(OPENING_MARKS).rstrip(CLOSING_MARKS) for token in word.split())
    return " ".join(filter(None, tokens)) or word


def check_length(word: str, *, place: str = "") -> None:
    if len(word) > MAX_WORD_LENGTH:
        raise IsowordError(
            f"{place and f'{place}: '}the word {word[:20]!r}... has {len(word):,} characters; "
            f"the limit is {MAX_WORD_LENGTH}"
        )


def misspelt(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that `name` misses by about a letter, if any."""
    return next(iter(difflib.get_close_matches(name.lower(), list(names), n=1, cutoff=0.85)), None)
