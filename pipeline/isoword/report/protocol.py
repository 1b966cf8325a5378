"""Running the corrections on every word list of every fold, and pooling the answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from isoword.corpus.manifest import Corpus
from isoword.decoding.correction import correct
from isoword.decoding.scores import Scores
from isoword.report.outcomes import NO_ANSWER, Outcomes, tested
from isoword.report.wordlists import word_lists


@dataclass(frozen=True)
class Task:
    """One word list in one fold. A distractor's utterances take part, but count in their own list."""

    rows: np.ndarray  # the fold's utterances of the list's words
    words: np.ndarray  # the list, as columns of the score matrix
    counted: np.ndarray  # (rows,) whether the utterance's answer counts here

    def block(self, loglik: np.ndarray) -> np.ndarray:
        whole = loglik.shape == (len(self.rows), len(self.words))
        return loglik if whole else loglik[np.ix_(self.rows, self.words)]

    def answers(self, labels: np.ndarray) -> np.ndarray:
        """Turn (..., rows) indexes into the list into (..., counted) indexes into the vocabulary."""
        labels = labels[..., self.counted]
        return np.where(labels < 0, NO_ANSWER, self.words[labels])


def tasks(truth: np.ndarray, words: int, size: int, *, seed: int) -> Iterator[Task]:
    """Deal a fold's utterances into lists by their true words, (utterances,)."""
    for word_list in word_lists(words, size, seed=seed):
        rows = np.flatnonzero(np.isin(truth, word_list.words))
        counted = np.isin(truth[rows], word_list.counted)
        if counted.any():
            yield Task(rows, word_list.words, counted)


def evaluate(
    corpus: Corpus,
    folds: Iterable[Scores],
    *,
    sizes: Sequence[int],
    corrections: Sequence[str],
    iterated: Sequence[str],
    iterations: int,
    priors: np.ndarray | None,
    games: int,
    seed: int,
) -> Outcomes:
    """Give each task its own first pass and bias. The last of `sizes` is the whole vocabulary."""
    utterances, truth = tested(corpus)
    place = {utterance.id: i for i, utterance in enumerate(utterances)}
    labels = np.full((len(corrections), len(sizes), len(truth)), NO_ANSWER, np.min_scalar_type(-sizes[-1]))
    confidence = np.zeros((len(corrections), len(truth)), dtype=np.float32)
    cycle = np.zeros(confidence.shape, dtype=bool)
    right = np.zeros((len(iterated), len(sizes), iterations), dtype=np.int64)

    for scores in folds:
        places = np.array([place[name] for name in scores.utterances.tolist()], dtype=np.intp)
        for s, size in enumerate(sizes):
            for task in tasks(truth[places], sizes[-1], size, seed=seed):
                if priors is not None and not priors[task.words].any():
                    continue  # no word of this list is allowed, so there are no answers
                counted = places[task.rows[task.counted]]
                decide = partial(
                    correct,
                    task.block(scores.loglik),
                    speakers=scores.speakers[task.rows],
                    priors=None if priors is None else priors[task.words],
                    scale=scores.scale[task.rows],
                    games=games,
                    seed=seed,
                )
                for c, bias in enumerate(corrections):
                    decision = decide(bias=bias)
                    labels[c, s, counted] = task.answers(decision.labels)
                    if size == sizes[-1]:
                        confidence[c, counted], cycle[c, counted] = decision.confidence, decision.cycle
                    del decision  # it holds copies of the scores, which must not pile up
                for c, bias in enumerate(iterated):
                    history = decide(bias=bias, iterations=iterations).history
                    right[c, s] += (task.answers(history) == truth[counted]).sum(axis=1)

    return Outcomes(
        corrections=np.array(corrections, dtype=str),
        sizes=np.array(sizes),
        labels=labels,
        confidence=confidence,
        cycle=cycle,
        iterated=np.array(iterated, dtype=str),
        iteration_errors=len(truth) - right,
    )
