"""The frames of many utterances in one array."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

BLOCK_FRAMES = 32_000
MAPPED_ABOVE_BYTES = 64 * 2**20


def allocate(frames: int, dimensions: int) -> np.ndarray:
    """Room for float32 frames: in memory, or mapped from an unnamed temporary file when it is large."""
    size = 4 * frames * dimensions
    if size <= MAPPED_ABOVE_BYTES:
        return np.empty((frames, dimensions), np.float32)
    with tempfile.TemporaryFile() as file:
        for _ in range(0, size, 2**20):  # on a full disk a write raises, where a sparse map would crash
            file.write(bytes(2**20))
        file.flush()
        return np.asarray(np.memmap(file, np.float32, "r+", shape=(frames, dimensions)))


def bounds_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    bounds = np.zeros(len(lengths) + 1, np.int64)
    bounds[1:] = np.cumsum(lengths)
    return bounds


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Every index of the given ranges, one range after another."""
    bounds = bounds_of(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def group(keys: np.ndarray, count: int = 0) -> list[np.ndarray]:
    """For each key from 0, the indexes that hold it."""
    return np.split(np.argsort(keys, kind="stable"), np.cumsum(np.bincount(keys, minlength=count))[:-1])


def number_speakers(names: Sequence[str]) -> np.ndarray:
    """A number from 0 for each speaker. An utterance whose speaker is "" gets one of its own."""
    numbers: dict[str | int, int] = {}
    return np.array([numbers.setdefault(name or i, len(numbers)) for i, name in enumerate(names)], np.int64)


@dataclass(frozen=True)
class Speech:
    frames: np.ndarray  # (frames, dimensions) float32
    bounds: np.ndarray  # (utterances + 1,) utterance u is frames[bounds[u]:bounds[u + 1]]
    speakers: np.ndarray  # (utterances,) numbered from 0, with no gaps
    loudness: np.ndarray | None = None  # (frames,) the front end's track, until the frames are normalised

    @classmethod
    def of(cls, utterances: Sequence[np.ndarray], speakers: np.ndarray) -> "Speech":
        bounds = bounds_of([len(frames) for frames in utterances])
        frames = np.concatenate(utterances, out=allocate(bounds[-1], utterances[0].shape[1]))
        return cls(frames, bounds, np.unique(speakers, return_inverse=True)[1])

    @classmethod
    def joined(cls, parts: Sequence["Speech"]) -> "Speech":
        """One after another, without their loudness. Each part's speakers stay apart from the others'."""
        bounds = bounds_of(np.concatenate([part.lengths for part in parts]))
        frames = np.concatenate(
            [part.frames for part in parts], out=allocate(bounds[-1], parts[0].dimensions)
        )
        first_speakers = bounds_of([part.speakers.max() + 1 for part in parts])
        speakers = [part.speakers + first for part, first in zip(parts, first_speakers, strict=False)]
        return cls(frames, bounds, np.concatenate(speakers))

    def __len__(self) -> int:
        return len(self.speakers)

    def __getitem__(self, utterance: int) -> np.ndarray:
        return self.frames[self.bounds[utterance] : self.bounds[utterance + 1]]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    @property
    def dimensions(self) -> int:
        return self.frames.shape[1]

    def take(self, utterances: np.ndarray) -> "Speech":
        taken = Speech.of([self[u] for u in utterances], self.speakers[utterances])
        if self.loudness is None:
            return taken
        return replace(taken, loudness=self.loudness[ranges(self.bounds[utterances], taken.lengths)])

    def first(self, utterances: int) -> "Speech":
        """Only so many utterances, without copying them."""
        end = self.bounds[utterances]
        speakers = np.unique(self.speakers[:utterances], return_inverse=True)[1]
        loudness = None if self.loudness is None else self.loudness[:end]
        return Speech(self.frames[:end], self.bounds[: utterances + 1], speakers, loudness)

    def alone(self, which: np.ndarray | bool = True) -> "Speech":
        """The same frames, with every utterance, or those of a mask, from a speaker of its own."""
        speakers = np.where(which, len(self) + np.arange(len(self)), self.speakers)
        return replace(self, speakers=np.unique(speakers, return_inverse=True)[1])

    def blocks(self, utterances: np.ndarray) -> Iterator[slice]:
        """Cut a list of utterances into even blocks of work. The data alone fix them, so sums repeat."""
        if len(utterances) == 1:
            return iter([slice(0, 1)])
        bounds = bounds_of(self.lengths[utterances])
        count = 2 * (1 + bounds[-1] // (2 * BLOCK_FRAMES)) if bounds[-1] > BLOCK_FRAMES // 4 else 1
        edges = np.unique(np.searchsorted(bounds, np.linspace(0, bounds[-1], count + 1)))
        return map(slice, edges[:-1], edges[1:])
