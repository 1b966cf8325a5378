"""What a check finds: problems, which stop a run, and notes, which don't."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from isoword.errors import IsowordError

EXAMPLES = 5


@dataclass
class Findings:
    bad: list[str] = field(default_factory=list)  # problems that leaving out an utterance gets round
    fatal: list[str] = field(default_factory=list)  # problems that it doesn't
    notes: list[str] = field(default_factory=list)

    def note(self, finding: str, cases: Iterable[str]) -> None:
        """Note `finding` with its number of cases and the first few, if there are any."""
        if cases := list(cases):
            self.notes.append(f"{finding} ({len(cases):,}): {some(cases)}")

    def raise_problems(self) -> None:
        """For callers that skip nothing."""
        if self.fatal or self.bad:
            raise IsowordError(some([*self.fatal, *self.bad]))


def some(items: Iterable[str], *, separator: str = "; ") -> str:
    """The first few of `items`, and how many more there are."""
    items = list(items)
    rest = [f"and {len(items) - EXAMPLES:,} more"] * (len(items) > EXAMPLES)
    return separator.join([*items[:EXAMPLES], *rest])


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
