"""Telling a lexicon's phones from its probabilities and counts."""

import re
from itertools import dropwhile
from pathlib import Path

from isoword.corpus.lexicon_file import LexiconLine
from isoword.errors import IsowordError

NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?%?")
TONE = re.compile(r"\d|[1-5]{2,3}")  # a digit, which may also be a phone as in SAMPA, or a contour
VOWEL = r"A[AEHOWXY]|AXR|E[HRY]|I[HXY]|O[WY]|U[HWX]"
STRESSED_VOWEL = re.compile(rf"({VOWEL})[012]", re.I)
ARPABET_VOWEL = re.compile(rf"({VOWEL})[012]?")
ARPABET_SHARE = 0.25  # of a lexicon's phones are such vowels, at the least, if it is in ARPAbet


def without_weights(path: Path | str, lines: list[LexiconLine]) -> list[LexiconLine]:
    """The lines with only their phones. A number stays only if it serves as a phone or a tone."""
    numbers = set(filter(NUMBER.fullmatch, {token for line in lines for token in line.tokens}))
    if not numbers:
        return lines
    weights = numbers if _is_arpabet(lines, numbers) else {n for n in numbers if not TONE.fullmatch(n)}
    firsts = {line.tokens[0] for line in lines if len(line.tokens) > 1}
    lasts = {line.tokens[-1] for line in lines}
    inside = {token for line in lines for token in _after(numbers, line.tokens)} & numbers - weights

    # Before the phones, 0, 1 and longer numbers are weights, unless the phone set has numbers.
    leading = weights | {n for n in numbers if not inside and (len(n) > 1 or n in "01")}
    most_start_with_one = 2 * sum(line.tokens[0] == "1" for line in lines) > len(lines)
    if firsts & weights or most_start_with_one:
        leading.add("1")
    all_start_with_numbers = all(len(line.tokens) > 1 and line.tokens[0] in numbers for line in lines)
    all_weighted = all_start_with_numbers and (not inside or firsts <= weights | {"1"})
    has_counts = any(number.isdecimal() for number in (firsts | lasts) & weights)

    kept = []
    for line in lines:
        tokens = line.tokens[1:] if all_weighted else line.tokens
        if not (all_weighted and tokens[0] in inside):
            tokens = _after(leading, tokens)
        phones = [token for token in tokens if token not in weights]
        if not phones:
            raise IsowordError(f"{path}:{line.number}: {line.word!r} has numbers, but no phones")
        if has_counts and (doubtful := numbers.intersection([phones[0], phones[-1]])):
            raise IsowordError(
                f"{path}:{line.number}: {min(doubtful)} may be a phone, or a count as on other lines; "
                "remove the counts"
            )
        kept.append(line._replace(tokens=phones))
    return kept


def _is_arpabet(lines: list[LexiconLine], numbers: set[str]) -> bool:
    phones = [token for line in lines for token in line.tokens if token not in numbers]
    vowels = set(filter(ARPABET_VOWEL.fullmatch, set(phones)))
    return sum(phone in vowels for phone in phones) > ARPABET_SHARE * len(phones)


def _after(numbers: set[str], tokens: list[str]) -> list[str]:
    """`tokens` from the first that isn't one of `numbers`, or else the last alone."""
    return list(dropwhile(numbers.__contains__, tokens)) or tokens[-1:]
