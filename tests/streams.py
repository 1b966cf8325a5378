"""Long recordings of synthetic words, with the times at which they are said."""

import numpy as np

from tones import RATE, say


def stream_of(words, *, seed=0, pauses=(0.7, 1.2), noise=0.02, voice=4):
    """The samples, and the (start_s, end_s) of each word. A word may also be given as samples."""
    rng = np.random.default_rng(seed)
    parts, spans, at = [], [], 0
    for word in words:
        pause = np.zeros(round(rng.uniform(*pauses) * RATE))
        said = say(word, voice, rng, noise=0, silence_s=0) if isinstance(word, str) else word
        parts += [pause, said]
        at += len(pause) + len(said)
        spans.append(((at - len(said)) / RATE, at / RATE))
    samples = np.concatenate([*parts, np.zeros(RATE)])
    return (samples + rng.normal(0, noise, len(samples))).astype(np.float32), spans


def cough(seed=0):
    """A burst of noise as loud and as long as a word."""
    return np.random.default_rng(seed).normal(0, 0.35, RATE // 3) * np.linspace(1, 0.3, RATE // 3)


def click():
    return 0.9 * np.exp(-np.arange(40) / 8) * (-1) ** (np.arange(40) // 2)


def pieces(samples, size):
    return [samples[first : first + size] for first in range(0, len(samples), size)]
