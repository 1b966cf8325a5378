"""Where the speech is in an utterance, judged by the first coefficient, which follows loudness."""

import numpy as np

from isoword.features.speech import Speech

LOUD = 0.25  # of the way from an utterance's background to its peak
MARGIN_FRAMES = 20  # kept on both sides, for weak sounds and for the silence model
GAP_FRAMES = 25  # a longer pause ends a burst of sound
LEAST_MASS = 0.3  # of the largest burst; a smaller one is a click or a breath
EDGE_FRAMES = 2  # whose windows straddle the edge of digital silence


def speech_span(frames: np.ndarray) -> tuple[int, int]:
    """The first and one past the last frame to keep.

    Digital silence at the ends goes, and so does background far from anything loud. Left in, they teach
    a word's first and last states to model noise, and then the noise picks the word.
    """
    first, end = 0, len(frames)
    (live,) = (np.abs(frames[:, 1:]).sum(axis=1) > 0.05).nonzero()  # digital silence has a flat spectrum
    if len(live) > 4 * EDGE_FRAMES:
        first = live[0] + EDGE_FRAMES * (live[0] > 0)
        end = live[-1] + 1 - EDGE_FRAMES * (live[-1] + 1 < end)
    if end - first <= MARGIN_FRAMES + 5:
        return int(first), int(end)
    level = np.convolve(frames[first:end, 0], np.full(5, 0.2), "valid")
    background = np.partition(level, len(level) // 10)[len(level) // 10]
    excess = level - (background + LOUD * (level.max() - background))
    (loud,) = (excess >= 0).nonzero()
    if (pauses := loud[1:] - loud[:-1] > GAP_FRAMES).any():
        burst = np.append(0, pauses.cumsum())
        mass = np.bincount(burst, excess[loud])
        loud = loud[mass[burst] >= LEAST_MASS * mass.max()]
    loud += first + 2
    return int(max(loud[0] - MARGIN_FRAMES, first)), int(min(loud[-1] + 1 + MARGIN_FRAMES, end))


def loud_frames(speech: Speech) -> np.ndarray:
    """(frames,) whether each stands well above the quietest of its utterance. The loudest always does."""
    level, starts = np.ascontiguousarray(speech.frames[:, 0]), speech.bounds[:-1]
    low, high = np.minimum.reduceat(level, starts), np.maximum.reduceat(level, starts)
    return level >= np.repeat(low + LOUD * (high - low), speech.lengths)


def has_sound(speech: Speech) -> np.ndarray:
    """(utterances,) whether its frames differ at all, as those of a muted microphone don't."""
    high, low = (extreme.reduceat(speech.frames, speech.bounds[:-1]) for extreme in (np.maximum, np.minimum))
    return (high - low).max(axis=1) > 1e-3
