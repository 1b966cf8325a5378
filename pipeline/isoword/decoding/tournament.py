"""The second pass: who wins when "i beats j" need not be transitive."""

import numpy as np

from isoword.decoding.contest import Contest, blocks

NOBODY = -1


def tournament(contest: Contest, *, games: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each utterance's winner, and whether it has a cycle: no word that beats or ties all the others."""
    utterances, words = contest.scores.shape
    rows = np.arange(utterances)
    winners = np.concatenate([_first_unbeaten(contest, rows[block]) for block in blocks(utterances, words)])
    cycle = winners == NOBODY
    if cycle.any():
        from isoword.decoding.games import most_frequent_winners  # Numba is slow to import

        winners[cycle] = most_frequent_winners(contest, rows[cycle], games=games, seed=seed)
    return winners, cycle


def _first_unbeaten(contest: Contest, rows: np.ndarray) -> np.ndarray:
    """Each row's first word that beats or ties all the others, or NOBODY.

    Trying one word rules out every word that it beats, so a few tries settle a row.
    """
    words = np.arange(contest.scores.shape[1])
    winners = np.full(len(rows), NOBODY)
    # These three have an entry for each row that is still open.
    open_rows = np.arange(len(rows))
    tried = contest.scores[rows].argmax(axis=1)
    candidates = np.ones((len(rows), len(words)), dtype=bool)

    while open_rows.size:
        margins = contest.margins(rows[open_rows], tried)
        unbeaten = margins.min(axis=1) >= 0
        winners[open_rows[unbeaten]] = tried[unbeaten]

        candidates &= margins <= 0
        candidates[np.arange(len(tried)), tried] = False
        # A tie goes to the earlier word, so only an earlier one can replace an unbeaten word.
        candidates[unbeaten] &= words < tried[unbeaten, None]

        still_open = candidates.any(axis=1)
        open_rows, candidates, margins = open_rows[still_open], candidates[still_open], margins[still_open]
        tried = np.where(candidates, margins, np.inf).argmin(axis=1)  # the strongest challenger
    return winners
