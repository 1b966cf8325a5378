"""Frames that the user made, such as Kaldi's features. Their first coefficient must follow loudness."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from isoword.errors import IsowordError
from isoword.features.front_end import FrontEnd
from isoword.features.mfcc import has_spectrum

USUAL_HOP_S = 0.01


@dataclass(frozen=True)
class GivenFrames(FrontEnd):
    kind = "given"

    width: int
    sample_rate: int = 0  # it takes frames, not samples

    @property
    def hop_s(self) -> float:
        return USUAL_HOP_S

    @property
    def first_s(self) -> float:
        return USUAL_HOP_S / 2

    @property
    def dimensions(self) -> int:
        return self.width

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """Takes the frames themselves, and checks them."""
        frames = np.asarray(samples)
        is_matrix = frames.shape[1:] == (self.width,) and len(frames) and frames.dtype.kind in "fiu"
        if not (is_matrix and np.isfinite(frames).all()):
            raise IsowordError(
                "this model was trained on Kaldi's features or other frames of your own, so it can't read "
                f"audio; in Python, give it finite arrays of shape (frames, {self.width})"
            )
        return frames.astype(np.float32, copy=False)

    def loudness(self, frames: np.ndarray) -> np.ndarray:
        return frames[:, 0]

    def live(self, frames: np.ndarray) -> np.ndarray:
        return has_spectrum(frames) if self.width > 1 else super().live(frames)

    def fields(self) -> dict[str, Any]:
        return {"dimensions": self.width}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "GivenFrames":
        return cls(int(fields["dimensions"]))
