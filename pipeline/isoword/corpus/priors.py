"""Word priors, from a table of words and their weights."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from isoword.corpus.text import word_key
from isoword.errors import IsowordError
from isoword.tables.headings import find_column
from isoword.tables.numbers import has_decimal_commas, is_number, parse_number
from isoword.tables.reading import TITLE_ROWS, read_table


def read_priors(path: Path | str, words: Iterable[str]) -> np.ndarray:
    """(words,) probabilities. Each line holds a word and its weight, such as a count.

    Every one of `words` needs a line. Other words, and a title or header above the table, are passed over.
    """
    vocabulary = [str(word) for word in words]
    exact, keys = set(vocabulary), {word_key(word) for word in vocabulary}
    rows = _words_and_weights(path)
    decimal_commas = has_decimal_commas(cell for _, (_, cell) in rows)
    weights: dict[str, float] = {}
    for line, (word, cell) in rows:
        header = not weights and cell.isalpha() and not is_number(cell)
        if header or word_key(word) not in keys:
            continue
        try:
            weight = parse_number(cell, decimal_commas=decimal_commas)
        except ValueError as error:
            raise IsowordError(f"{path}:{line}: expected a word, then its weight, but {error}") from None
        if not 0 <= weight < math.inf:
            raise IsowordError(f"{path}:{line}: the weight of {word!r} must be 0 or more, and no logarithm")
        # Classes that differ only in case each keep their own line.
        name = word if word in exact and len(keys) < len(exact) else word_key(word)
        if name in weights:
            raise IsowordError(f"{path}:{line}: {word!r} has a weight already")
        weights[name] = weight
    priors = np.array([weights.get(word, weights.get(word_key(word), math.nan)) for word in vocabulary])
    if missing := [word for word, prior in zip(vocabulary, priors, strict=True) if math.isnan(prior)]:
        raise IsowordError(
            f"{path}: each word needs a line with the word, then its weight. "
            f"{len(missing)} of {len(vocabulary)} have none, such as {', '.join(map(repr, missing[:5]))}"
        )
    if not priors.any():
        raise IsowordError(f"{path}: all the words have the weight 0")
    return priors / priors.sum()


def _words_and_weights(path: Path | str) -> list[tuple[int, tuple[str, str]]]:
    """Each line's number, word and weight: from the columns so headed, or else from its first two cells."""
    rows = read_table(path)
    for index, (line, header) in enumerate(rows[:TITLE_ROWS]):
        word, weight = (find_column(header, kind, place=f"{path}:{line}") for kind in ("word", "weight"))
        if word is not None and weight is not None:
            padded = (
                (line, cells + [""] * len(header)) for line, cells in rows[index + 1 :] if cells != header
            )
            rows = [(line, [cells[word], cells[weight]]) for line, cells in padded if cells[word]]
            break
    return [(line, _word_and_weight(cells, place=f"{path}:{line}")) for line, cells in rows]


def _word_and_weight(cells: list[str], *, place: str) -> tuple[str, str]:
    filled = [cell for cell in cells if cell]
    if len(filled) > 2 and is_number(filled[1]) and any(map(is_number, filled[2:])):
        raise IsowordError(
            f"{place}: this line has several numbers; give only the weight, with a decimal point, "
            "or a header with the columns word and weight"
        )
    word, weight, *_ = [*(filled[0].rsplit(maxsplit=1) if len(filled) == 1 else filled), ""]
    return word, weight.removesuffix("%").strip()
