"""The second pass: who wins when "i beats j" need not be transitive."""

from collections.abc import Callable

import numpy as np

Margins = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""(rows (n,), words (n,)) -> (n, all words): S_ij = L_ij + α_ij of each word i on its row."""


def tournament(
    margins: Margins, rows: np.ndarray, favourites: np.ndarray, *, games: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's winner, and whether it had a cycle. `favourites` are words with a finite score."""
    winners = _unbeaten(margins, rows, favourites)
    cycle = winners < 0
    for k in np.flatnonzero(cycle):
        players, table = favourites[k : k + 1], margins(rows[k : k + 1], favourites[k : k + 1])
        while (new := np.setdiff1d(np.flatnonzero((table <= 0).any(axis=0)), players)).size:
            players = np.concatenate([players, new])
            table = np.concatenate([table, margins(np.full(len(new), rows[k]), new)])
        table, players = table[np.argsort(players)], np.sort(players)
        beats = np.triu(table[:, players] >= 0, 1)
        beats |= np.triu(~beats, 1).T
        orders = np.random.default_rng(seed).random((games, len(players))).argsort(axis=1).T
        champions = orders[0]
        for challengers in orders[1:]:
            champions = np.where(beats[champions, challengers], champions, challengers)
        winners[k] = players[np.bincount(champions).argmax()]
    return winners, cycle


def _unbeaten(margins: Margins, rows: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Each row's first word that beats or ties all the others, or -1."""
    winners = np.full(len(rows), -1)
    open_, alive = np.arange(len(rows)), np.True_
    while open_.size:
        margin = margins(rows[open_], words)
        unbeaten = margin.min(axis=1) >= 0
        winners[open_[unbeaten]] = words[unbeaten]
        alive = alive & (margin <= 0)
        alive[np.arange(len(words)), words] = False
        alive[unbeaten] &= np.arange(margin.shape[1]) < words[unbeaten, None]
        more = alive.any(axis=1)
        open_, alive = open_[more], alive[more]
        words = np.where(alive, margin[more], np.inf).argmin(axis=1)
    return winners
