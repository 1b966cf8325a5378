"""Kaldi's %WER and %SER lines."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Edits(NamedTuple):
    """Ordered so that the least is the alignment that sclite prefers among those of fewest errors."""

    errors: int = 0
    substitutions: int = 0
    insertions: int = 0
    deletions: int = 0

    def plus(self, *, sub: int = 0, ins: int = 0, dels: int = 0) -> "Edits":
        return Edits(
            self.errors + sub + ins + dels,
            self.substitutions + sub,
            self.insertions + ins,
            self.deletions + dels,
        )


def align(said: Sequence[str], heard: Sequence[str]) -> Edits:
    """The Levenshtein alignment of two lists of tokens."""
    row = [Edits().plus(ins=j) for j in range(len(heard) + 1)]
    for token in said:
        above, row = row, [row[0].plus(dels=1)]
        for j, other in enumerate(heard):
            row.append(min(above[j].plus(sub=token != other), above[j + 1].plus(dels=1), row[j].plus(ins=1)))
    return row[-1]


def wer_lines(answers: Iterable[tuple[str, str]]) -> str:
    """Score pairs of the word said and the word heard, which is "" for no answer.

    As in Kaldi, %WER counts tokens, so "turn left" is two. %SER counts utterances, as the tables do.
    """
    pairs = Counter(answers)
    total, tokens, wrong = Edits(), 0, 0
    for (said, heard), n in pairs.items():
        edits = align(said.split(), heard.split())
        total = total.plus(sub=n * edits.substitutions, ins=n * edits.insertions, dels=n * edits.deletions)
        tokens += n * len(said.split())
        wrong += n * (said != heard)
    return (
        f"%WER {100 * total.errors / tokens:.2f} [ {total.errors} / {tokens}, "
        f"{total.insertions} ins, {total.deletions} del, {total.substitutions} sub ]\n"
        f"%SER {100 * wrong / pairs.total():.2f} [ {wrong} / {pairs.total()} ]"
    )
