"""Synthetic words made of tones. A word's letters are its phones."""

import numpy as np

RATE = 8000
PHONES = {"a": (700, 1200), "e": (450, 1900), "i": (280, 2400), "o": (420, 800), "s": (2900, 3400)}
LEXICON = ["ase", "eso", "ias", "oi", "sai", "seo", "oase", "ie"]
VOICES = [0.95, 1.0, 1.05, 0.98, 1.03, 0.96]


def say(word, voice, rng, *, noise=0.02, silence_s=0.1):
    parts = []
    for phone in word:
        time = np.arange(round(RATE * rng.uniform(0.08, 0.14))) / RATE
        pitches = np.array(PHONES[phone]) * VOICES[voice] * rng.uniform(0.97, 1.03, 2)
        parts.append(0.2 * np.sin(2 * np.pi * pitches[:, None] * time).sum(axis=0))
    signal = np.pad(np.concatenate(parts), round(RATE * silence_s))
    return (signal + rng.normal(0, noise, len(signal))).astype(np.float32)
