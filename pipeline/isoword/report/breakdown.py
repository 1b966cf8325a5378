"""Where the errors fall: on which speakers, and between which words."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

from isoword.report.results import Answer, Results


class SpeakerErrors(NamedTuple):
    speaker: str
    utterances: int
    baseline_errors: int
    errors: int  # of the recommended system


class Confusion(NamedTuple):
    said: str
    heard: str
    times_said: int
    answers: list[Answer]  # the most confident first


def speaker_errors(results: Results) -> list[SpeakerErrors]:
    """The highest error rate first. Unknown speakers are one row, named ""."""
    speakers = [utterance.speaker for utterance in results.utterances]
    before, after = (Counter(compress(speakers, results.wrong(s))) for s in (results.baseline, results.best))
    rows = [SpeakerErrors(name, n, before[name], after[name]) for name, n in Counter(speakers).items()]
    return sorted(rows, key=lambda row: (-row.errors / row.utterances, -row.baseline_errors, row.speaker))


def confusions(answers: Iterable[Answer]) -> list[Confusion]:
    """Each pair of the word said and another word heard, the most frequent first."""
    times_said: Counter[str] = Counter()
    pairs = defaultdict(list)
    for answer in sorted(answers, key=lambda answer: -answer.confidence):
        times_said[answer.utterance.word] += 1
        if answer.heard != answer.utterance.word:
            pairs[answer.utterance.word, answer.heard].append(answer)
    found = [Confusion(said, heard, times_said[said], errors) for (said, heard), errors in pairs.items()]
    return sorted(found, key=lambda pair: -len(pair.answers))
