"""Pronunciations: from a dictionary in Kaldi, CMUdict or HTK form, or from the spelling."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from isoword.corpus.findings import Findings
from isoword.corpus.manifest import Lexicon
from isoword.corpus.text import tidy, word_key
from isoword.errors import IsowordError
from isoword.tables.reading import read_lines, read_table

COMMENT = re.compile(r"^(;;;|#(\s|#|$)).*|\s#\d*(\s.*)?$")  # also Kaldi's disambiguation symbols, #1
HEADER = re.compile(r'"?words?"? *[,;\t] *"?(phones|phonemes|pronunciation|transcription)\W*', re.I)
VARIANT = re.compile(r"(?<=.)\(\d+\)$")
OUTPUT_SYMBOL = re.compile(r"^\[[^\]]*\]\s+")
PROBABILITY = re.compile(r"\d*[.,]\d+([eE]-?\d+)?")
STRESSED_VOWEL = re.compile(r"(A[AEHOWXY]|AXR|E[HRY]|I[HXY]|O[WY]|U[HWX])[012]", re.I)
HTK_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|\W)")
PAUSES = ("sp", "sil")
MAX_PHRASE_PRONUNCIATIONS = 16


def read_lexicon(
    path: Path | str, *, phrases: Collection[str] = (), findings: Findings | None = None
) -> Lexicon:
    """Each word's distinct pronunciations, without ARPAbet stress marks, probabilities or final pauses.

    A word of several tokens ends at a tab or a quote, or is one of `phrases`.
    """
    keys = {word_key(phrase) for phrase in phrases if " " in phrase}
    longest = max((key.count(" ") + 1 for key in keys), default=1)
    lines = read_lines(path)
    if Path(path).suffix.lower() == ".csv" or any(HEADER.fullmatch(line) for _, line in lines[:1]):
        lines = [(number, "\t".join(cells).strip()) for number, cells in read_table(path)]
        lines = lines[any(HEADER.fullmatch(line) for _, line in lines[:1]) :]
    entries = [
        (number, *_split_entry(text, keys, longest))
        for number, line in lines
        if (text := COMMENT.sub("", line).strip())
    ]
    if not entries:
        raise IsowordError(f"{path}: this lexicon is empty")
    form = "each line is a word and then its phones, with spaces between"
    if bare := [f"{path}:{n}: {word!r} has no phones; {form}" for n, word, phones in entries if not phones]:
        raise IsowordError("\n".join(bare))
    # A whole number may be a phone, as in SAMPA, unless every line starts with a number.
    weighted = all(phones[0] == "1" or PROBABILITY.fullmatch(phones[0]) for _, _, phones in entries)
    plain = _without_stress({phone for _, _, phones in entries for phone in phones})
    lexicon: Lexicon = {}
    for _, word, phones in entries:
        del phones[: weighted and len(phones) > 1]
        while len(phones) > 1 and PROBABILITY.fullmatch(phones[0]):
            del phones[0]
        if len(phones) > 1 and phones[-1] in PAUSES:
            del phones[-1]
        ways = lexicon.setdefault(tidy(VARIANT.sub("", word)), [])
        if (way := tuple(plain[phone] for phone in phones)) not in ways:
            ways.append(way)
    return lexicon


def as_lexicon(given: Mapping[str, Sequence[str | Sequence[str]]]) -> Lexicon:
    """A lexicon from Python. A pronunciation is a list of phones, or one string of them with spaces."""
    if not isinstance(given, Mapping):
        raise IsowordError('a lexicon maps each word to its pronunciations, as in {"one": ["W AH N"]}')
    lexicon = {}
    for word, ways in given.items():
        lexicon[word] = [tuple(way.split() if isinstance(way, str) else way) for way in ways]
        if isinstance(ways, str) or not (ways and all(lexicon[word])):
            raise IsowordError(f'{word!r} needs a list of pronunciations, such as ["W AH N"]')
    return lexicon


def pronounce(words: Iterable[str], lexicon: Lexicon) -> Lexicon:
    """The pronunciations of those `words` that `lexicon` covers.

    A word is looked up as it is, then in any spelling, then token by token.
    """
    words = list(words)
    by_key: Lexicon = {}
    if any(word not in lexicon for word in words):
        for word, ways in lexicon.items():
            by_key.setdefault(word_key(word), []).extend(ways)

    def look_up(word: str) -> list[tuple[str, ...]]:
        return lexicon.get(word) or list(dict.fromkeys(by_key.get(word_key(word), ())))

    def join(word: str) -> list[tuple[str, ...]]:
        choices = itertools.product(*map(look_up, word.replace("_", " ").split() or [word]))
        return [sum(parts, ()) for parts in itertools.islice(choices, MAX_PHRASE_PRONUNCIATIONS)]

    return {word: ways for word in words if (ways := look_up(word) or join(word))}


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


def unescape_htk(name: str) -> str:
    """A name as HTK writes it: perhaps in double quotes, with backslash escapes and octal bytes."""
    if len(name) > 2 and name[0] == name[-1] == '"':
        name = name[1:-1]
    if "\\" not in name:
        return name
    raw = HTK_ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else m[1], name.encode())
    return raw.decode(errors="backslashreplace")


def _split_entry(line: str, phrases: set[str], longest: int) -> tuple[str, list[str]]:
    if marked := re.match(r'("[^"]+")\s(.*)', line) or re.match(r"((?:[^\t ]| (?![ \[]))+?) *\t(.*)", line):
        word, rest = marked.groups()
    else:
        tokens = line.split()
        sizes = range(min(longest, len(tokens) - 1), 1, -1)
        size = next((n for n in sizes if word_key(VARIANT.sub("", " ".join(tokens[:n]))) in phrases), 1)
        word, rest = " ".join(tokens[:size]), " ".join(tokens[size:])
    return unescape_htk(word), unicodedata.normalize("NFC", OUTPUT_SYMBOL.sub("", rest.strip())).split()


def _without_stress(phones: set[str]) -> dict[str, str]:
    """Map ARPAbet's AH0 to AH. Digits in any other phone set are kept, since they may be tones."""
    numbered = {phone for phone in phones if phone[-1].isdigit() and phone[0].isalpha()}
    arpabet = all(STRESSED_VOWEL.fullmatch(phone) for phone in numbered)
    return {phone: phone[:-1] if arpabet and phone in numbered else phone for phone in phones}
