"""The second pass: who wins when "i beats j" need not be transitive."""

import numpy as np

from isoword.decoding.contest import Contest, blocks


def tournament(contest: Contest, *, games: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each utterance's winner, and whether it has a cycle: no word that beats or ties all the others."""
    utterances, words = contest.scores.shape
    rows = np.arange(utterances)
    winners = np.concatenate([_unbeaten(contest, rows[block]) for block in blocks(utterances, words)])
    cycle = winners < 0
    if cycle.any():
        from isoword.decoding.games import most_frequent_winners  # Numba is slow to import

        winners[cycle] = most_frequent_winners(contest, rows[cycle], games=games, seed=seed)
    return winners, cycle


def _unbeaten(contest: Contest, rows: np.ndarray) -> np.ndarray:
    """Each row's first word that beats or ties all the others, or -1.

    Trying one word rules out every word that it beats, so a few tries settle a row.
    """
    winners = np.full(len(rows), -1)
    unsettled, tried = np.arange(len(rows)), contest.scores[rows].argmax(axis=1)
    possible = np.ones((len(rows), contest.scores.shape[1]), dtype=bool)
    while unsettled.size:
        margins = contest.margins(rows[unsettled], tried)
        unbeaten = margins.min(axis=1) >= 0
        winners[unsettled[unbeaten]] = tried[unbeaten]
        possible &= margins <= 0
        possible[np.arange(len(tried)), tried] = False
        more = possible.any(axis=1) & ~(unbeaten & (possible.argmax(axis=1) > tried))
        unsettled, possible = unsettled[more], possible[more]
        possible[unbeaten[more]] &= np.arange(possible.shape[1]) < tried[more & unbeaten, None]
        tried = np.where(possible, margins[more], np.inf).argmin(axis=1)
    return winners
