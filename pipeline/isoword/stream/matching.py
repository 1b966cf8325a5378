"""Matching the sounds of a recording, in order, to the prompts that were read out.

A hidden Markov model steps through the sounds, and its state is the number of prompts that are done. Each
sound is the next prompt, a later one, the last one again, or no prompt at all. The forward-backward algorithm
gives each of these its probability, so a stretch that could be shifted either way shows itself.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

BAND = 400  # states are kept around the likeliest; so at most half as many prompts can be skipped at once
SKIP_GOES_ON = 0.2  # the chance that the prompt after a skipped one is skipped too
PAGE_SHARE, PAGE_GOES_ON = 0.01, 0.97  # a few skips are of a page, or are the list's unread start or end
UNLIKELY = 1e-4  # less probable matches are not reported

Fit = Callable[[int, np.ndarray], np.ndarray]
"""The log odds that a sound is each of some prompts rather than none, from their indexes."""


class Matches(NamedTuple):
    """Every pair of a sound and a prompt that may belong together, in the order of the sounds."""

    sound: np.ndarray
    prompt: np.ndarray
    probability: np.ndarray
    log_evidence: float  # of the whole recording, against none of its sounds being a prompt


def match(fit: Fit, *, sounds: int, prompts: int, slip: float) -> Matches:
    """`slip` is the chance that a prompt is skipped, and also that it is repeated."""
    size, log_slip = min(BAND, prompts + 1), np.log(slip)

    def fits(sound: int, first: int) -> np.ndarray:
        """For the band of states from `first`: state n has just heard prompt n - 1, and state 0 none."""
        states = np.arange(first, first + size)
        return np.where(states > 0, fit(sound, np.maximum(states - 1, 0)), -np.inf)

    # Forward. `heard[i]` holds the paths on which sound i is a prompt, and `waiting` those on which it isn't.
    heard, firsts = np.empty((sounds, size)), np.zeros(sounds + 1, int)
    total = np.where(np.arange(size) == 0, 0.0, -np.inf)
    for i in range(sounds):
        firsts[i + 1] = np.clip(firsts[i] + total.argmax() - size // 2, firsts[i], prompts + 1 - size)
        waiting = _shifted(total, firsts[i + 1] - firsts[i])
        heard[i] = fits(i, firsts[i + 1]) + _advanced(waiting, log_slip)
        total = np.logaddexp(waiting, heard[i])

    unread = prompts - np.arange(firsts[-1], firsts[-1] + size)
    rest = np.where(unread > 0, log_slip + np.logaddexp(*_skip_lengths(unread)), 0.0)
    log_evidence = float(np.logaddexp.reduce(total + rest))

    # Backward. `rest` holds the paths from each state after sound i to the end.
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
    for i in reversed(range(sounds)):
        probability = np.exp(heard[i] + rest - log_evidence)
        (likely,) = np.nonzero(probability > UNLIKELY)
        found.append((np.full(len(likely), i), firsts[i + 1] + likely - 1, probability[likely]))
        onward = _advanced((fits(i, firsts[i + 1]) + rest)[::-1], log_slip)[::-1]
        rest = _shifted(np.logaddexp(rest, onward), firsts[i] - firsts[i + 1])
    sound, prompt, probability = map(np.concatenate, zip(*reversed(found), strict=True))
    return Matches(sound, prompt, probability, log_evidence)


def _advanced(before: np.ndarray, log_slip: float) -> np.ndarray:
    """The log weight of each state after one more word: a repeat, the next prompt, or one after a skip."""
    slips, states = before, np.arange(len(before))
    for first, goes_on in zip(_skip_lengths(1), (SKIP_GOES_ON, PAGE_GOES_ON), strict=True):
        decay = states * np.log(goes_on)  # lets one running sum cover skips of every length
        slips = np.logaddexp(slips, first + _shifted(np.logaddexp.accumulate(before - decay) + decay, -2))
    return np.logaddexp(_shifted(before, -1), log_slip + slips)


def _skip_lengths(length: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """The log probabilities that a skip is of this many prompts, as a short skip and as a page."""
    short = np.log((1 - PAGE_SHARE) * (1 - SKIP_GOES_ON)) + (length - 1) * np.log(SKIP_GOES_ON)
    page = np.log(PAGE_SHARE * (1 - PAGE_GOES_ON)) + (length - 1) * np.log(PAGE_GOES_ON)
    return short, page


def _shifted(values: np.ndarray, by: int) -> np.ndarray:
    """`values[n + by]` at each n, and minus infinity where there is none."""
    shifted = np.full(len(values), -np.inf)
    if by >= 0:
        shifted[: len(values) - by] = values[by:]
    else:
        shifted[-by:] = values[:by]
    return shifted
