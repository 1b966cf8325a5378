"""The two-pass intransitive correction of Ji and Bilmes, on any matrix of log-likelihoods."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from isoword.decoding.balance import balanced
from isoword.decoding.batch import Batch
from isoword.decoding.bias import PRINTED, pooled, printed, sigmoid
from isoword.decoding.contest import Contest, blocks
from isoword.decoding.tournament import tournament
from isoword.errors import IsowordError
from isoword.settings import CorrectionSettings

Bias = Callable[[Batch, np.ndarray], Contest]
"""From a batch and the labels of the pass before, to the contest that the next pass decides."""


def _auto(batch: Batch, labels: np.ndarray) -> Contest:
    from isoword.decoding.auto_bias import auto  # it needs Numba, which is slow to import

    return auto(batch, labels)


BIASES: dict[str, Bias] = {
    "none": lambda batch, labels: Contest.unbiased(batch.scores),
    **{name: printed(f) for name, f in PRINTED.items()},
    "pooled": pooled,
    "auto": _auto,
    "balanced": lambda batch, labels: balanced(batch),
}
LEAST_MARGIN = 1e-5  # nats by which a winner's posterior leads, even in a tie or a cycle


@dataclass(frozen=True)
class Decision:
    """The corrected answers. A row with no finite score has the label -1 and the confidence 0."""

    history: np.ndarray  # (iterations, utterances) the labels after each iteration
    cycle: np.ndarray  # (utterances,) whether no word beat or tied all the others
    _batch: Batch = field(repr=False)
    _contest: Contest = field(repr=False)
    presence: np.ndarray | float = 1.0  # (utterances,) the probability that any of the words was said
    agreement: np.ndarray | float = 1.0  # (utterances,) below 1 where only adaptation speaks for the answer

    @property
    def labels(self) -> np.ndarray:
        """(utterances,) the column of each winner."""
        return self.history[-1]

    @property
    def trust(self) -> np.ndarray:
        """(utterances,) the factor that turns any word's posterior into a confidence."""
        return np.broadcast_to(np.float32(self.presence * self.agreement), len(self.labels))

    @cached_property
    def confidence(self) -> np.ndarray:
        """(utterances,) the probability that each winner is right."""
        confidence = np.zeros(len(self.labels), dtype=np.float32)
        for block in blocks(len(self._batch.rows), len(self._batch.columns)):
            confidence[self._batch.rows[block]] = self._posteriors(block).max(axis=1)
        return confidence * self.trust

    def posteriors(self) -> np.ndarray:
        """(utterances, words) from the winner's margin over each word. Uniform where there is no winner."""
        words = len(self._batch.columns)
        posteriors = np.full((len(self.labels), words), 1 / words, dtype=np.float32)
        for block in blocks(len(self._batch.rows), words):
            posteriors[self._batch.rows[block]] = self._posteriors(block)
        return posteriors

    def _posteriors(self, block: slice) -> np.ndarray:
        batch = self._batch
        winners = self.labels[batch.rows[block]]
        margins = self._contest.margins(np.arange(len(batch.rows))[block], batch.columns[winners])
        odds = np.exp(-np.maximum(batch.scale[block] * margins, LEAST_MARGIN)).take(batch.columns, axis=1)
        odds[np.arange(len(winners)), winners] = 1
        return odds / odds.sum(axis=1, keepdims=True)


def correct(
    loglik: ArrayLike,
    *,
    speakers: ArrayLike | None = None,
    bias: str = "auto",
    priors: ArrayLike | None = None,
    scale: ArrayLike = 1.0,
    games: int = 1000,
    iterations: int = 1,
    seed: int = 0,
    start: np.ndarray | None = None,
) -> Decision:
    """Label each row by its best score, estimate a bias from those labels, and decide again.

    loglik: (utterances, words) log-likelihoods; -inf where a word is impossible.
    speakers: (utterances,) names; "" where unknown. Only `auto` uses them.
    bias: none, sign, tanh, atan, sigmoid-BETA, kl, pooled, auto or balanced.
    priors: (words,) weights; uniform without them.
    scale: one number or (utterances,), such that softmax(scale * loglik) is a calibrated posterior.
    games: played for each utterance with a cycle, in orders that `seed` draws.
    iterations: how often the latest labels give a new bias.
    start: the `labels` of an earlier decision on the same scores, to go on iterating from.
    """
    estimate = find_bias(bias)
    if games < 1 or iterations < 1 or seed < 0:
        raise IsowordError("games and iterations must be 1 or more, and seed 0 or more")
    batch = Batch.of(loglik, speakers=speakers, priors=priors, scale=scale)
    history = np.full((iterations, batch.utterances), -1)
    cycle = np.zeros(batch.utterances, dtype=bool)
    contest = Contest.unbiased(batch.scores)
    labels = batch.scores.argmax(axis=1) if start is None else batch.columns[start[batch.rows]]
    for iteration in range(iterations if len(labels) else 0):
        contest = estimate(batch, labels)
        winners, cycle[batch.rows] = tournament(contest, games=games, seed=seed)
        history[iteration:, batch.rows] = batch.words[winners]
        if np.array_equal(winners, labels):
            break  # the same labels would give the same bias
        labels = winners
    return Decision(history, cycle, batch, contest)


def find_bias(name: str) -> Bias:
    if name in BIASES:
        return BIASES[name]
    with suppress(ValueError):
        if name.startswith("sigmoid-") and 0 < (beta := float(name.removeprefix("sigmoid-"))) < math.inf:
            return printed(sigmoid(beta))
    raise IsowordError(
        f"unknown bias {name!r}; choose {', '.join(BIASES)}, or sigmoid-BETA such as sigmoid-0.1"
    )


def bias_names(settings: CorrectionSettings) -> list[str]:
    """The corrections that a run reports, with none first."""
    sigmoids = [f"sigmoid-{beta:g}" for beta in settings["betas"]]
    names = [name for bias in settings["biases"] for name in (sigmoids if bias == "sigmoid" else [bias])]
    return list(dict.fromkeys(["none", *names, *(["balanced"] if settings["balanced"] else [])]))
