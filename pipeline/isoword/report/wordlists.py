"""The paper's protocol: smaller vocabularies as seeded, nested lists of the test words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from isoword.settings import Auto

PAPER_SIZES = (75, 150, 300, 600)


class WordList(NamedTuple):
    words: np.ndarray  # (size,) ascending indexes into the vocabulary
    counted: np.ndarray  # those of `words` that are not distractors


def vocabulary_sizes(words: int, wanted: Sequence[int] | Auto = "auto") -> list[int]:
    """The wanted sizes that fit into a vocabulary of `words`, ascending, and then `words` itself."""
    if wanted == "auto":
        quarter = max(words // 4, 2)
        wanted = PAPER_SIZES if words > PAPER_SIZES[0] else (quarter, 2 * quarter)
    return [*sorted({size for size in wanted if size < words}), words]


def word_lists(words: int, size: int, *, seed: int) -> Iterator[WordList]:
    """Deal a vocabulary into lists of `size`, so that each word is counted in exactly one.

    Every size cuts up the same shuffle, and a short last list takes the words before it as distractors.
    So each list lies within one list of any multiple of its size.
    """
    order = np.random.default_rng(seed).permutation(words)
    for start in range(0, words, size):
        end = min(start + size, words)
        yield WordList(words=np.sort(order[end - size : end]), counted=order[start:end])
