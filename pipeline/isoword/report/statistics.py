"""Intervals and paired tests that take the speaker, not the utterance, as the independent unit."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit

TAIL = 0.025  # on each side of a 95% interval


class Rate(NamedTuple):
    errors: int
    utterances: int
    low: float  # the 95% interval, in %
    high: float

    @property
    def percent(self) -> float:
        return 100 * self.errors / self.utterances


class Comparison(NamedTuple):
    mended: int  # utterances that only the baseline gets wrong
    broken: int  # utterances that only the other system gets wrong
    p_utterances: float  # McNemar's exact test
    p_speakers: float | None  # the exact test over speakers; None with only one


def error_rate(wrong: np.ndarray, groups: np.ndarray) -> Rate:
    """The Korn-Graubard interval: Clopper-Pearson's, on the effective number of utterances.

    `wrong` and `groups` are (utterances,).
    """
    p = wrong.mean()
    n = _effective_utterances(np.bincount(groups, wrong), np.bincount(groups))
    low = betaincinv(n * p, n * (1 - p) + 1, TAIL) if p > 0 else 0
    high = betaincinv(n * p + 1, n * (1 - p), 1 - TAIL) if p < 1 else 1
    return Rate(int(wrong.sum()), len(wrong), 100 * float(low), 100 * float(high))


def _effective_utterances(errors: np.ndarray, counts: np.ndarray) -> float:
    """How many independent utterances would give the variance seen between speakers: at most all."""
    n, speakers = counts.sum(), len(counts)
    p = errors.sum() / n
    spread = np.sum((errors - p * counts) ** 2)
    if speakers in (1, n) or spread == 0:
        return n
    variance = speakers / (speakers - 1) * spread / n**2
    few_speakers = (stdtrit(n - 1, TAIL) / stdtrit(speakers - 1, TAIL)) ** 2
    return min(n, p * (1 - p) / variance * few_speakers)


def compare(baseline: np.ndarray, wrong: np.ndarray, groups: np.ndarray) -> Comparison:
    """Test two systems' errors on the same utterances. All three arrays are (utterances,)."""
    gain = baseline.astype(int) - wrong
    by_speaker = np.bincount(groups, gain).astype(int)
    return Comparison(
        mended=int(np.sum(gain > 0)),
        broken=int(np.sum(gain < 0)),
        p_utterances=sign_flip_test(gain),
        p_speakers=sign_flip_test(by_speaker) if len(by_speaker) > 1 else None,
    )


def sign_flip_test(gains: np.ndarray) -> float:
    """The exact chance that integer `gains`, each given a random sign, sum to as far from 0 as they do.

    The sum of those that come out positive has the generating function prod((1 + z^|gain|) / 2).
    Its values at the roots of unity give the whole distribution, to about 1e-12.
    """
    total = int(np.abs(gains).sum())
    angle = -2 * np.pi * np.fft.rfftfreq(total + 1)
    spectrum = np.exp(0.5j * total * angle)
    for size, count in zip(*np.unique(np.abs(gains), return_counts=True), strict=True):
        spectrum *= np.cos(size * angle / 2) ** count
    chance = np.fft.irfft(spectrum, total + 1)
    extreme = np.abs(2 * np.arange(total + 1) - total) >= abs(gains.sum())
    return float(np.clip(chance[extreme].sum(), 0, 1))
