"""Mel-frequency cepstral coefficients, equal to librosa's but for the recording level."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from platformdirs import user_cache_path

from isoword.features.front_end import FrontEnd
from isoword.features.pitch import PITCH, PITCH_COLUMNS, PitchOptions, pitch_features
from isoword.files import replacing
from isoword.settings import FeatureSettings

PREEMPHASIS = 0.97
LOWEST_HZ = 60.0
RANGE_DB = 70.0  # below the utterance's loudest band; it keeps digital silence finite and near real silence
FLOOR_POWER = 1e-10
LEVEL_FRAMES = 5  # the loudest stretch of so many frames sets the zero of the first cepstrum
FLAT_SPECTRUM = 0.05  # the higher cepstra of digital silence sum to less than this
KNEE = 0.85  # of the bandwidth; above it a warp bends, to keep the band's edge in place


def mel(hertz: float | np.ndarray) -> np.ndarray:
    return 2595 * np.log10(1 + np.asarray(hertz) / 700)


def cosine_basis(cepstra: int, bands: int, places: np.ndarray | None = None) -> np.ndarray:
    """The orthonormal DCT-II, (cepstra, bands), or its cosines at `places` between the bands."""
    places = np.arange(bands) if places is None else places
    basis = np.sqrt(2 / bands) * np.cos(np.pi / bands * np.outer(np.arange(cepstra), places + 0.5))
    basis[0] /= np.sqrt(2)
    return basis


def has_spectrum(cepstra: np.ndarray) -> np.ndarray:
    """(frames,) False where the spectrum is flat, as that of digital silence is."""
    return np.abs(cepstra[:, 1:]).sum(axis=1) > FLAT_SPECTRUM


def _mel_filters(sample_rate: int, fft_size: int, bands: int) -> np.ndarray:
    """librosa's filter bank, kept in the user's cache: importing it takes longer than an hour's MFCCs."""
    path = user_cache_path("isoword") / f"mel-{sample_rate}-{fft_size}-{bands}-{LOWEST_HZ:g}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(path)
    import librosa.filters

    filters = librosa.filters.mel(
        sr=sample_rate, n_fft=fft_size, n_mels=bands, fmin=LOWEST_HZ, htk=True, norm=None
    )
    with suppress(OSError), replacing(path) as partial:
        np.save(partial, filters)
    return filters


