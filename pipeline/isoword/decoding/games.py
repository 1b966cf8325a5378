"""Knock-out games in random orders, with the winner staying on. Ties go to the earlier word.

The result is exactly that of playing every match of every game. Three short cuts skip most of them:
a game starts when the first member of the top cycle comes on, since that member beats any outsider and
no outsider wins again; a strong champion meets only the few words that beat it; and play stops once a
word has won over half of the games.
"""

from functools import lru_cache

import numpy as np

from isoword.decoding.contest import SLOT, Contest
from isoword.errors import IsowordError
from isoword.simd import inline, kernel

MAX_MATCHES = 200_000_000  # games x words; the orders take 4 bytes for each
UNKNOWN, MANY = -1, -2  # in place of a count of rivals


def most_frequent_winners(contest: Contest, rows: np.ndarray, *, games: int, seed: int) -> np.ndarray:
    """(rows,) the word that wins most games. Every utterance plays the same orders."""
    orders, turns = draw_orders(contest.scores.shape[1], games, seed)
    return _play(contest.scores, contest.alpha, contest.slots, rows, orders, turns)


@lru_cache(maxsize=4)
def draw_orders(words: int, games: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The word of each turn, and the turn of each word. Both are (games, words)."""
    if games * words > MAX_MATCHES:
        raise IsowordError(f"{words} words allow at most {MAX_MATCHES // words} games, not {games}")
    in_order = np.tile(np.arange(words, dtype=SLOT), (games, 1))
    orders = np.random.default_rng(seed).permuted(in_order, axis=1)
    turns = np.empty_like(orders)
    np.put_along_axis(turns, orders, in_order, axis=1)
    return orders, turns


@inline
def _beats(score: np.ndarray, alpha: np.ndarray, slot: np.ndarray, j: int, i: int) -> bool:
    margin = score[i] - score[j] + alpha[slot[i], slot[j]]
    return margin <= 0 and (margin < 0 or j < i)


@inline
def _list_rivals(score: np.ndarray, alpha: np.ndarray, slot: np.ndarray, i: int, rivals: np.ndarray) -> int:
    """Write the words that beat `i` into `rivals` and count them. MANY if they don't fit."""
    count = 0
    for j in range(len(score)):
        if _beats(score, alpha, slot, j, i):
            if count == len(rivals):
                return MANY
            rivals[count] = j
            count += 1
    return count


@kernel
def _play(
    scores: np.ndarray,
    alphas: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
    orders: np.ndarray,
    turns: np.ndarray,
) -> np.ndarray:
    games, words = orders.shape
    few = int(words**0.5) + 8  # where listing a champion's rivals costs as much as waiting for one
    rivals, counts = np.empty((words, few), SLOT), np.empty(words, np.int32)
    top, in_top = np.empty(words, SLOT), np.empty(words, np.bool_)
    wins, winners = np.empty(words, np.int32), np.empty(len(rows), np.intp)
    for k, row in enumerate(rows):
        score, alpha, slot = scores[row], alphas[row % len(alphas)], slots[row % len(slots)]
        counts[:], in_top[:], wins[:] = UNKNOWN, False, 0

        # Any word, its rivals, their rivals and so on make a set that holds the top cycle.
        top[0], listed, size = score.argmax(), 0, 1
        in_top[top[0]] = True
        while listed < size <= few:
            word = top[listed]
            counts[word] = _list_rivals(score, alpha, slot, word, rivals[word])
            if counts[word] == MANY:
                break
            for rival in rivals[word, : counts[word]]:
                if not in_top[rival]:
                    top[size], in_top[rival] = rival, True
                    size += 1
            listed += 1

        for game in range(games):
            turn = 0
            if listed == size:
                turn = words
                for member in range(size):
                    turn = min(turn, int(turns[game, top[member]]))
            while turn < words:
                champion, since = orders[game, turn], turn
                if counts[champion] == UNKNOWN and turn >= few:  # an earlier champion is seldom strong
                    counts[champion] = _list_rivals(score, alpha, slot, champion, rivals[champion])
                if counts[champion] >= 0:
                    turn = words
                    for r in range(counts[champion]):
                        then = int(turns[game, rivals[champion, r]])
                        turn = min(turn, then if then > since else words)
                else:
                    turn += 1
                    while turn < words and not _beats(score, alpha, slot, orders[game, turn], champion):
                        turn += 1
            wins[champion] += 1
            if 2 * wins[champion] > games:
                break
        winners[k] = wins.argmax()
    return winners
