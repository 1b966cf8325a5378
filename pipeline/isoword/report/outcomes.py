"""One system's answers under every correction at every vocabulary size, and their file."""

from dataclasses import dataclass

import numpy as np

from isoword.corpus.manifest import Corpus, Utterance
from isoword.report.array_file import ArrayFile

NO_ANSWER = -1
NOT_A_CHOICE = -2  # the true word of an utterance, when the list of choices lacks it


@dataclass(frozen=True)
class Outcomes(ArrayFile):
    """Utterances are in the order of `tested`."""

    corrections: np.ndarray  # (corrections,) names
    sizes: np.ndarray  # (sizes,) ascending; the last is the whole vocabulary
    labels: np.ndarray  # (corrections, sizes, utterances) indexes into Corpus.choices, or NO_ANSWER
    confidence: np.ndarray  # (corrections, utterances) at the whole vocabulary
    cycle: np.ndarray  # (corrections, utterances) at the whole vocabulary
    iterated: np.ndarray  # (iterated,) names of the corrections that were iterated
    iteration_errors: np.ndarray  # (iterated, sizes, iterations) counts


def tested(corpus: Corpus) -> tuple[list[Utterance], np.ndarray]:
    """The test utterances of all folds in order of id, and the index of each one's word in the choices."""
    utterances = [corpus.utterances[i] for i in sorted(i for fold in corpus.folds for i in fold.test)]
    column = {word: i for i, word in enumerate(corpus.choices)}
    truth = [column.get(utterance.word, NOT_A_CHOICE) for utterance in utterances]
    return utterances, np.array(truth, dtype=np.int32)
