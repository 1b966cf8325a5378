"""Whether pitch tells a corpus's words apart. Where it doesn't, it only takes room from features that do."""

from dataclasses import replace
from typing import Literal

import numpy as np

from isoword.features.mfcc import Mfcc
from isoword.training.examples import Examples

POINTS = 4  # of a word's contour; enough for two syllables with a tone each
VOICED = 0.7  # the correlation from which a frame counts
LEAST_SHARE = 0.15  # English corpora gave under 0.1, and one with 12 Mandarin words in 20 gave over 0.3
MOST_WORDS, MOST_TAKES = 200, 20  # that are looked at


def with_pitch_if_useful(examples: Examples, wanted: bool | Literal["auto"]) -> Examples:
    """The examples as they are, or with a front end that leaves out the columns of pitch."""
    mfcc, *others = examples.front_ends
    if not isinstance(mfcc, Mfcc) or mfcc.pitch is None:
        return examples
    is_useful = share_of_words(examples, mfcc) >= LEAST_SHARE if wanted == "auto" else wanted
    return examples if is_useful else replace(examples, front_ends=[replace(mfcc, pitch=None), *others])


def share_of_words(examples: Examples, mfcc: Mfcc) -> float:
    """The share of the variance of pitch contours that the word explains: their intraclass correlation.

    About one standard error is taken off, so that a few takes don't show tones by chance.
    """
    takes: dict[str, list[int]] = {}
    for u, word in enumerate(examples.words):
        takes.setdefault(word, []).append(u)
    groups = []
    for own in sorted(takes.values(), key=len, reverse=True)[:MOST_WORDS]:
        spread_out = own[:: 1 + len(own) // MOST_TAKES]
        contours = [_contour(examples.clips[u][mfcc.kind][:, mfcc.cepstra :]) for u in spread_out]
        if len(voiced := [contour for contour in contours if contour is not None]) > 1:
            groups.append(np.array(voiced))
    if len(groups) < 2:
        return 0.0
    freedom = sum(len(own) - 1 for own in groups)
    within = sum(len(own) * own.var(axis=0).sum() for own in groups) / freedom
    total = np.vstack(groups).var(axis=0, ddof=1).sum()
    return float(1 - within / total - 1 / np.sqrt(freedom)) if total else 0.0


def _contour(columns: np.ndarray) -> np.ndarray | None:
    """The median pitch in each equal part of the voiced frames; None with too few of them."""
    pitch = columns[columns[:, 1] > VOICED, 0]
    if len(pitch) < 2 * POINTS:
        return None
    return np.median(pitch[: len(pitch) // POINTS * POINTS].reshape(POINTS, -1), axis=1)
