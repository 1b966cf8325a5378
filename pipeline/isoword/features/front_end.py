"""A front end turns samples into frames. MFCCs are one kind, and a pretrained encoder is another."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

Clip = Mapping[str, np.ndarray]
"""One whole utterance as the (frames, dimensions) of each front end, by the front end's kind."""

# The module of each kind that isoword ships. It is imported only when a model needs it.
_MODULES = {
    "mfcc": "isoword.features.mfcc",
    "given": "isoword.features.given",
    "encoder": "isoword.features.encoder",
}
_KINDS: dict[str, type["FrontEnd"]] = {}


class FrontEnd(ABC):
    """An utterance's frames depend on its samples alone. Defining a subclass lets model files name it."""

    kind: ClassVar[str]  # names it in model files, in clips and in the store
    most_copies: ClassVar[int] = 1  # noisy ones of each utterance that it is run on
    sample_rate: int  # of the samples that it takes

    def __init_subclass__(cls) -> None:
        _KINDS[cls.kind] = cls

    @property
    @abstractmethod
    def hop_s(self) -> float:
        """The time from one frame to the next."""

    @property
    @abstractmethod
    def first_s(self) -> float:
        """The time of the middle of the first frame."""

    @property
    @abstractmethod
    def dimensions(self) -> int: ...

    @abstractmethod
    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """(samples,) -> (frames, dimensions), with at least one frame, as float32 or float16."""

    @abstractmethod
    def loudness(self, frames: np.ndarray) -> np.ndarray:
        """(frames,) a track that rises with the logarithm of the energy, in any unit."""

    @abstractmethod
    def fields(self) -> dict[str, Any]:
        """What a model file keeps: every number, text and array that the frames depend on."""

    @classmethod
    @abstractmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "FrontEnd":
        """Undo `fields`. Raises ValueError, KeyError or TypeError if they are damaged."""

    @property
    def parts(self) -> list[slice]:
        """Runs of columns that each describe the whole sound, as an encoder's layers do."""
        return [slice(0, self.dimensions)]

    def live(self, frames: np.ndarray) -> np.ndarray:
        """(frames,) False for digital silence, if this front end can tell."""
        return np.ones(len(frames), bool)

    def warp_matrix(self, factor: float) -> np.ndarray | None:
        """The affine map of frames that multiplies their frequencies by `factor`, if there is one."""
        return None

    def times(self, frames: np.ndarray) -> np.ndarray:
        """The middle of each numbered frame, in seconds."""
        return self.first_s + frames * self.hop_s

    def samples_of_frames(self, samples: np.ndarray, first: int, end: int) -> np.ndarray:
        """The part of some samples that their frames from `first` to before `end` were made of."""
        start_s, end_s = first * self.hop_s, end * self.hop_s + 2 * self.first_s
        return samples[round(start_s * self.sample_rate) : round(end_s * self.sample_rate)]

    def frames_at(self, times: np.ndarray) -> np.ndarray:
        """The frame numbers, with fractions, whose middles lie at `times`."""
        return (times - self.first_s) / self.hop_s


def front_end_of(kind: str, fields: Mapping[str, Any]) -> FrontEnd:
    """The front end that a model file describes."""
    if kind in _MODULES:
        importlib.import_module(_MODULES[kind])
    if kind not in _KINDS:
        raise ValueError(f"unknown front end {kind!r}")
    return _KINDS[kind].from_fields(fields)
