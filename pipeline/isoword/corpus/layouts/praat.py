"""Reading Praat's TextGrids, in the long and the short form.

As Praat's manual says, both are one sequence of numbers and quoted texts, and all else is comment. praatio
isn't used for this, since it gives no line numbers, and passes over a cut-off file, minus signs and the last
interval of a short file without a final line end.
"""

import re
from pathlib import Path

from isoword.corpus.layouts.tiers import Annotation, Label, Tier, chosen_labels, is_word
from isoword.errors import IsowordError
from isoword.tables.reading import read_text

TOKEN = re.compile(
    r'"(?P<text>(?:[^"]|"")*)"(?!")'
    r"|(?<![^\s=])(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)(?!\S)"
    r"|!.*|\[[^\]\n]*\]"  # a comment, or the number of an item
)


def read_textgrid(path: Path | str, tier: str | None) -> Annotation:
    if read_text(path, errors="replace").startswith(("ooBinaryFile", '"Praat chronological')):
        raise IsowordError(f'{path}:1: in Praat, save this TextGrid with "Save as text file"')
    tokens = _Tokens(path)
    if not (tokens.text().startswith("ooTextFile") and tokens.text() == "TextGrid"):
        raise IsowordError(f"{tokens.place}: this isn't a TextGrid")
    tokens.number()  # where it starts
    duration_s = tokens.number()
    tiers = [_read_tier(tokens) for _ in range(tokens.count())]
    if not tokens.is_finished:
        raise IsowordError(f"{tokens.place}: more follows than the sizes in this TextGrid declare")
    return Annotation(chosen_labels(path, tiers, tier), duration_s=duration_s)


class _Tokens:
    """The numbers and texts of a file, in turn. `place` is that of the last one taken."""

    def __init__(self, path: Path | str) -> None:
        self._path, self._content = path, read_text(path)
        self._tokens = [token for token in TOKEN.finditer(self._content) if token.lastgroup][::-1]
        self._line, self._position = 1, 0

    @property
    def place(self) -> str:
        return f"{self._path}:{self._line}"

    @property
    def is_finished(self) -> bool:
        return not self._tokens

    def text(self) -> str:
        return self._take("text", "text in quotes").replace('""', '"')

    def number(self) -> float:
        return float(self._take("number", "a number such as 1.25"))

    def count(self) -> int:
        digits = self._take("number", "a count")
        if not digits.isdecimal():
            raise IsowordError(f"{self.place}: expected a count, not {digits}")
        return int(digits[:18])

    def _take(self, kind: str, described: str) -> str:
        if self.is_finished:
            raise IsowordError(f"{self.place}: this TextGrid is cut off, or isn't one; expected {described}")
        token = self._tokens.pop()
        self._line += self._content.count("\n", self._position, token.start())
        self._position = token.start()
        if token[kind] is None:
            raise IsowordError(
                f"{self.place}: expected {described} here or just above, not {token[0][:40]!r}"
            )
        return token[kind]


def _read_tier(tokens: _Tokens) -> Tier:
    """A tier of points has no labels, since a word needs a start and an end."""
    kind = tokens.text()
    if kind not in ("IntervalTier", "TextTier"):
        raise IsowordError(f"{tokens.place}: expected the start of a tier, not {kind[:40]!r}")
    name = tokens.text()
    tokens.number()  # where it starts
    tokens.number()  # and ends
    labels = []
    for _ in range(tokens.count()):
        start_s = tokens.number()
        end_s = tokens.number() if kind == "IntervalTier" else None
        text = tokens.text()
        if end_s is not None and is_word(text):
            labels.append(Label(tokens.place, text, start_s, end_s))
    return Tier(name, labels)
