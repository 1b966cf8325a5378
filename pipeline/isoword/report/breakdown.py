"""Where the errors fall: on which speakers and words, and between which words."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, compress, islice, zip_longest
from typing import NamedTuple

import numpy as np

from isoword.report.results import Results, Trial
from isoword.report.suspects import ANOTHER_WORD, CAUSES


class SpeakerErrors(NamedTuple):
    speaker: str
    utterances: int
    baseline_errors: int
    errors: int  # of the recommended system


class WordErrors(NamedTuple):
    word: str
    utterances: int
    errors_alone: int  # with each utterance recognised alone
    errors: int  # of the recommended system, as are the next two
    given_wrongly: int  # how often it was the answer to another word
    most_heard_as: str  # "" with no errors, or where the commonest error is no answer


class Suspect(NamedTuple):
    utterance: str
    path: str
    start: float
    end: float
    speaker: str
    part: str  # "test" if any fold tests it, or else "training"
    label: str
    heard: str
    why: str  # "" where the label explains the recording best
    evidence: float | None  # in nats; None where the label has no model


class Confusion(NamedTuple):
    said: str
    heard: str
    times_said: int
    trials: list[Trial]  # the most confident first


def speaker_errors(results: Results) -> list[SpeakerErrors]:
    """The highest error rate first. Unknown speakers are one row, named ""."""
    speakers = [utterance.speaker for utterance in results.utterances]
    before, after = (Counter(compress(speakers, results.wrong(s))) for s in (results.baseline, results.best))
    rows = [SpeakerErrors(name, n, before[name], after[name]) for name, n in Counter(speakers).items()]
    return sorted(rows, key=lambda row: (-row.errors / row.utterances, -row.baseline_errors, row.speaker))


def word_errors(results: Results) -> list[WordErrors]:
    """Each word that was said or answered, those with the most errors first."""
    said = [utterance.word for utterance in results.utterances]
    times_said = Counter(said)
    errors_alone = Counter(compress(said, results.wrong(results.single)))
    errors = Counter(compress(said, results.wrong(results.best)))
    given_wrongly: Counter[str] = Counter()
    most_heard_as: dict[str, str] = {}
    for pair in confusions(results.trials()):
        given_wrongly[pair.heard] += len(pair.trials)
        most_heard_as.setdefault(pair.said, pair.heard)
    rows = [
        WordErrors(w, times_said[w], errors_alone[w], errors[w], given_wrongly[w], most_heard_as.get(w, ""))
        for w in {*times_said, *given_wrongly} - {""}
    ]
    return sorted(rows, key=lambda row: (-row.errors_alone - row.errors, -row.given_wrongly, row.word))


def confusions(trials: Iterable[Trial]) -> list[Confusion]:
    """Each pair of the word said and another word heard, the most frequent first."""
    times_said: Counter[str] = Counter()
    pairs = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: -trial.confidence):
        times_said[trial.utterance.word] += 1
        if trial.heard != trial.utterance.word:
            pairs[trial.utterance.word, trial.heard].append(trial)
    found = [Confusion(said, heard, times_said[said], errors) for (said, heard), errors in pairs.items()]
    return sorted(found, key=lambda pair: -len(pair.trials))


def examples(pairs: Sequence[Confusion], count: int) -> list[Trial]:
    """Up to `count` errors: the first of each pair, then the second of each, and so on."""
    rounds = zip_longest(*(pair.trials for pair in pairs[:count]))
    return list(islice(filter(None, chain.from_iterable(rounds)), count))


def ranked_suspects(results: Results) -> list[Suspect]:
    """Every utterance of the corpus, the most suspect first."""
    utterances, found = results.corpus.utterances, results.suspects
    evidence, heard = found.evidence.copy(), found.heard.tolist()
    answers = {trial.utterance.id: trial.heard for trial in results.trials()}
    # The recommended system hears better than the one member that screens. Where it agrees with the label,
    # the label stands.
    for u in np.flatnonzero((found.cause == ANOTHER_WORD) & (evidence > 0)):
        if answers.get(utterances[u].id) == utterances[u].word:
            evidence[u], heard[u] = 0, utterances[u].word

    rows = []
    for u in np.argsort(-evidence, kind="stable").tolist():
        utterance, nats = utterances[u], float(evidence[u])
        row = Suspect(
            utterance=utterance.id,
            path=utterance.source,
            start=round(utterance.start_s, 3),
            end=round(utterance.start_s + utterance.duration_s, 3),
            speaker=utterance.speaker,
            part="test" if utterance.id in answers else "training",
            label=utterance.word,
            heard=heard[u],
            why=CAUSES[found.cause[u]] if nats > 0 else "",
            evidence=None if math.isnan(nats) else round(nats, 1),
        )
        rows.append(row)
    return rows
