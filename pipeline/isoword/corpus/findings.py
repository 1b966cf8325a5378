"""What a check finds: problems, which stop a run, and notes, which don't."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from isoword.errors import IsowordError

EXAMPLES = 5
MANY = 10  # problems with one cause get one message from this many on
PLACE = re.compile(r"(?:/.*?: )*")  # the files and lines that a problem starts with
QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)""")
PARTICULAR = re.compile(r"\S*[\d/_]\S*|\S+\.\w+")  # a number, a path or an id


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


def by_cause(problems: Iterable[str]) -> list[str]:
    """The problems, in order, with one message for many that differ only in their places and values."""
    causes = defaultdict(list)
    for problem in problems:
        causes[PARTICULAR.sub("", QUOTED.sub("", PLACE.sub("", problem, count=1)))].append(problem)
    messages = []
    for first, *others in causes.values():
        if 1 + len(others) < MANY:
            messages += [first, *others]
            continue
        values = dict.fromkeys(value for problem in others for value in QUOTED.findall(problem))
        places = (os.path.basename(problem.partition(": ")[0]) for problem in others)
        examples = [value for value in values if value not in first] or places
        messages.append(f"{first} (and {len(others):,} more like it: {some(examples, separator=', ')})")
    return messages


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
