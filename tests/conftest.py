"""A tiny corpus of tones, in which a phone is a pair of pitches."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command line sets it

import numpy as np
import pytest
import soundfile

from tones import LEXICON, RATE, say


@pytest.fixture(scope="session")
def tone_corpus(tmp_path_factory):
    """A folder with Kaldi directories train/ and test/, and lexicon.txt. Copy it before changing it."""
    root, rng = tmp_path_factory.mktemp("tones"), np.random.default_rng(0)
    (root / "lexicon.txt").write_text("".join(f"{word} {' '.join(word)}\n" for word in LEXICON))
    for part, voices in {"train": range(4), "test": range(4, 6)}.items():
        folder = root / part
        folder.mkdir()
        rows = [(f"s{v}-{i:02}", f"s{v}", word, v) for v in voices for i, word in enumerate(3 * LEXICON)]
        for name, _, word, voice in rows:
            soundfile.write(folder / f"{name}.wav", say(word, voice, rng), RATE)
        (folder / "wav.scp").write_text("".join(f"{row[0]} {row[0]}.wav\n" for row in rows))
        (folder / "utt2spk").write_text("".join(f"{row[0]} {row[1]}\n" for row in rows))
        (folder / "text").write_text("".join(f"{row[0]} {row[2]}\n" for row in rows))
    return root
