import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isoword.report.wordlists import vocabulary_sizes, word_lists


@pytest.mark.parametrize(
    ("words", "wanted", "sizes"),
    [
        (600, "auto", [75, 150, 300, 600]),
        (194, "auto", [75, 150, 194]),
        (10_000, "auto", [75, 150, 300, 600, 10_000]),
        (40, "auto", [10, 20, 40]),
        (10, "auto", [2, 4, 10]),
        (2, "auto", [2]),
        (1, "auto", [1]),
        (10, [50, 5, 5, 3], [3, 5, 10]),
        (10, [], [10]),
    ],
)
def test_sizes(words, wanted, sizes):
    assert vocabulary_sizes(words, wanted) == sizes


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 20), st.integers(1, 4), st.integers(0, 50), st.integers(0, 2**32 - 1))
def test_lists_are_full_and_nested_and_count_each_word_once(size, multiple, extra, seed):
    words = size * multiple + extra
    small, large = (list(word_lists(words, n, seed=seed)) for n in (size, size * multiple))
    assert sorted(word for one in small for word in one.counted) == list(range(words))
    for one in small:
        assert len(set(one.words)) == size
        assert set(one.counted) <= set(one.words)
        (parent,) = (other for other in large if set(one.counted) <= set(other.counted))
        assert set(one.words) <= set(parent.words)


def test_the_seed_fixes_the_lists():
    first, again, other = (next(word_lists(600, 75, seed=seed)).words.tolist() for seed in (0, 0, 1))
    assert first == again != other
