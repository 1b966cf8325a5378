"""Where the speech is in an utterance, judged by its front end's loudness track."""

import numpy as np
from msgspec import Struct

from isoword.features.front_end import FrontEnd
from isoword.features.speech import Speech

LOUD = 0.25  # of the way from an utterance's background to its peak
LEAST_CHANGE = 1e-3  # frames that differ by less are those of a muted microphone


class EndpointOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """Part of the model file. `ENDPOINTS` has the values for new models, and what each means."""

    loud: float
    smoothing_s: float
    margin_s: float
    gap_s: float
    least_mass: float
    edge_s: float
    core: float
    reach_s: float
    longest_s: float | None
    narrow_core: float


ENDPOINTS = EndpointOptions(
    loud=LOUD,
    smoothing_s=0.05,  # loudness is averaged over this long
    margin_s=0.2,  # kept on both sides, for weak sounds and for the silence model
    gap_s=0.25,  # a longer pause ends a burst of sound
    least_mass=0.3,  # of the largest burst; a smaller one is a click or a breath
    edge_s=0.02,  # of frames whose windows straddle the edge of digital silence
    core=0.65,  # of the way to the peak: the word reaches this level, and talk in the background seldom does
    reach_s=0.45,  # the weak sounds of a word lie this near to its core
    longest_s=None,  # training sets it. A longer span holds more than a word, such as talk beside it.
    narrow_core=0.88,  # such a span is cut to a higher core; for all spans, this would cut weak syllables
)


def speech_span(frames: np.ndarray, front_end: FrontEnd, options: EndpointOptions) -> tuple[int, int]:
    """The first and one past the last frame to keep.

    Digital silence at the ends goes, and so does background far from anything loud. Left in, they teach
    a word's first and last states to model noise, and then the noise picks the word.
    """
    durations = (options.smoothing_s, options.margin_s, options.gap_s, options.edge_s, options.reach_s)
    smoothing, margin, gap, edge, reach = (max(round(seconds / front_end.hop_s), 1) for seconds in durations)
    first, end = _live_span(front_end.live(frames), edge)
    if end - first <= margin + smoothing:
        return first, end
    level = np.convolve(front_end.loudness(frames)[first:end], np.full(smoothing, 1 / smoothing), "valid")
    background = np.partition(level, len(level) // 10)[len(level) // 10]
    excess = level - (background + options.loud * (level.max() - background))
    (loud,) = (excess >= 0).nonzero()
    pauses = loud[1:] - loud[:-1] > gap
    if pauses.any():
        burst = np.append(0, pauses.cumsum())
        mass = np.bincount(burst, excess[loud])
        loud = loud[mass[burst] >= options.least_mass * mass.max()]

    def around_core(height: float) -> tuple[int, int]:
        core = loud[level[loud] >= background + height * (level[loud].max() - background)]
        return max(loud[0] - margin, core[0] - reach), min(loud[-1] + margin, core[-1] + reach) + 1

    start, stop = around_core(options.core)
    if options.longest_s and (stop - start) * front_end.hop_s > options.longest_s:
        start, stop = around_core(options.narrow_core)
    offset = first + smoothing // 2  # from the smoothed level to the frames
    return int(max(start + offset, first)), int(min(stop + offset, end))


def _live_span(live: np.ndarray, edge: int) -> tuple[int, int]:
    """The frames between any digital silence at the ends, less `edge` frames beside it."""
    (rows,) = live.nonzero()
    if len(rows) <= 4 * edge:
        return 0, len(live)
    first, end = int(rows[0]), int(rows[-1]) + 1
    return first + edge if first > 0 else 0, end - edge if end < len(live) else end


def loud_frames(speech: Speech, loud: float = LOUD) -> np.ndarray:
    """(frames,) whether each stands well above the quietest of its utterance. The loudest always does."""
    assert speech.loudness is not None
    level, starts = np.ascontiguousarray(speech.loudness), speech.bounds[:-1]
    low, high = np.minimum.reduceat(level, starts), np.maximum.reduceat(level, starts)
    return level >= np.repeat(low + loud * (high - low), speech.lengths)


def has_sound(speech: Speech) -> np.ndarray:
    """(utterances,) whether its frames differ at all, as those of a muted microphone don't."""
    high, low = (extreme.reduceat(speech.frames, speech.bounds[:-1]) for extreme in (np.maximum, np.minimum))
    return (high - low).max(axis=1) > LEAST_CHANGE
