"""The front end whose frames are the outputs of some middle layers of Whisper's encoder."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import msgspec
import numpy as np

from isoword.errors import IsowordError
from isoword.features.encoder import weights
from isoword.features.encoder.runtime import Network, load_network
from isoword.features.encoder.spectrum import HOP, SAMPLE_RATE, power_spectrum
from isoword.features.front_end import FrontEnd

WINDOWS_A_FRAME = 2  # the stride of the second convolution
FRAME_SAMPLES = WINDOWS_A_FRAME * HOP
# The layers that are read, as shares of the depth. Earlier ones keep more of the voice and the room, and
# later ones lean on the rest of a sentence.
DEPTHS = (1 / 3, 2 / 3)
PEAK = 0.25  # every clip is scaled to it, so that its gain doesn't matter
PADDING_FRAMES = 5  # of silence on either side; Whisper never heard a word that touches its input's edge
FLOOR_POWER = 1e-10

_loading = Lock()


@dataclass(frozen=True)
class Encoder(FrontEnd):
    """A frame is each layer's output, normalised, and last the loudness. The weights load at first use."""

    kind = "encoder"

    sample_rate: int
    name: str  # with `revision`, where the weights came from
    revision: str
    checksum: str
    layers: tuple[int, ...]  # counted from 1
    width: int  # of one layer
    heads: int
    positions: int
    peak: float = PEAK
    padding_frames: int = PADDING_FRAMES

    @classmethod
    def design(cls, sample_rate: int, name: str) -> "Encoder":
        """name: as in the setting `features.encoder`."""
        source = weights.source_named(name)
        folder = weights.folder_of(source)
        shape = weights.read_shape(folder)
        layers = tuple(sorted({max(round(share * shape.depth), 1) for share in DEPTHS}))
        checksum = weights.checksum(weights.read_tensors(folder, max(layers)))
        return cls(sample_rate, *source, checksum, layers, shape.width, shape.heads, shape.positions)

    @property
    def hop_s(self) -> float:
        return FRAME_SAMPLES / SAMPLE_RATE

    @property
    def first_s(self) -> float:
        return 0.0

    @property
    def dimensions(self) -> int:
        return len(self.layers) * self.width + 1

    @property
    def parts(self) -> list[slice]:
        return [slice(n * self.width, (n + 1) * self.width) for n in range(len(self.layers))]

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """A clip too long for the position table is cut into even pieces, and each is encoded alone."""
        import soxr

        signal = soxr.resample(_with_peak(samples, self.peak), self.sample_rate, SAMPLE_RATE)
        frames = max(-(-len(signal) // FRAME_SAMPLES), 1)
        whole_frames = np.pad(signal, (0, frames * FRAME_SAMPLES - len(signal))).reshape(
            frames, FRAME_SAMPLES
        )
        pieces = -(-frames // (self.positions - 2 * self.padding_frames))
        return np.concatenate([self._encode(piece) for piece in np.array_split(whole_frames, pieces)])

    def _encode(self, piece: np.ndarray) -> np.ndarray:
        """(frames, samples of one frame) -> (frames, dimensions)."""
        power = power_spectrum(np.pad(piece.ravel(), self.padding_frames * FRAME_SAMPLES))
        own = slice(self.padding_frames, self.padding_frames + len(piece))
        frames = np.empty((len(piece), self.dimensions), np.float16)
        frames[:, :-1] = self.network(power)[own]
        frames[:, -1] = np.log(power[::WINDOWS_A_FRAME][own].sum(axis=1) + FLOOR_POWER)
        return frames

    @property
    def network(self) -> Network:
        with _loading:
            return self._network

    @cached_property
    def _network(self) -> Network:
        source = weights.Source(self.name, self.revision)
        folder = weights.folder_of(weights.moved_source() or source)
        tensors = weights.read_tensors(folder, max(self.layers))
        if weights.checksum(tensors) != self.checksum:
            raise IsowordError(
                f"the encoder's weights in {folder} are not those of {source} that the model was trained on; "
                f"set {weights.FOLDER_VARIABLE} to a folder that holds those, or train the model again"
            )
        return load_network(tensors, self.checksum, self.heads, self.layers)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves the loaded network out."""
        return self.fields()

    def loudness(self, frames: np.ndarray) -> np.ndarray:
        return frames[:, -1]

    def fields(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Encoder":
        encoder = msgspec.convert(fields, cls)
        if min(encoder.layers) < 1 or not 0 <= 2 * encoder.padding_frames < encoder.positions:
            raise ValueError("its encoder's settings disagree")
        return encoder


def _with_peak(samples: np.ndarray, peak: float) -> np.ndarray:
    largest = np.abs(samples).max(initial=0)
    return (samples / largest * peak if largest > 0 else samples).astype(np.float32)
