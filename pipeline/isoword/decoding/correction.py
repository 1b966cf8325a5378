"""The two-pass intransitive correction of Ji and Bilmes, on any matrix of log-likelihoods."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from isoword.decoding.tournament import Margins, tournament
from isoword.settings import CorrectionSettings


@dataclass(frozen=True)
class Decision:
    labels: np.ndarray
    confidence: np.ndarray
    cycle: np.ndarray
    history: np.ndarray
    _posteriors: np.ndarray = field(repr=False)

    def posteriors(self) -> np.ndarray:
        return self._posteriors


def bias_names(settings: CorrectionSettings) -> list[str]:
    """The corrections that a run reports, with none first."""
    sigmoids = [f"sigmoid-{beta:g}" for beta in settings["betas"]]
    names = [name for bias in settings["biases"] for name in (sigmoids if bias == "sigmoid" else [bias])]
    return list(dict.fromkeys(["none", *names, *(["balanced"] if settings["balanced"] else [])]))


def correct(
    loglik: np.ndarray,
    *,
    speakers: Sequence[str] | np.ndarray | None = None,
    bias: str = "auto",
    priors: np.ndarray | None = None,
    scale: float | np.ndarray = 1.0,
    games: int = 1000,
    iterations: int = 1,
    seed: int = 0,
) -> Decision:
    """First version: pooled, auto and balanced are all a shrunk kl for now."""
    loglik = np.asarray(loglik, dtype=np.float32)
    scales = np.broadcast_to(scale, len(loglik))[:, None]
    with np.errstate(divide="ignore"):
        scores = loglik if priors is None else loglik + np.log(priors) / scales
    rows = np.flatnonzero(np.isfinite(scores).any(axis=1))
    labels, cycle = np.full(len(loglik), -1), np.zeros(len(loglik), bool)
    first = labels[rows] = scores[rows].argmax(axis=1)
    history = []
    for _ in range(iterations):
        margins = _margins(loglik[rows], scores, labels[rows], bias)
        labels[rows], cycle[rows] = tournament(margins, rows, first, games=games, seed=seed)
        history.append(labels.copy())
    posteriors = np.ones(loglik.shape, np.float32)
    posteriors[rows] = np.exp(-np.maximum(scales[rows] * margins(rows, labels[rows]), 1e-5))
    posteriors[rows, labels[rows]] = 1
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    confidence = np.where(labels < 0, 0, posteriors.max(axis=1))
    return Decision(labels, confidence, cycle, np.array(history), posteriors)


def _margins(loglik: np.ndarray, scores: np.ndarray, labels: np.ndarray, bias: str) -> Margins:
    chosen, counts = np.unique(labels, return_counts=True)
    beta = float(bias.partition("-")[2] or 1)
    f = {
        "none": np.zeros_like,
        "sign": np.sign,
        "tanh": np.tanh,
        "atan": lambda z: 2 / np.pi * np.arctan(z),
        "sigmoid": lambda z: np.tanh(beta * z / 2),
    }.get(bias.partition("-")[0], np.positive)
    means = np.zeros((len(chosen), len(chosen)), np.float32)
    for k, word in enumerate(chosen):
        ratios = loglik[labels == word][:, chosen] - loglik[labels == word, word, None]
        finite = np.isfinite(ratios)
        means[k] = f(np.where(finite, ratios, 0)).sum(axis=0) / np.maximum(finite.sum(axis=0), 1)
    if bias in ("pooled", "auto", "balanced"):
        least = np.minimum.outer(counts, counts)
        means *= least / (least + 5)
    alpha = np.pad((means - means.T) / 2, (0, 1))
    slots = np.full(loglik.shape[1], len(chosen))
    slots[chosen] = np.arange(len(chosen))
    return lambda rows, words: scores[rows, words, None] - scores[rows] + alpha[slots[words]][:, slots]
