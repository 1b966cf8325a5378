"""The rows of a table of answers."""

from typing import NamedTuple

from isoword.decoding.correction import Decision
from isoword.decoding.scores import Scores


class Answer(NamedTuple):
    utterance: str
    word: str  # "" where no word has a score
    confidence: float
    cycle: int  # 0 or 1


def answer_rows(scores: Scores, decision: Decision) -> list[Answer]:
    words = [*scores.words.tolist(), ""]  # the label -1 is no word
    columns = (scores.utterances, decision.labels, decision.confidence, decision.cycle)
    return [
        Answer(name, words[label], round(confidence, 4), int(cycle))
        for name, label, confidence, cycle in zip(*(column.tolist() for column in columns), strict=True)
    ]
