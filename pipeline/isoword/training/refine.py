"""Refinement: score every training word, let an objective weigh the scores, accumulate, update."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from isoword.model.forward import forward_scores
from isoword.model.history import Step
from isoword.model.model import Model
from isoword.model.posteriors import Labels
from isoword.model.statistics import Moments
from isoword.settings import RefineSettings
from isoword.training.data import WordModels, base_models
from isoword.training.examples import Examples
from isoword.training.objectives import objective_named
from isoword.training.updates import ebw, gpd

log = logging.getLogger(__name__)

MARGIN = 3.5  # the scale brings the typical utterance's lead over its best rival to this
LEAST_WEIGHT = 0.1  # lighter competitors are drawn by lot, since aligning them all takes twice the time
MOST_SCORED = 25_000  # utterances that meet their competitors; maximum-likelihood statistics take them all
MOST_WATCHED = 2000  # utterances scored for the curve of Baum-Welch, which needs no competitors
SCORES_AT_ONCE = 2**22
IMPOSSIBLE = -1e9  # stands for -inf, so that an utterance with no possible rival has a weight of 0

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]


def _score_rows(models: WordModels, sample: np.ndarray) -> Iterator[Rows]:
    """In blocks: the utterances that their own word can produce, their scores, and their words."""
    size = int(np.clip(SCORES_AT_ONCE // models.chains.words, 256, 16_384))
    for first in range(0, len(sample), size):
        rows = sample[first : first + size]
        g = forward_scores(models.pool, models.chains, models.data.speech.take(rows))
        true = models.data.word[rows]
        usable = np.isfinite(g[np.arange(len(g)), true])
        yield rows[usable], np.maximum(g[usable], IMPOSSIBLE, dtype=float), true[usable]


def acoustic_scale(g: np.ndarray, true: np.ndarray) -> float:
    """Whole words differ by hundreds of nats, so at a scale of 1 nothing would be learned."""
    rivals = g.copy()
    rivals[np.arange(len(g)), true] = IMPOSSIBLE
    lead = np.abs(g[np.arange(len(g)), true] - rivals.max(axis=1))
    return MARGIN / max(float(np.median(lead)), MARGIN) if len(lead) else 1.0


def weigh(gradient: np.ndarray, rows: Rows, rng: np.random.Generator) -> Labels:
    """Few weights on words, whose expected values are `gradient`.

    A competitor under the least weight gets that weight or none, by a lot in proportion to its own.
    """
    utterances, g, true = rows
    own = np.arange(len(g)), true
    drawn = rng.random(g.shape) * LEAST_WEIGHT < -gradient
    weight = np.where(drawn, np.minimum(gradient, -LEAST_WEIGHT), 0)
    weight[own] = -weight.sum(axis=1)  # the numerator weighs as much as the denominator
    row, word = np.nonzero(weight)
    return Labels(utterances[row], word, weight[row, word])


def _sides(models: WordModels, labels: Labels) -> tuple[Moments, Moments]:
    """The statistics of the numerator and of the denominator."""
    negated = labels._replace(weight=-labels.weight)
    return (
        models.statistics(labels.take(labels.weight > 0)).gaussians,
        models.statistics(negated.take(negated.weight > 0)).gaussians,
    )


def _discriminate(
    models: WordModels, system: str, sample: np.ndarray, update: str, rng: np.random.Generator
) -> Iterator[tuple[WordModels, Step]]:
    """The models as they come, and then after each update, with their objective and errors."""
    scale = 0.0
    while True:
        total, errors, count, parts = 0.0, 0, 0, []
        for rows in _score_rows(models, sample):
            _, g, true = rows
            scale = scale or acoustic_scale(g, true)
            value, gradient = objective_named(system, scale, models.chains.words)(g, true)
            parts.append(weigh(gradient / scale, rows, rng))
            total, errors, count = total + value.sum(), errors + _errors(g, true), count + len(g)
        yield models, Step(phase=system, objective=total / max(count, 1), errors=errors, utterances=count)
        numerator, denominator = _sides(models, Labels.joined(parts))
        if update == "gpd":
            models = models.with_pool(gpd(models.pool, numerator, denominator))
        else:
            models = models.with_pool(ebw(models.pool, numerator, denominator, models.statistics().gaussians))


def _maximise_likelihood(
    models: WordModels, system: str, sample: np.ndarray
) -> Iterator[tuple[WordModels, Step]]:
    """The same for Baum-Welch, where scoring only serves to watch it."""
    from isoword.training.baum_welch import baum_welch  # hmmlearn is slow to import

    while True:
        total, errors, count = 0.0, 0, 0
        for _, g, true in _score_rows(models, sample):
            total += g[np.arange(len(g)), true].sum()
            errors, count = errors + _errors(g, true), count + len(g)
        yield models, Step(phase=system, objective=total / max(count, 1), errors=errors, utterances=count)
        models = models.with_pool(baum_welch(models, 1).pool)


def _errors(g: np.ndarray, true: np.ndarray) -> int:
    return int((g.argmax(axis=1) != true).sum())


def refine(
    models: WordModels, system: str, *, update: str, iterations: int, seed: int = 0
) -> tuple[WordModels, list[Step]]:
    """Returns the refined model, and the objective and errors before each update and after the last."""
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(models.data.speech))
    if system == "mle" or models.chains.words == 1:
        passes = _maximise_likelihood(models, system, np.sort(shuffled[:MOST_WATCHED]))
    else:
        passes = _discriminate(models, system, np.sort(shuffled[:MOST_SCORED]), update, rng)
    steps = []
    for iteration in range(iterations + 1):
        models, step = next(passes)
        steps.append(step)
        log.info(
            f"{system} {iteration} of {iterations}: objective {step['objective']:.4f}, "
            f"{step['errors']} errors in {step['utterances']}"
        )
    return models, steps


def refine_base(
    base: Model, examples: Examples, system: str, settings: RefineSettings, *, seed: int
) -> Model:
    data = examples.training_set(warped=base.augmented, seed=seed)
    data = data.with_features(base.feature_sets[0].normaliser(data.speech))
    if base.augmented:
        data = examples.with_random_voices(data, seed=seed)
    models, steps = refine(
        base_models(base, data),
        system,
        update=settings["update"],
        iterations=settings["iterations"],
        seed=seed,
    )
    return replace(base, members=[replace(base.members[0], pool=models.pool)], steps=steps)
