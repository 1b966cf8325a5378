import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isoword.decoding.contest import Contest
from isoword.decoding.games import draw_orders
from isoword.decoding.tournament import tournament
from isoword.errors import IsowordError


def naive(score, alpha, orders):
    """Every match of every game, on a full words x words bias."""
    with np.errstate(invalid="ignore"):
        margins = score[:, None] - score[None, :] + alpha
    unbeaten = [i for i in np.flatnonzero(np.isfinite(score)) if (margins[i] >= 0).all()]
    if unbeaten:
        return unbeaten[0], False
    champions = orders[:, 0]
    for challengers in orders.T[1:]:
        margin = margins[champions, challengers]
        loses = (margin < 0) | ((margin == 0) & (challengers < champions))
        champions = np.where(loses, challengers, champions)
    return np.bincount(champions).argmax(), True


def check(rng, *, rows, words, biased, spread, shared, whole, games):
    rounded = np.round if whole else np.positive  # whole numbers give ties
    scores = rounded(rng.normal(0, 3, (rows, words))).astype(np.float32)
    scores[:, 1:][rng.random((rows, words - 1)) < 0.1] = -np.inf
    tables = 1 if shared else rows
    chosen = np.array([rng.permutation(words)[:biased] for _ in range(tables)])
    half = rounded(rng.normal(0, spread, (tables, biased, biased))).astype(np.float32)
    alpha = half - half.transpose(0, 2, 1)
    winners, cycle = tournament(Contest.of(scores, chosen, alpha), games=games, seed=5)
    for row in range(rows):
        full = np.zeros((words, words), np.float32)
        full[np.ix_(chosen[row % tables], chosen[row % tables])] = alpha[row % tables]
        assert (winners[row], cycle[row]) == naive(scores[row], full, draw_orders(words, games, 5)[0])
    return cycle


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 999), st.integers(1, 40), st.sampled_from([0.3, 2, 9]), st.booleans(), st.booleans())
def test_equals_the_naive_tournament(seed, words, spread, shared, whole):
    rng = np.random.default_rng(seed)
    biased = rng.integers(words + 1)
    check(rng, rows=6, words=words, biased=biased, spread=spread, shared=shared, whole=whole, games=51)


@pytest.mark.parametrize("spread", [0.7, 2, 20])
def test_equals_the_naive_tournament_when_top_cycles_are_large(spread):
    rng = np.random.default_rng(1)
    cycle = check(rng, rows=25, words=300, biased=270, spread=spread, shared=True, whole=False, games=1000)
    assert cycle.any()


def test_rock_paper_scissors_has_a_cycle_and_the_seed_picks_its_winner():
    alpha = np.array([[[0, 1, -1], [-1, 0, 1], [1, -1, 0]]])
    contest = Contest.of(np.array([[0, 0, 0, -9]], np.float32), np.array([[0, 1, 2]]), alpha)
    results = [tournament(contest, games=1000, seed=seed) for seed in range(20)]
    assert all(cycle[0] for _, cycle in results)
    assert {winners[0] for winners, _ in results} == {0, 1, 2}


def test_orders_are_uniform_permutations():
    orders, turns = draw_orders(3, 6000, 0)
    _, counts = np.unique(orders, axis=0, return_counts=True)
    assert len(counts) == 6 and np.abs(counts - 1000).max() < 100
    assert np.array_equal(turns, orders.argsort(axis=1))


def test_too_many_games_are_refused():
    with pytest.raises(IsowordError, match="at most 20000 games"):
        draw_orders(10_000, 1_000_000, 0)
