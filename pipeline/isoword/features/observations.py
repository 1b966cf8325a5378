"""From whole clips to what the members score: trimmed once, with every front end on the same clock.

The clock is that of a model's first front end. Others are interpolated to it, so that all members score the
same stretch of sound with the same number of frames, and can share one alignment.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from isoword.features.endpoints import EndpointOptions, speech_span
from isoword.features.front_end import Clip, FrontEnd
from isoword.features.normalise import Normaliser
from isoword.features.speech import Speech, allocate
from isoword.parallel import each


@dataclass(frozen=True)
class FeatureSet:
    """A front end as a model uses it. Each member names one."""

    front_end: FrontEnd
    normaliser: Normaliser
    reduction: np.ndarray | None = None  # (outputs, dimensions + 1); it narrows wide frames before all else


@dataclass(frozen=True)
class Observations:
    """Trimmed utterances before normalisation."""

    sets: list[Speech]  # for each feature set, all with the same bounds and speakers
    first_frame: np.ndarray  # (utterances,) how many frames were cut from the start of each

    def __len__(self) -> int:
        return len(self.first_frame)

    @property
    def speakers(self) -> np.ndarray:
        return self.sets[0].speakers

    def take(self, utterances: np.ndarray) -> "Observations":
        return Observations([speech.take(utterances) for speech in self.sets], self.first_frame[utterances])

    def alone(self, which: np.ndarray | bool = True) -> "Observations":
        """With every utterance, or those of a mask, from a speaker of its own."""
        return replace(self, sets=[speech.alone(which) for speech in self.sets])

    def together(self) -> "Observations":
        """With all utterances from one speaker."""
        speakers = np.zeros_like(self.speakers)
        return replace(self, sets=[replace(speech, speakers=speakers) for speech in self.sets])


def trim(
    clips: Sequence[Clip], speakers: np.ndarray, clock: FrontEnd, options: EndpointOptions
) -> Observations:
    """The frames of the first front end, without the background far from the speech."""
    whole = [clip[clock.kind][:, : clock.dimensions] for clip in clips]  # stored frames may have pitch too
    spans = [speech_span(frames, clock, options) for frames in whole]
    speech = Speech.of(
        [frames[first:end] for frames, (first, end) in zip(whole, spans, strict=True)], speakers
    )
    first_frame = np.array([first for first, _ in spans], np.int64)
    return Observations([replace(speech, loudness=clock.loudness(speech.frames))], first_frame)


def on_clock(
    clips: Sequence[Clip],
    trimmed: Observations,
    *,
    clock: FrontEnd,
    front_end: FrontEnd,
    reduction: np.ndarray | None,
) -> Speech:
    """Another front end's frames at the times of the trimmed ones. Only reduced frames are ever all held."""
    like = trimmed.sets[0]
    frames = allocate(len(like.frames), front_end.dimensions if reduction is None else len(reduction))
    loudness = np.empty(len(frames), np.float32)
    if reduction is not None:
        weights, offset = np.ascontiguousarray(reduction[:, :-1].T, np.float32), reduction[:, -1]

    def fill(block: slice) -> None:
        for u in range(block.start, block.stop):
            whole = clips[u][front_end.kind]
            places = front_end.frames_at(clock.times(trimmed.first_frame[u] + np.arange(like.lengths[u])))
            places = np.clip(places, 0, len(whole) - 1)
            first = int(places[0])
            needed = whole[first : int(places[-1]) + 2].astype(np.float32, copy=False)
            rows = slice(like.bounds[u], like.bounds[u + 1])
            loudness[rows] = np.interp(places - first, np.arange(len(needed)), front_end.loudness(needed))
            frames[rows] = interpolate(
                needed if reduction is None else needed @ weights + offset, places - first
            )

    list(each(fill, like.blocks(np.arange(len(like)))))
    return Speech(frames, like.bounds, like.speakers, loudness)


def interpolate(frames: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The frames at fractional `places`, which lie from 0 to the last frame."""
    before = places.astype(int)
    after = np.minimum(before + 1, len(frames) - 1)
    share = (places - before).astype(np.float32)[:, None]
    return frames[before] * (1 - share) + frames[after] * share
