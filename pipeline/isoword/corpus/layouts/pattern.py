"""File names that follow a pattern, such as {word}_{speaker}_{take}.wav."""

import os
import re

from isoword.corpus.sources import is_audio
from isoword.corpus.text import misspelt
from isoword.errors import IsowordError

MEANINGFUL = ("word", "speaker", "split")


class Pattern:
    """Matches the end of a path, whatever its suffix. Any other {name}, and *, match anything."""

    def __init__(self, text: str) -> None:
        self.text = text
        stem = os.path.splitext(text)[0] if is_audio(text) or text.endswith(".*") else text
        pieces = re.split(r"(\{\w+\}|\*)", stem.replace("\\", "/").removeprefix("./"))
        if any(brace in literal for literal in pieces[::2] for brace in "{}"):
            raise IsowordError(f"the pattern {text} has a brace that isn't part of a field such as {{word}}")
        self.fields = {piece[1:-1].lower() for piece in pieces[1::2]}
        for field in sorted(self.fields.difference(MEANINGFUL)):
            if meant := misspelt(field, set(MEANINGFUL) - self.fields):
                raise IsowordError(f"the pattern {text} has {{{field}}}; did you mean {{{meant}}}?")
        # A numbered take comes first, which settles {speaker}_{take} for mary_ann_1.
        self._readings = [
            (_compile(pieces, "[^/]+", take), _compile(pieces, "[^/]+?", take)) for take in ("[0-9]+", None)
        ]

    def read(self, name: str) -> dict[str, str]:
        """The word, speaker and split in a path without its suffix; "" for those that the pattern lacks."""
        for greedy, lazy in self._readings:
            if longest := greedy.search(name):
                shortest = lazy.search(name) or longest
                one, other = (
                    {key: m.groupdict().get(key, "") for key in MEANINGFUL} for m in (longest, shortest)
                )
                if differing := [key for key in MEANINGFUL if one[key] != other[key]]:
                    key = differing[0]
                    raise IsowordError(
                        f"fits the pattern {self.text} in two ways: the {key} may be {one[key]!r} or "
                        f"{other[key]!r}; rename it, or list the corpus in a table"
                    )
                return one
        raise IsowordError(f"doesn't fit the pattern {self.text}")


def _compile(pieces: list[str], anything: str, take: str | None) -> re.Pattern[str]:
    expression, seen = "", set()
    for index, piece in enumerate(pieces):
        field = piece[1:-1].lower()
        if index % 2 == 0:
            expression += re.escape(piece)
        elif field in MEANINGFUL:
            expression += f"(?P={field})" if field in seen else f"(?P<{field}>{anything})"
            seen.add(field)
        else:
            expression += take if take and field == "take" else anything.replace("+", "*")
    return re.compile(f"(?:^|/){expression}$", re.I)
