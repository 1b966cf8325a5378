"""Corpora of synthetic words, whose phones are pairs of tones."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile

RATE, PHONES, A_SPEAKER = 8000, 40, 40
NOISE = 0.03  # its deviation


def generate(folder: Path, *, words: int, train: int, test: int) -> None:
    """One-second utterances of random words, in Kaldi directories, with a lexicon."""
    rng = np.random.default_rng(0)
    pitches = np.column_stack([rng.uniform(250, 900, PHONES), rng.uniform(1000, 3200, PHONES)])
    lexicon = [rng.integers(PHONES, size=rng.integers(3, 8)) for _ in range(words)]
    folder.mkdir()
    (folder / "lexicon.txt").write_text(
        "".join(f"w{w} {' '.join(f'p{p}' for p in way)}\n" for w, way in enumerate(lexicon))
    )
    for part, count in {"train": train, "test": test}.items():
        (folder / part).mkdir()
        files, said = defaultdict(list), rng.permutation(count) % words
        for first in range(0, count, A_SPEAKER):
            speaker, voice, takes = (
                f"{part}{first:07}",
                rng.uniform(0.9, 1.1),
                said[first : first + A_SPEAKER],
            )
            audio = rng.standard_normal((len(takes), RATE), np.float32) * NOISE
            for take, word in enumerate(takes):
                tones = pitches[lexicon[word]] * voice * rng.normal(1, 0.06, (len(lexicon[word]), 2))
                phase = np.cumsum(np.repeat(tones, rng.integers(600, 1000, len(tones)), axis=0), axis=0)
                audio[take, 800 : 800 + len(phase)] += 0.2 * np.sin(
                    (2 * np.pi / RATE * phase).astype("f")
                ).sum(axis=1)
                files["text"].append(f"{speaker}-{take} w{word}")
                files["utt2spk"].append(f"{speaker}-{take} {speaker}")
                files["segments"].append(f"{speaker}-{take} {speaker} {take} {take + 1}")
            soundfile.write(folder / part / f"{speaker}.wav", audio.ravel(), RATE)
            files["wav.scp"].append(f"{speaker} {speaker}.wav")
        for name, lines in files.items():
            (folder / part / name).write_text("\n".join(lines) + "\n")
