"""How suspect each recording is, and the file that holds it. `screening` finds it out."""

from dataclasses import dataclass

import numpy as np

from isoword.report.array_file import ArrayFile

CAUSES = ("another word", "cut short", "no word")
ANOTHER_WORD, CUT_SHORT, NO_WORD = range(len(CAUSES))


@dataclass(frozen=True)
class Suspects(ArrayFile):
    """Each array is (utterances,), in the order of the corpus."""

    evidence: np.ndarray  # in nats; above 0 where a rival wins, and NaN where the label has no model
    cause: np.ndarray  # the best rival, as an index into CAUSES
    heard: np.ndarray  # the likeliest word, or "" where no word can produce the utterance
