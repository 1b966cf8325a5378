"""How suspect each recording is, and the file that holds it. `screening` finds it out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from isoword.files import replacing

CAUSES = ("another word", "cut short", "no word")
ANOTHER_WORD, CUT_SHORT, NO_WORD = range(len(CAUSES))


@dataclass(frozen=True)
class Suspects:
    """Each array is (utterances,), in the order of the corpus. The file is a NumPy .npz of them."""

    evidence: np.ndarray  # in nats; above 0 where a rival wins, and NaN where the label has no model
    cause: np.ndarray  # the best rival, as an index into CAUSES
    heard: np.ndarray  # the likeliest word, or "" where no word can produce the utterance

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            np.savez(partial, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Suspects":
        with np.load(path) as arrays:
            return cls(**arrays)