@dataclass(frozen=True)
class Mfcc(FrontEnd):
    kind = "mfcc"
    most_copies = sys.maxsize  # it is cheap

    sample_rate: int
    window: int  # samples
    hop: int  # samples
    cepstra: int
    filters: np.ndarray  # (bands, fft_size // 2 + 1); a model keeps them, so that using it needs no librosa
    preemphasis: float = PREEMPHASIS
    range_db: float = RANGE_DB
    floor_power: float = FLOOR_POWER
    level_frames: int = LEVEL_FRAMES  # 0 leaves the recording level in the frames
    pitch: PitchOptions | None = PITCH  # with it, two more columns follow the cepstra

    @classmethod
    def design(cls, sample_rate: int, settings: FeatureSettings) -> "Mfcc":
        window, hop = (round(sample_rate * ms / 1000) for ms in (settings["window_ms"], settings["hop_ms"]))
        bands, cepstra = settings["mel_bands"], settings["cepstra"]
        if bands == "auto":  # about one for each 90 mel: 24 at 8 kHz, 32 at 16 kHz
            bands = max(round(float(mel(sample_rate / 2)) / 90), 0 if cepstra == "auto" else cepstra)
        if cepstra == "auto":  # 10 and 13; finer detail would resolve the harmonics of high voices
            cepstra = min(round(0.42 * bands), 20)
        fft_size = 1 << (window - 1).bit_length()
        return cls(sample_rate, window, hop, cepstra, _mel_filters(sample_rate, fft_size, bands))

    @property
    def fft_size(self) -> int:
        return 2 * (self.filters.shape[1] - 1)

    @property
    def hop_s(self) -> float:
        return self.hop / self.sample_rate

    @property
    def first_s(self) -> float:
        return self.fft_size / 2 / self.sample_rate

    @property
    def dimensions(self) -> int:
        return self.cepstra + (PITCH_COLUMNS if self.pitch else 0)

    @cached_property
    def _taper(self) -> np.ndarray:
        """A periodic Hamming window in the middle of the FFT's span."""
        spare = self.fft_size - self.window
        return np.pad(np.hamming(self.window + 1)[:-1], (spare // 2, spare - spare // 2)).astype(np.float32)

    @cached_property
    def _basis(self) -> np.ndarray:
        return cosine_basis(self.cepstra, len(self.filters)).T.astype(np.float32)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """(samples,) -> (frames, dimensions). A clip shorter than one frame is padded to one."""
        signal = np.zeros(max(len(samples), self.fft_size), np.float32)
        signal[: len(samples)] = samples
        if self.level_frames and signal.any():
            signal /= np.abs(signal).max()
        cepstra = self._cepstra(signal.copy())
        if self.pitch is None:
            return cepstra
        times = self.times(np.arange(len(cepstra)))
        return np.hstack([cepstra, pitch_features(signal, self.sample_rate, times, self.pitch)])

    def _cepstra(self, signal: np.ndarray) -> np.ndarray:
        """It overwrites `signal`."""
        from scipy.fft import rfft

        signal[1:] -= self.preemphasis * signal[:-1]
        shape = 1 + (len(signal) - self.fft_size) // self.hop, self.fft_size
        frames = np.ndarray(shape, np.float32, signal, strides=(self.hop * signal.itemsize, signal.itemsize))
        squares = rfft(frames * self._taper).view(np.float32) ** 2
        power = (squares[:, ::2] + squares[:, 1::2]) @ self.filters.T
        decibels = 10 * np.log10(np.maximum(power, self.floor_power))
        cepstra = np.maximum(decibels, decibels.max() - self.range_db) @ self._basis
        if span := min(self.level_frames, len(cepstra)):
            cepstra[:, 0] -= np.convolve(cepstra[:, 0], np.ones(span, np.float32), "valid").max() / span
        return cepstra

    def loudness(self, frames: np.ndarray) -> np.ndarray:
        return frames[:, 0]

    def live(self, frames: np.ndarray) -> np.ndarray:
        return has_spectrum(frames[:, : self.cepstra])

    def warp_matrix(self, factor: float) -> np.ndarray:
        """The map of MFCCs that multiplies the frequencies of their smooth spectrum by `factor`."""
        bands, top = len(self.filters), self.sample_rate / 2
        hertz = np.linspace(0, top, 4001)
        centres = np.interp(np.linspace(mel(LOWEST_HZ), mel(top), bands + 2)[1:-1], mel(hertz), hertz)
        knee = KNEE * top * min(factor, 1)
        sources = np.interp(centres, [0, knee, top], [0, knee / factor, top])
        places = np.interp(mel(sources), mel(centres), np.arange(bands))
        matrix, size = np.eye(self.dimensions, self.dimensions + 1), self.cepstra
        matrix[:size, :size] = cosine_basis(size, bands) @ cosine_basis(size, bands, places).T
        return matrix

    def fields(self) -> dict[str, Any]:
        return {
            "sample_rate": self.sample_rate,
            "window": self.window,
            "hop": self.hop,
            "cepstra": self.cepstra,
            "filters": self.filters,
            "preemphasis": self.preemphasis,
            "range_db": self.range_db,
            "floor_power": self.floor_power,
            "level_frames": self.level_frames,
            "pitch": msgspec.to_builtins(self.pitch),
        }

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Mfcc":
        mfcc = cls(
            sample_rate=int(fields["sample_rate"]),
            window=int(fields["window"]),
            hop=int(fields["hop"]),
            cepstra=int(fields["cepstra"]),
            filters=np.asarray(fields["filters"], np.float32),
            preemphasis=float(fields["preemphasis"]),
            range_db=float(fields["range_db"]),
            floor_power=float(fields["floor_power"]),
            level_frames=max(int(fields["level_frames"]), 0),
            pitch=msgspec.convert(fields["pitch"], PitchOptions | None),
        )
        sizes_agree = mfcc.filters.ndim == 2 and 0 < mfcc.hop <= mfcc.window <= mfcc.fft_size
        if not (sizes_agree and 0 < mfcc.cepstra <= len(mfcc.filters) and mfcc.fft_size < mfcc.sample_rate):
            raise ValueError("its MFCC settings disagree")
        return mfcc
