from itertools import product

import numpy as np
import pytest

from isoword.stream import matching
from isoword.stream.matching import match


def dense(matches, shape):
    table = np.zeros(shape)
    table[matches.sound, matches.prompt] = matches.probability
    return table


def by_enumeration(log_odds, slip):
    """Sums over every way to give each sound a prompt, or none (-1)."""

    def step(by):
        short = (1 - matching.PAGE_SHARE) * (1 - matching.SKIP_GOES_ON) * matching.SKIP_GOES_ON ** (by - 2)
        page = matching.PAGE_SHARE * (1 - matching.PAGE_GOES_ON) * matching.PAGE_GOES_ON ** (by - 2)
        return 0 if by < 0 else slip if by == 0 else 1 if by == 1 else slip * (short + page)

    (sounds, prompts), table, total = log_odds.shape, np.zeros(log_odds.shape), 0
    for way in product(range(-1, prompts), repeat=sounds):
        pairs = [(sound, prompt) for sound, prompt in enumerate(way) if prompt >= 0]
        steps = np.diff([-1, *(prompt for _, prompt in pairs), prompts])
        weight = np.prod([step(by) for by in steps]) * np.exp(sum(log_odds[pair] for pair in pairs))
        total += weight
        for pair in pairs:
            table[pair] += weight
    return table / total


@pytest.mark.parametrize("shape", [(1, 1), (4, 1), (1, 4), (4, 3), (3, 5)])
def test_probabilities_equal_those_of_every_way_summed(shape):
    log_odds = np.random.default_rng(0).normal(0, 2, shape)
    matches = match(
        lambda sound, prompts: log_odds[sound, prompts], sounds=shape[0], prompts=shape[1], slip=0.1
    )
    np.testing.assert_allclose(dense(matches, shape), by_enumeration(log_odds, 0.1), atol=matching.UNLIKELY)


def test_a_long_list_is_followed_over_a_skipped_page():
    said = np.r_[0:500, 560:1200]
    matches = match(
        lambda sound, prompts: np.where(prompts == said[sound], 8.0, -2.0),
        sounds=len(said),
        prompts=1200,
        slip=0.01,
    )
    assert np.array_equal(matches.prompt[matches.probability > 0.9], said)
