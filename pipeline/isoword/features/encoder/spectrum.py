"""The short-time power spectrum that Whisper was trained on."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SAMPLE_RATE = 16_000
WINDOW = 400  # samples
HOP = 160  # samples

_TAPER = np.hanning(WINDOW + 1)[:-1].astype(np.float32)  # a periodic Hann window


def power_spectrum(samples: np.ndarray) -> np.ndarray:
    """(samples,) -> (windows, bins). Window t is centred on sample t * HOP, and there is at least one."""
    padded = np.pad(samples, WINDOW // 2, mode="reflect")
    windows = sliding_window_view(padded, WINDOW)[::HOP][: max(len(samples) // HOP, 1)]
    spectrum = np.fft.rfft(windows * _TAPER)
    return spectrum.real**2 + spectrum.imag**2
