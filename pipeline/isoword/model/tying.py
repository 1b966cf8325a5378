"""From pronunciations to chains: which state of the pool serves each part of a phone in its context."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from isoword.features.speech import bounds_of, ranges
from isoword.model.chains import Chains

Pronunciations = Sequence[Sequence[tuple[str, ...]]]
"""For each word, the phones of each way to say it. A whole-word model is a word of one long phone."""

SILENCE = 0  # the root and state of silence
GENERIC = 1  # those of any phone that training never saw
NEIGHBOURS = (-1, 1, -2, 2)  # the phones that a question may ask about


@dataclass(frozen=True)
class Tying:
    """A decision tree for each part of each phone. Its leaves name states of the pool, and may share one.

    Phones are numbered by their place in `phones`. The next number is any other phone, and the one after
    that is the edge of the word, so a question can ask for a phone's position in its word.
    """

    phones: list[str]
    parts: np.ndarray  # (phones + 1,) positions in a chain for each
    silence: bool
    questions: np.ndarray  # (questions, phones + 2) sets of phones
    nodes: np.ndarray  # (nodes, 4) neighbour, question, no, yes; or -1, state, 0, 0. Roots come first.

    @classmethod
    def untied(cls, phones: list[str], parts: np.ndarray, *, silence: bool) -> "Tying":
        """One state for each part of each phone, whatever its context."""
        nodes = np.zeros((2 + parts.sum(), 4), np.int64)
        nodes[:, 0], nodes[:, 1] = -1, np.arange(len(nodes))
        parts = np.append(parts, int(np.median(parts)))
        return cls(phones, parts, silence, np.zeros((0, len(phones) + 2), bool), nodes)

    def roots(self) -> "Tying":
        """The same phones and parts, untied."""
        return Tying.untied(self.phones, self.parts[:-1], silence=self.silence)

    @property
    def states(self) -> int:
        return int(self.nodes[self.nodes[:, 0] < 0, 1].max()) + 1

    def contexts(self, words: Pronunciations) -> tuple[Chains, np.ndarray]:
        """Chains of roots, and the (positions, NEIGHBOURS) phones around each position."""
        number = {phone: i for i, phone in enumerate(self.phones)}
        other, edge = len(number), len(number) + 1
        ways = [way for word in words for way in word]
        phone = np.array([p for way in ways for p in (edge, *(number.get(p, other) for p in way), edge)], int)
        way_of = np.repeat(np.arange(len(ways)), [len(way) + 2 for way in ways])

        parts = np.append(self.parts, int(self.silence))[phone]
        root = ranges(np.append(2 + bounds_of(self.parts[:-1]), SILENCE)[phone], parts)
        owner = np.repeat(np.arange(len(phone)), parts)
        root[phone[owner] == other] = GENERIC
        # Two edges lie between words, so that a phone's neighbours never come from another word.
        around = phone[np.clip(owner[:, None] + NEIGHBOURS, 0, len(phone) - 1)]
        bounds = bounds_of(np.bincount(way_of[owner], minlength=len(ways)))
        word = np.repeat(np.arange(len(words)), [len(ways) for ways in words])
        return Chains(root, bounds, word, len(words), self.silence), around

    def chains(self, words: Pronunciations) -> Chains:
        roots, around = self.contexts(words)
        node = roots.state.copy()
        while len(asking := np.flatnonzero(self.nodes[node, 0] >= 0)):
            neighbour, question, no, yes = self.nodes[node[asking]].T
            node[asking] = np.where(self.questions[question, around[asking, neighbour]], yes, no)
        return replace(roots, state=self.nodes[node, 1])
