"""The sample rate of a model: the highest, up to 16 kHz, whose band most training recordings share."""

from collections import Counter, defaultdict

import numpy as np

from isoword.corpus.findings import Findings
from isoword.settings import CorpusSettings

MAX_AUTO_RATE = 16_000
TELEPHONE_RATE = 8000
# A lower rate costs every utterance its upper band, so it takes this share of them to lower it.
LOW_RATE_SHARE = 0.25
PROBES = 100  # about this many utterances have their spectrum examined
FRAME_S = 0.032
# Audio that was once at 8 kHz has a cliff between these bands, far steeper than the slope of speech.
BELOW_HZ, ABOVE_HZ, CLIFF_DB = (2400, 3400), (4700, 5400), 35
NARROW_SHARE = 0.9  # wideband words with no fricative can have such a cliff too


class Bands:
    """What the utterances seen so far say about the band. `expected` is how many will train the model."""

    def __init__(self, expected: int) -> None:
        self._stride = expected // PROBES + 1
        self._rates: Counter[int] = Counter()
        self._examples: dict[int, str] = {}
        self._training: dict[int, list[str]] = defaultdict(list)  # each rate's utterances, by their sources
        self._seen = 0
        self._narrow: list[bool] = []

    def add(self, samples: np.ndarray, rate: int, *, source: str, trains: bool = True) -> None:
        """Only an utterance that `trains` has a say, so that a model doesn't depend on its test set."""
        self._rates[rate] += 1
        self._examples.setdefault(rate, source)
        if not trains:
            return
        self._training[rate].append(source)
        if self._seen % self._stride == 0 and rate > 2 * ABOVE_HZ[1] and len(samples) >= FRAME_S * rate:
            self._narrow.append(_has_cliff(samples, rate))
        self._seen += 1

    def choose_rate(self, settings: CorpusSettings, findings: Findings) -> int:
        rate = settings["sample_rate"]
        if rate == "auto":
            rate = min(self._usual_rate(), MAX_AUTO_RATE)
            if rate > TELEPHONE_RATE and sum(self._narrow) > NARROW_SHARE * len(self._narrow):
                rate = TELEPHONE_RATE
                findings.notes.append(f"The audio holds nothing above 4 kHz, so it is read at {rate} Hz.")
        lowest = min(self._rates, default=rate)
        if len(self._rates) > 1:
            mix = ", ".join(f"{uses:,} at {each} Hz" for each, uses in sorted(self._rates.items()))
            findings.notes.append(
                f"The utterances have mixed sample rates ({mix}), and are resampled to {rate} Hz. "
                f"The lowest is that of {self._examples[lowest]}."
            )
        elif rate > lowest:
            findings.notes.append(f"The audio has only {lowest} Hz, and is resampled to {rate} Hz.")
        return rate

    def _usual_rate(self) -> int:
        """The lowest rate that enough utterances, from more than one recording, don't exceed."""
        sources: list[str] = []
        for rate in sorted(self._training):
            sources += self._training[rate]
            if len(sources) >= LOW_RATE_SHARE * self._seen and len(set(sources)) > 1:
                return rate
        return max(self._training or self._rates, default=MAX_AUTO_RATE)


def _has_cliff(samples: np.ndarray, rate: int) -> bool:
    size = round(FRAME_S * rate)
    frames = samples[: len(samples) // size * size].reshape(-1, size) * np.hanning(size)
    power, hz = (np.abs(np.fft.rfft(frames)) ** 2).sum(axis=0), np.fft.rfftfreq(size, 1 / rate)
    below, above = (power[(low < hz) & (hz < high)].mean() for low, high in (BELOW_HZ, ABOVE_HZ))
    return bool(above < below * 10 ** (-CLIFF_DB / 10))
