"""What the other utterances of a speaker show, whatever their labels: which are alike, and their sum."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from isoword.decoding.contest import blocks
from isoword.features.speech import group

CANDIDATES = 1024  # of one speaker's utterances are searched, which keeps the time linear
REACH = 0.5  # x the root of their count: the ranks over which a neighbour's weight falls by e
SHRINK = 2.0  # imagined neighbours that don't vote


@dataclass(frozen=True)
class Peers:
    """Each utterance's nearest neighbours: the same speaker's utterances with the most similar scores."""

    neighbours: np.ndarray  # (utterances, nearest) rows
    weights: np.ndarray  # (utterances, nearest) summing to less than 1; 0 where there is no neighbour
    vocabulary: int

    @classmethod
    def find(cls, patterns: np.ndarray, speakers: np.ndarray) -> "Peers":
        """Rank by the cosine of (utterances, words) `patterns`."""
        most = len(_rank_weights(min(int(np.bincount(speakers).max()), CANDIDATES)))
        neighbours = np.zeros((len(patterns), most), dtype=np.intp)
        weights = np.zeros(neighbours.shape, dtype=np.float32)
        lengths = np.sqrt(np.einsum("uw,uw->u", patterns, patterns))[:, None] + 1e-9
        for rows in _groups(speakers):
            stride = math.ceil(len(rows) / CANDIDATES)
            candidates = rows[::stride]
            directions = patterns[candidates] / lengths[candidates]
            by_rank = _rank_weights(len(candidates))
            weights[rows, : len(by_rank)] = by_rank
            for block in blocks(len(rows), len(candidates)):
                distances = -(patterns[rows[block]] @ directions.T)
                distances[rows[block, None] == candidates] = np.inf
                near = np.argpartition(distances, len(by_rank) - 1, axis=1)[:, : len(by_rank)]
                order = np.take_along_axis(distances, near, axis=1).argsort(axis=1)
                neighbours[rows[block], : len(by_rank)] = candidates[np.take_along_axis(near, order, axis=1)]
        return cls(neighbours, weights, patterns.shape[1])

    def votes(self, words: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
        """(utterances, shortlist) the neighbours' mean belief in each of the utterance's `words`."""
        spread_out = np.zeros((len(words), self.vocabulary), dtype=np.float32)
        np.put_along_axis(spread_out, words, beliefs, axis=1)
        votes = np.zeros_like(beliefs)
        for rows, weights in zip(self.neighbours.T, self.weights.T, strict=True):
            votes += weights[:, None] * spread_out.take(rows[:, None] * self.vocabulary + words)
        return votes


def others_sum(patterns: np.ndarray, words: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The size of the rest of each utterance's group, and (utterances, shortlist) its total for each word."""
    sums = np.zeros(words.shape, dtype=np.float32)
    for rows in _groups(groups):
        sums[rows] = patterns[rows].sum(axis=0)[words[rows]] - patterns[rows[:, None], words[rows]]
    return np.bincount(groups).astype(np.float32)[groups, None] - 1, sums


def _rank_weights(candidates: int) -> np.ndarray:
    reach = max(REACH * (candidates - 1) ** 0.5, 1)
    weights = np.exp(-np.arange(min(candidates - 1, 3 * reach)) / reach)
    return weights / (weights.sum() + SHRINK)


def _groups(groups: np.ndarray) -> Iterator[np.ndarray]:
    """The rows of each group that has more than one."""
    return (rows for rows in group(groups) if len(rows) > 1)
