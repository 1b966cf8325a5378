"""Pronunciations: from a dictionary in Kaldi, CMUdict or HTK form, or from the spelling."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from isoword.corpus.findings import Findings
from isoword.corpus.lexicon_file import LexiconLine, read_lexicon_lines
from isoword.corpus.limits import MAX_WORD_LENGTH
from isoword.corpus.manifest import Lexicon
from isoword.corpus.phones import STRESSED_VOWEL, without_weights
from isoword.corpus.text import check_length, without_punctuation, word_key
from isoword.errors import IsowordError
from isoword.tables.reading import not_utf8

UNDECODED = re.compile("[\udc80-\udcff]")
PAUSES = ("sp", "sil")
MAX_PHRASE_PRONUNCIATIONS = 16


def read_lexicon(
    path: Path | str,
    *,
    phrases: Collection[str] = (),
    phones: Collection[str] = (),
    findings: Findings | None = None,
) -> Lexicon:
    """Each word's distinct pronunciations, without ARPAbet stress marks, weights or final pauses.

    `phrases` are the words that are needed. `phones` are those of the model that it is for, if there is one.
    """
    lines = read_lexicon_lines(path, phrases)
    undecoded = [line for line in lines if UNDECODED.search(" ".join([line.word, *line.tokens]))]
    if undecoded:
        numbers = {line.number for line in undecoded}
        lines = [line for line in lines if line.number not in numbers]
    form = "each line is a word and then its phones, with spaces between"
    if bare := [f"{path}:{n}: {word!r} has no phones; {form}" for n, word, tokens in lines if not tokens]:
        raise IsowordError("\n".join(bare))
    lexicon: Lexicon = {}
    for _, word, tokens in without_weights(path, lines):
        if len(tokens) > 1 and tokens[-1] in PAUSES:
            tokens = tokens[:-1]
        lexicon.setdefault(word, []).append(tuple(tokens))
    for word in [word for word in lexicon if len(word) > 2 and word[0] == word[-1] == "'"]:
        lexicon.setdefault(word[1:-1], lexicon[word])  # HTK's quotes, or apostrophes as in 'n'
    if undecoded:
        _pass_over(path, undecoded, lexicon, phrases, findings or Findings())
    if not lexicon:
        raise IsowordError(f"{path}: this lexicon is empty")
    return _without_stress(lexicon, phones)


def as_lexicon(
    given: Mapping[str, Sequence[str | Sequence[str]]], *, phones: Collection[str] = ()
) -> Lexicon:
    """A lexicon from Python, without stress marks, as from a file.

    A pronunciation is a list of phones, or one string of them with spaces.
    """
    if not isinstance(given, Mapping):
        raise IsowordError('a lexicon maps each word to its pronunciations, as in {"one": ["W AH N"]}')
    lexicon = {}
    for word, ways in given.items():
        try:
            spaced = [way if isinstance(way, str) else " ".join(way) for way in ways]
        except TypeError:
            spaced = []
        if isinstance(ways, str) or not (spaced and all(map(str.strip, spaced))):
            raise IsowordError(f'{word!r} needs a list of pronunciations, such as ["W AH N"]')
        lexicon[str(word)] = [tuple(unicodedata.normalize("NFC", way).split()) for way in spaced]
    return _without_stress(lexicon, phones)


def pronounce(words: Iterable[str], lexicon: Lexicon) -> Lexicon:
    """The pronunciations of those `words` that `lexicon` covers.

    A word is looked up as it is, then in any spelling, then without punctuation, then token by token.
    """
    words = list(words)
    for word in words:
        check_length(word)
    by_key: Lexicon = {}
    if any(word not in lexicon for word in words):
        for word, ways in lexicon.items():
            by_key.setdefault(word_key(word), []).extend(ways)

    def look_up(word: str) -> list[tuple[str, ...]]:
        if word in lexicon:
            return lexicon[word]
        ways = by_key.get(word_key(word)) or by_key.get(word_key(without_punctuation(word)), [])
        return list(dict.fromkeys(ways))

    def join(word: str) -> list[tuple[str, ...]]:
        choices = itertools.product(*map(look_up, word.replace("_", " ").split() or [word]))
        return [sum(parts, ()) for parts in itertools.islice(choices, MAX_PHRASE_PRONUNCIATIONS)]

    found = {word: ways for word in words if (ways := look_up(word) or join(word))}
    for word, ways in found.items():
        if (longest := max(map(len, ways))) > MAX_WORD_LENGTH:
            raise IsowordError(
                f"the word {word[:20]!r} has {longest:,} phones; the limit is {MAX_WORD_LENGTH}"
            )
    return found


def spell(word: str) -> tuple[str, ...]:
    """The letters of `word` in lower case, as phones. A Hangul syllable gives its jamo."""
    key = word_key(word)
    letters = [
        letter
        for character in key
        if unicodedata.category(character)[0] in "LMN"
        for letter in (unicodedata.normalize("NFD", character) if "가" <= character <= "힣" else character)
    ]
    return tuple(letters or key.replace(" ", ""))


def _pass_over(
    path: Path | str,
    undecoded: list[LexiconLine],
    lexicon: Lexicon,
    needed: Collection[str],
    findings: Findings,
) -> None:
    """Lines that aren't UTF-8, such as one in CMUdict 0.7b, do no harm unless they may hold a needed word."""
    keys = {word_key(word) for word in needed}
    lacks_a_word = any(not word.isascii() for word in set(needed) - pronounce(needed, lexicon).keys())
    for line in undecoded:
        if lacks_a_word or word_key(line.word) in keys or not lexicon:
            raise not_utf8(f"{path}:{line.number}")
    places = (f"{path}:{line.number}" for line in undecoded)
    findings.note("Lines of the lexicon that aren't UTF-8, and that no word needs", places)


def _without_stress(lexicon: Lexicon, model_phones: Collection[str]) -> Lexicon:
    """Turn ARPAbet's AH0 into AH, and keep each pronunciation once.

    Digits stay in any other phone set, since they may be tones, and for a model whose own phones have them.
    """

    def is_numbered(phone: str) -> bool:
        return phone[-1:].isdigit() and phone[0].isalpha()

    numbered = set(filter(is_numbered, {phone for ways in lexicon.values() for way in ways for phone in way}))
    plain = {}
    if all(map(STRESSED_VOWEL.fullmatch, numbered)) and not any(map(is_numbered, model_phones)):
        plain = {phone: phone[:-1] for phone in numbered}
    return {
        word: list(dict.fromkeys(tuple([plain.get(phone, phone) for phone in way]) for way in ways))
        for word, ways in lexicon.items()
    }
