"""Finding the sounds that stand between pauses, in audio that arrives in blocks.

A sound is judged only against its own peak and the last few seconds. So the gain doesn't matter, a changing
noise is followed, and a tick or a distant bark beside a much louder word counts as pause.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from isoword.corpus.audio import check_rate
from isoword.errors import IsowordError

HOP_S = 0.01
HOPS_IN_WINDOW = 3
BAND_HZ = (200, 4000)  # above hum and rumble, and the same at every usual sample rate
MEDIAN_FRAMES = 7  # a click touches fewer than half of them, so it leaves no trace in their median
NO_POWER = 1e-30  # keeps the level of digital silence finite

PAUSE_S = 0.4  # longer than the closure of a stop consonant, and short enough for a prompt answer
PAUSE_LIMITS_S = (0.1, 5.0)
LONGEST_S = 3.0
SHORTEST_WORD_S = 0.12
LEAST_RISE_DB = 10.0  # of a sound's peak over the pause after it; babble wavers by nearly as much
LOUD_DEPTH_DB = 18.0  # what lies further under a sound's peak can't keep the sound going
LEAST_DEPTH_DB = 6.0  # the same in the strongest noise
STRONG_DEPTH_DB = 9.0  # and what lies further under it than this can do so only near something stronger,
REACH_S = 0.3  # so that a run of barks or ticks doesn't tie one word to the next
QUIET_SHARE = 0.15  # of the last seconds is taken to be noise alone, even between hurried words
SETTLING_S = 1.5  # until then a recording may have been all word, so its noise is unknown
EDGE_DEPTH_DB = 35.0  # weak consonants reach this far under the peak
EDGE_RISE_DB = 4.0  # and can be told from the background if they are this far over it
EDGE_S = 0.2  # the most that they add at each end
MARGIN_S = 0.2  # of background, kept at each end of a sound's samples


@dataclass(frozen=True)
class Sound:
    start_s: float
    end_s: float
    loud_s: float  # from its first loud frame to its last
    level_db: float  # of its peak; only differences between sounds mean anything
    rise_db: float  # of its peak over the background
    samples: np.ndarray | None  # with margins; None if it is too long for a word, and `start_s` may be late


class Loudness:
    """Samples to a level in decibels for each hop."""

    def __init__(self, rate: int) -> None:
        self.hop = round(rate * HOP_S)
        self._taper = np.hanning(HOPS_IN_WINDOW * self.hop)
        hertz = np.fft.rfftfreq(len(self._taper), 1 / rate)
        self._band = slice(*np.searchsorted(hertz, BAND_HZ))
        # Leading zeros centre frame t's window and its median on hop t.
        self._samples = np.zeros(HOPS_IN_WINDOW // 2 * self.hop)
        self._powers = np.zeros(MEDIAN_FRAMES // 2)

    def feed(self, samples: np.ndarray) -> list[float]:
        """The levels of the frames that these samples complete."""
        self._samples = np.concatenate([self._samples, samples])
        if len(self._samples) < len(self._taper):
            return []
        frames = sliding_window_view(self._samples, len(self._taper))[:: self.hop]
        self._samples = self._samples[len(frames) * self.hop :]
        spectra = np.fft.rfft(frames * self._taper)[:, self._band]
        self._powers = np.concatenate([self._powers, (spectra.real**2 + spectra.imag**2).sum(axis=1)])
        if len(self._powers) < MEDIAN_FRAMES:
            return []
        medians = np.sort(sliding_window_view(self._powers, MEDIAN_FRAMES))[:, MEDIAN_FRAMES // 2]
        self._powers = self._powers[len(medians) :]
        return (10 * np.log10(medians + NO_POWER)).tolist()


class Segmenter:
    """Is fed mono samples, and gives each sound once `pause_s` of quiet has followed its loud part.

    It holds a few seconds of audio, and the sizes of the blocks change nothing.
    """

    def __init__(self, rate: int, *, pause_s: float = PAUSE_S, longest_s: float = LONGEST_S) -> None:
        check_rate(rate, name="the stream")
        if not PAUSE_LIMITS_S[0] <= pause_s <= PAUSE_LIMITS_S[1]:
            raise IsowordError("a pause must be from {:g} to {:g} seconds".format(*PAUSE_LIMITS_S))
        self._loudness = Loudness(rate)
        self._frame_s = self._loudness.hop / rate
        self._pause, self._longest = round(pause_s / HOP_S), round(longest_s / HOP_S)
        self._edge, self._margin = round(EDGE_S / HOP_S), round(MARGIN_S / HOP_S)
        self._reach = round(REACH_S / HOP_S)
        self._memory = self._longest + 2 * (self._pause + self._reach)  # a word with a pause on each side
        self._levels: deque[float] = deque(maxlen=self._memory)
        self._after: deque[float] = deque(maxlen=self._pause)  # the newest levels
        self._frames = 0  # seen so far
        self._samples, self._first_sample = np.zeros(0, np.float32), 0
        self._last_end, self._last_peak_db = 0, -np.inf  # of the last sound
        self._peak_db, self._peak_frame = -np.inf, 0  # since then
        self._strong_frame = 0  # the last that came near the peak

    def feed(self, samples: np.ndarray) -> list[Sound]:
        """The sounds that these samples complete."""
        self._samples = np.concatenate([self._samples, samples], dtype=np.float32)
        sounds = self._follow(self._loudness.feed(samples))
        first_needed = max(self._frames - self._memory, 0) * self._loudness.hop
        self._samples, self._first_sample = self._samples[first_needed - self._first_sample :], first_needed
        return sounds

    def finish(self) -> list[Sound]:
        """The sound that the end of the audio leaves open, if any. The end counts as a pause."""
        if not self._levels:
            return []
        return self._follow([self._noise_db()] * self._pause)

    def _follow(self, levels: list[float]) -> list[Sound]:
        sounds = []
        for level in levels:
            self._levels.append(level)
            self._after.append(level)
            self._frames += 1
            since_peak = self._frames - 1 - self._peak_frame
            if level > self._peak_db - STRONG_DEPTH_DB:
                self._strong_frame = self._frames - 1
            if level > self._peak_db:
                self._peak_db, self._peak_frame = level, self._frames - 1
            elif since_peak >= self._memory:
                self._find_peak()
            elif since_peak >= self._pause and self._has_paused() and (sound := self._take_sound()):
                sounds.append(sound)
        return sounds

    def _find_peak(self) -> None:
        """Take the highest remembered level since the last sound."""
        self._peak_db = max(list(self._levels)[self._last_end - self._frames :])
        self._peak_frame = int(self._frames_within(0)[-1])
        self._strong_frame = int(self._frames_within(STRONG_DEPTH_DB)[-1])

    def _frames_within(self, depth_db: float) -> np.ndarray:
        """The remembered frames since the last sound that lie no further under the peak."""
        oldest = self._frames - len(self._levels)
        frames = oldest + np.flatnonzero(np.array(self._levels) >= self._peak_db - depth_db)
        return frames[frames >= self._last_end]

    def _has_paused(self) -> bool:
        """Whether all the newest frames lie far enough under the peak."""
        drop_db = self._peak_db - max(self._after)
        if drop_db > LOUD_DEPTH_DB or self._frames - self._strong_frame > self._pause + self._reach:
            return True
        return drop_db > LEAST_DEPTH_DB and drop_db > self._depth_db()

    def _depth_db(self) -> float:
        """How far under the peak a frame still counts as loud: in strong noise, half way to the noise."""
        if self._frames < SETTLING_S / HOP_S:
            return LOUD_DEPTH_DB
        return min(max((self._peak_db - self._noise_db()) / 2, LEAST_DEPTH_DB), LOUD_DEPTH_DB)

    def _noise_db(self) -> float:
        return sorted(self._levels)[int(QUIET_SHARE * len(self._levels))]

    def _around_peak(self, frames: np.ndarray, gap: int) -> tuple[int, int]:
        """The first and one past the last of the frames that lead to the peak with no longer gap."""
        runs = np.split(frames, np.flatnonzero(np.diff(frames) > gap + 1) + 1)
        run = next(run for run in runs if run[-1] >= self._peak_frame)
        return int(run[0]), int(run[-1]) + 1

    def _take_sound(self) -> Sound | None:
        """The sound around the peak, unless it is faint or only the tail of the last one."""
        first, end = self._around_peak(self._frames_within(STRONG_DEPTH_DB), self._pause + self._reach)
        loud = self._frames_within(self._depth_db())
        loud = loud[(loud >= first - self._reach) & (loud < end + self._reach)]
        first, end = self._around_peak(loud, self._pause)
        loud_frames = end - first
        is_tail = (
            first < self._last_end + MEDIAN_FRAMES and self._peak_db < self._last_peak_db - LEAST_DEPTH_DB
        )

        levels, oldest = np.array(self._levels), self._frames - len(self._levels)
        background_db = float(np.quantile(self._after, QUIET_SHARE))
        audible = levels >= max(background_db + EDGE_RISE_DB, self._peak_db - EDGE_DEPTH_DB)
        first -= _run(audible[: first - oldest][::-1], most=min(self._edge, first - self._last_end))
        end += _run(audible[end - oldest :], most=min(self._edge, self._pause // 2))
        samples = self._cut(first, end) if loud_frames <= self._longest else None
        start_s, end_s, loud_s = (frames * self._frame_s for frames in (first, end, loud_frames))
        sound = Sound(start_s, end_s, loud_s, self._peak_db, self._peak_db - background_db, samples)
        self._last_end, self._last_peak_db = end, self._peak_db
        self._find_peak()
        return sound if sound.rise_db >= LEAST_RISE_DB and not is_tail else None

    def _cut(self, first: int, end: int) -> np.ndarray:
        """The samples of these frames, with margins that reach no earlier sound and no frame yet unseen."""
        first = max(first - self._margin, self._last_end, self._frames - self._memory)
        end = min(end + self._margin, self._frames)
        start, stop = (frame * self._loudness.hop - self._first_sample for frame in (first, end))
        return self._samples[start:stop].copy()


def _run(flags: np.ndarray, *, most: int) -> int:
    """How many of the first flags are set, up to `most`."""
    return int(np.append(flags[:most], False).argmin())


def find_sounds(
    blocks: Iterable[np.ndarray], rate: int, *, pause_s: float = PAUSE_S, longest_s: float = LONGEST_S
) -> Iterator[Sound]:
    """Every sound of a whole recording."""
    segmenter = Segmenter(rate, pause_s=pause_s, longest_s=longest_s)
    for block in blocks:
        yield from segmenter.feed(block)
    yield from segmenter.finish()


def count_words(samples: np.ndarray, rate: int) -> int:
    """How many sounds of a clip stand between pauses and are about as loud and long as a word."""
    sounds = [sound for sound in find_sounds([samples], rate) if sound.loud_s >= SHORTEST_WORD_S]
    loudest_db = max((sound.level_db for sound in sounds), default=0)
    return sum(sound.level_db > loudest_db - STRONG_DEPTH_DB for sound in sounds)
