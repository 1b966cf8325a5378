"""Evaluating one system: each correction on every word list of every fold, with the answers pooled."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from isoword.corpus.manifest import Corpus
from isoword.decoding.correction import Decision, bias_names, correct
from isoword.decoding.decide import decide
from isoword.decoding.scores import Scores
from isoword.report import systems
from isoword.report.outcomes import NO_ANSWER, Outcomes, tested
from isoword.report.systems import System
from isoword.report.wordlists import vocabulary_sizes, word_lists
from isoword.settings import Config

BOUNDED_BIASES = ("sign", "tanh", "atan", "sigmoid")


@dataclass(frozen=True)
class Task:
    """One word list in one fold. A distractor's utterances take part, but count in their own list."""

    rows: np.ndarray  # the fold's utterances of the list's words
    words: np.ndarray  # the list, as columns of the score matrix
    counted: np.ndarray  # (rows,) whether the utterance's answer counts here

    def block(self, scores: Scores) -> Scores:
        if scores.loglik.shape == (len(self.rows), len(self.words)):
            return scores
        by_row = {name: x[self.rows] for name, x in vars(scores).items() if name not in ("loglik", "words")}
        return Scores(scores.loglik[np.ix_(self.rows, self.words)], words=scores.words[self.words], **by_row)

    def answers(self, labels: np.ndarray) -> np.ndarray:
        """Turn (..., rows) indexes into the list into (..., counted) indexes into the vocabulary."""
        labels = labels[..., self.counted]
        return np.where(labels < 0, NO_ANSWER, self.words[labels])


def tasks(truth: np.ndarray, words: int, size: int, *, seed: int) -> Iterator[Task]:
    """Deal a fold's utterances into lists by their true words, (utterances,).

    The whole vocabulary takes every utterance, whatever its word.
    """
    if size == words:
        yield Task(np.arange(len(truth)), np.arange(words), np.ones(len(truth), bool))
        return
    for word_list in word_lists(words, size, seed=seed):
        rows = np.flatnonzero(np.isin(truth, word_list.words))
        counted = np.isin(truth[rows], word_list.counted)
        if counted.any():
            yield Task(rows, word_list.words, counted)


def evaluate(
    corpus: Corpus, config: Config, system: System, folds: Iterable[Scores], *, priors: np.ndarray | None
) -> Outcomes:
    """From a first pass's scores in each test fold. Each task gets its own first pass and bias."""
    utterances, truth = tested(corpus)
    place = {utterance.id: i for i, utterance in enumerate(utterances)}
    sizes = vocabulary_sizes(len(corpus.choices), config["report"]["sizes"])
    corrections = _corrections(config, system)
    iterated, iterations = _iterated(config, system, corrections), config["correction"]["iterations"]

    labels = np.full((len(corrections), len(sizes), len(truth)), NO_ANSWER, np.min_scalar_type(-sizes[-1]))
    confidence = np.zeros((len(corrections), len(truth)), dtype=np.float32)
    cycle = np.zeros(confidence.shape, dtype=bool)
    right = np.zeros((len(iterated), len(sizes), iterations), dtype=np.int64)
    for scores in folds:
        places = np.array([place[name] for name in scores.utterances.tolist()], dtype=np.intp)
        for s, size in enumerate(sizes):
            for task in tasks(truth[places], sizes[-1], size, seed=config["seed"]):
                weights = None if priors is None else priors[task.words]
                if weights is not None and not weights.any():
                    continue  # no word of this list is allowed, so there are no answers
                counted = places[task.rows[task.counted]]
                decider = _Decider(task.block(scores), weights, config)
                for c, bias in enumerate(corrections):
                    decision = decider.first(system.corrected(bias))
                    labels[c, s, counted] = task.answers(decision.labels)
                    if size == sizes[-1]:
                        confidence[c, counted], cycle[c, counted] = decision.confidence, decision.cycle
                    first = decision.labels
                    del decision  # it holds copies of the scores, which must not pile up
                    if bias in iterated:
                        history = task.answers(decider.iterate(bias, first, iterations))
                        right[iterated.index(bias), s] += (history == truth[counted]).sum(axis=1)

    return Outcomes(
        corrections=np.array(corrections, dtype=str),
        sizes=np.array(sizes),
        labels=labels,
        confidence=confidence,
        cycle=cycle,
        iterated=np.array(iterated, dtype=str),
        iteration_errors=len(truth) - right,
    )


class _Decider:
    """The decisions on one task's scores."""

    def __init__(self, scores: Scores, priors: np.ndarray | None, config: Config) -> None:
        games, seed = config["correction"]["games"], config["seed"]
        self._as_users_get_them = (systems.best(config), systems.single(config))
        self._decide = partial(decide, scores, priors=priors, games=games, seed=seed)
        self._correct = partial(
            correct,
            scores.loglik,
            speakers=scores.speakers,
            scale=scores.scale,
            priors=priors,
            games=games,
            seed=seed,
        )

    def first(self, system: System) -> Decision:
        """The papers' systems are always corrected, where `decide` needs named speakers for that."""
        if system in self._as_users_get_them:
            return self._decide(correction=system.correction)
        return self._correct(bias=system.correction)

    def iterate(self, bias: str, first: np.ndarray, iterations: int) -> np.ndarray:
        """(iterations, rows) the labels after each iteration, going on from those of the `first`."""
        return np.vstack([first, self._correct(bias=bias, start=first, iterations=iterations - 1).history])


def _corrections(config: Config, system: System) -> list[str]:
    if system.adaptation == "single":
        return ["none"]
    return list(dict.fromkeys([*bias_names(config["correction"]), config["recommended"]["correction"]]))


def _iterated(config: Config, system: System, corrections: Sequence[str]) -> list[str]:
    """Only MLE's are. The printed biases bounded by one nat hardly differ, so one stands for them all."""
    if system != System("mle") or config["correction"]["iterations"] == 1:
        return []
    bounded = [name for name in corrections if name.partition("-")[0] in BOUNDED_BIASES]
    return [*bounded[-1:], *(name for name in corrections if name not in ("none", *bounded))]
