"""Mel-frequency cepstral coefficients, equal to librosa's for the same settings."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from platformdirs import user_cache_path

from isoword.files import replacing
from isoword.settings import FeatureSettings

PREEMPHASIS = 0.97
LOWEST_HZ = 60.0
RANGE_DB = 70.0  # below the utterance's loudest band; it keeps digital silence finite and near real silence
FLOOR_POWER = 1e-10


def mel(hertz: float | np.ndarray) -> np.ndarray:
    return 2595 * np.log10(1 + np.asarray(hertz) / 700)


def cosine_basis(cepstra: int, bands: int, places: np.ndarray | None = None) -> np.ndarray:
    """The orthonormal DCT-II, (cepstra, bands), or its cosines at `places` between the bands."""
    places = np.arange(bands) if places is None else places
    basis = np.sqrt(2 / bands) * np.cos(np.pi / bands * np.outer(np.arange(cepstra), places + 0.5))
    basis[0] /= np.sqrt(2)
    return basis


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
class Mfcc:
    sample_rate: int
    window: int  # samples
    hop: int  # samples
    cepstra: int
    filters: np.ndarray  # (bands, fft_size // 2 + 1); a model keeps them, so that using it needs no librosa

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

    @cached_property
    def _taper(self) -> np.ndarray:
        """A periodic Hamming window in the middle of the FFT's span."""
        spare = self.fft_size - self.window
        return np.pad(np.hamming(self.window + 1)[:-1], (spare // 2, spare - spare // 2)).astype(np.float32)

    @cached_property
    def _basis(self) -> np.ndarray:
        return cosine_basis(self.cepstra, len(self.filters)).T.astype(np.float32)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """(samples,) -> (frames, cepstra). A clip shorter than one frame is padded to one."""
        from scipy.fft import rfft

        signal = np.zeros(max(len(samples), self.fft_size), np.float32)
        signal[: len(samples)] = samples
        signal[1:] -= PREEMPHASIS * signal[:-1]
        shape = 1 + (len(signal) - self.fft_size) // self.hop, self.fft_size
        frames = np.ndarray(shape, np.float32, signal, strides=(self.hop * signal.itemsize, signal.itemsize))
        squares = rfft(frames * self._taper).view(np.float32) ** 2
        power = (squares[:, ::2] + squares[:, 1::2]) @ self.filters.T
        decibels = 10 * np.log10(np.maximum(power, FLOOR_POWER))
        return np.maximum(decibels, decibels.max() - RANGE_DB) @ self._basis
