"""Words as left-to-right chains of indexes into the pool."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isoword.simd import NEVER


class Positions(NamedTuple):
    """All chains end to end, as the kernels read them. Logarithms are to base 2."""

    words: np.ndarray  # (words + 1,) each word's first position
    state: np.ndarray  # (positions,)
    depth: np.ndarray  # (positions,) from the start of its chain
    start: np.ndarray  # (positions,) log probability of starting there
    final: np.ndarray  # (positions,) whether an utterance may end there


class Trie(NamedTuple):
    """The chains with their common prefixes merged. Node 0 is never reached; parents come first."""

    state: np.ndarray  # (nodes,)
    parent: np.ndarray  # (nodes,)
    start: np.ndarray  # (nodes,) log probability of starting there
    reachable: np.ndarray  # (depths,) how many nodes lie at that depth or less
    end_node: np.ndarray  # (ends,) the nodes where an utterance may end
    end_word: np.ndarray  # (ends,)
    end_weight: np.ndarray  # (ends,) log probability of that pronunciation


@dataclass(frozen=True, eq=False)
class Chains:
    """One chain for each pronunciation. A path stays, steps to the next position, or skips one.

    With silence, the first and last position of each chain are optional: a path starts in either of the
    first two with probability 1/2, and must end in one of the last two. A word's pronunciations are
    equally likely. A word with no chain has likelihood 0.
    """

    state: np.ndarray  # (positions,)
    bounds: np.ndarray  # (chains + 1,)
    word: np.ndarray  # (chains,) ascending
    words: int
    silence: bool

    @cached_property
    def chain(self) -> np.ndarray:
        """(positions,) the chain of each."""
        return np.repeat(np.arange(len(self.word)), np.diff(self.bounds))

    @cached_property
    def _share(self) -> np.ndarray:
        """(positions,) log probability of the pronunciation."""
        return -np.log2(np.bincount(self.word)[self.word][self.chain], dtype=np.float32)

    @cached_property
    def positions(self) -> Positions:
        index = np.arange(len(self.state))
        depth, left = index - self.bounds[self.chain], self.bounds[self.chain + 1] - 1 - index
        start = np.where(depth <= self.silence, self._share - self.silence, NEVER)
        words = self.bounds[np.searchsorted(self.word, np.arange(self.words + 1))]
        return Positions(words, self.state, depth, start, left <= self.silence)

    @cached_property
    def trie(self) -> Trie:
        depth, final = self.positions.depth, self.positions.final
        node = np.zeros(len(depth), np.int64)
        keys, base = [np.zeros(1, np.int64)], self.state.max(initial=0) + 1
        for level in range(depth.max(initial=0) + 1):
            here = np.flatnonzero(depth == level)
            parent = node[here - 1] if level else 0
            distinct, index = np.unique(parent * base + self.state[here], return_inverse=True)
            node[here] = index + sum(map(len, keys))
            keys.append(distinct)
        parents, states = np.divmod(np.concatenate(keys), base)
        start = np.full(len(states), NEVER)
        start[node[depth <= self.silence]] = -int(self.silence)
        reachable = np.cumsum([len(level) for level in keys])[1:]
        ends = node[final], self.word[self.chain[final]], self._share[final]
        return Trie(states, parents, start, reachable, *ends)
