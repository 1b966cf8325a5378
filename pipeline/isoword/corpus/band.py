"""The sample rate of a run: the highest, up to 16 kHz, whose band all the recordings share."""

from collections import Counter

import numpy as np

from isoword.corpus.findings import Findings
from isoword.settings import CorpusSettings

MAX_AUTO_RATE = 16_000
TELEPHONE_RATE = 8000
FRAME_S = 0.032
# Audio that was once at 8 kHz has a cliff between these bands, far steeper than the slope of speech.
BELOW_HZ, ABOVE_HZ, CLIFF_DB = (2400, 3400), (4700, 5400), 35
NARROW_SHARE = 0.9  # wideband words with no fricative can have such a cliff too


class Bands:
    """What the utterances seen so far say about the band."""

    def __init__(self) -> None:
        self._rates: Counter[int] = Counter()
        self._examples: dict[int, str] = {}
        self._narrow: list[bool] = []

    def add(self, samples: np.ndarray, rate: int, *, source: str, probe: bool) -> None:
        self._rates[rate] += 1
        self._examples.setdefault(rate, source)
        if probe and rate > 2 * ABOVE_HZ[1] and len(samples) >= FRAME_S * rate:
            self._narrow.append(_has_cliff(samples, rate))

    def choose_rate(self, settings: CorpusSettings, findings: Findings) -> int:
        lowest = min(self._rates, default=MAX_AUTO_RATE)
        rate = settings["sample_rate"]
        if rate == "auto":
            rate = min(lowest, MAX_AUTO_RATE)
            if rate > TELEPHONE_RATE and sum(self._narrow) > NARROW_SHARE * len(self._narrow):
                rate = TELEPHONE_RATE
                findings.notes.append(f"The audio holds nothing above 4 kHz, so it is read at {rate} Hz.")
        if len(self._rates) > 1:
            mix = ", ".join(f"{uses:,} at {each} Hz" for each, uses in sorted(self._rates.items()))
            findings.notes.append(
                f"The utterances have mixed sample rates ({mix}), and are resampled to {rate} Hz. "
                f"The lowest is that of {self._examples[lowest]}."
            )
        if rate > lowest:
            findings.notes.append(f"corpus.sample_rate is {rate}, but some audio has only {lowest} Hz.")
        return rate


def _has_cliff(samples: np.ndarray, rate: int) -> bool:
    size = round(FRAME_S * rate)
    frames = samples[: len(samples) // size * size].reshape(-1, size) * np.hanning(size)
    power, hz = (np.abs(np.fft.rfft(frames)) ** 2).sum(axis=0), np.fft.rfftfreq(size, 1 / rate)
    below, above = (power[(low < hz) & (hz < high)].mean() for low, high in (BELOW_HZ, ABOVE_HZ))
    return bool(above < below * 10 ** (-CLIFF_DB / 10))
