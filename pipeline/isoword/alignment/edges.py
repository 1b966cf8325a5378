"""Where a word begins and ends, judged frame by frame.

A member sees each frame with its neighbours, so its first and last states claim the silence from which the
word can be seen, about 50 ms on each side. Here, single frames decide how much of that to give back.
"""

import numpy as np

MOST_S = 0.1  # that an edge moves inward; a weak consonant may look like background for longer
LEAST_KEPT = 0.5  # of the first and the last phone
LEAST_BACKGROUND_FRAMES = 4
BACKGROUND_FRAMES = 20  # nearest to the word on each side
PRIOR_FRAMES = 4.0  # of the word's variance, which keep the background's from collapsing
FRAME_WEIGHT = 0.3  # neighbouring frames overlap, so each is less than one piece of evidence


def tighten(edges: np.ndarray, frames: np.ndarray, *, sizes: list[int], hop_s: float) -> np.ndarray:
    """The edges of a word's states, in frames, without the background at both ends.

    frames: (frames, dimensions) of the whole utterance, straight from a front end.
    sizes: how many states each phone has.
    """
    first, end = int(edges[0]), int(np.ceil(edges[-1]))
    before, after = frames[max(first - BACKGROUND_FRAMES, 0) : first], frames[end : end + BACKGROUND_FRAMES]
    background, word = np.concatenate([before, after]), frames[first:end]
    if len(background) < LEAST_BACKGROUND_FRAMES:
        return edges
    odds = _background_odds(word, background)
    most = MOST_S / hop_s
    edges = first + _move_start(edges - first, odds, phone_end=edges[sizes[0]] - first, most=most)
    backwards = end - edges[::-1]
    return end - _move_start(backwards, odds[::-1], phone_end=backwards[sizes[-1]], most=most)[::-1]


def _background_odds(word: np.ndarray, background: np.ndarray) -> np.ndarray:
    """For each frame of the word, the log odds of a Gaussian of the background over one of the word."""
    spread = word.var(axis=0) + np.finfo(np.float32).eps
    scatter = len(background) * background.var(axis=0)
    narrow = (scatter + PRIOR_FRAMES * spread) / (len(background) + PRIOR_FRAMES)

    def log_density(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        return -((word - mean) ** 2 / variance + np.log(variance)).sum(axis=1) / 2

    return log_density(background.mean(axis=0), narrow) - log_density(word.mean(axis=0), spread)


def _move_start(edges: np.ndarray, odds: np.ndarray, *, phone_end: float, most: float) -> np.ndarray:
    """Start at the expected end of the background. The states just after it are squeezed to make room."""
    latest = edges[0] + min(most, (1 - LEAST_KEPT) * (phone_end - edges[0]))
    evidence = FRAME_WEIGHT * np.append(0, np.cumsum(odds[: int(latest)]))
    start = np.average(np.arange(len(evidence)), weights=np.exp(evidence - evidence.max()))
    if start <= edges[0]:
        return edges
    unmoved = min(start + (start - edges[0]), phone_end)
    return np.where(edges < unmoved, np.interp(edges, [edges[0], unmoved], [start, unmoved]), edges)
