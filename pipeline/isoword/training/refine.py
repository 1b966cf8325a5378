"""Refinement: score every training word, let an objective weigh the scores, accumulate, update."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from isoword.model.forward import forward_scores
from isoword.model.history import Step
from isoword.model.model import Model
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels
from isoword.settings import RefineSettings
from isoword.training.data import WordModels, base_models
from isoword.training.examples import Examples
from isoword.training.objectives import Objective, objective_named
from isoword.training.updates import ebw, gpd

log = logging.getLogger(__name__)

MARGIN = 3.5  # the scale brings the typical utterance's lead over its best rival to this
LEAST_WEIGHT = 0.02  # of the true word's; weaker competitors are left out of the statistics
MOST_SCORED = 25_000  # utterances that meet their competitors; maximum-likelihood statistics take them all
SCORES_AT_ONCE = 2**22
IMPOSSIBLE = -1e9  # stands for -inf, so that an utterance with no possible rival has a weight of 0

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]


def _score_rows(models: WordModels) -> Iterator[Rows]:
    """In blocks: the utterances that their own word can produce, their scores, and their words."""
    speech, size = models.data.speech, min(max(SCORES_AT_ONCE // models.chains.words, 256), 16_384)
    scored = np.sort(np.random.default_rng(0).permutation(len(speech))[:MOST_SCORED])
    for first in range(0, len(scored), size):
        rows = scored[first : first + size]
        g, true = forward_scores(models.pool, models.chains, speech.take(rows)), models.data.word[rows]
        usable = np.isfinite(g[np.arange(len(g)), true])
        yield rows[usable], np.maximum(g[usable], IMPOSSIBLE, dtype=float), true[usable]


def acoustic_scale(g: np.ndarray, true: np.ndarray) -> float:
    """Whole words differ by hundreds of nats, so at a scale of 1 nothing would be learned."""
    rivals = g.copy()
    rivals[np.arange(len(g)), true] = IMPOSSIBLE
    lead = np.abs(g[np.arange(len(g)), true] - rivals.max(axis=1))
    return MARGIN / max(float(np.median(lead)), MARGIN) if len(lead) else 1.0


def weigh(objective: Objective, scale: float, rows: Rows) -> tuple[float, Labels]:
    """The objective's sum, and its gradient with the scale divided out, as weights on words."""
    utterances, g, true = rows
    value, gradient = objective(g, true)
    own = np.arange(len(g)), true
    weight = gradient / scale
    weight[np.abs(weight) < np.maximum(LEAST_WEIGHT * weight[own][:, None], LEAST_WEIGHT**2)] = 0
    weight[own] -= weight.sum(axis=1)  # what is left out of the denominator leaves the numerator too
    row, word = np.nonzero(np.abs(weight) > 1e-9)
    return value.sum(), Labels(utterances[row], word, weight[row, word])


def _updated(models: WordModels, labels: Labels, update: str) -> Pool:
    numerator, denominator = (
        models.statistics(side.take(side.weight > 0)).gaussians
        for side in (labels, labels._replace(weight=-labels.weight))
    )
    if update == "gpd":
        return gpd(models.pool, numerator, denominator)
    return ebw(models.pool, numerator, denominator, models.statistics().gaussians)


def refine(models: WordModels, system: str, *, update: str, iterations: int) -> tuple[WordModels, list[Step]]:
    """Returns the refined model, and the objective and errors before each update and after the last."""
    steps, scale = [], 0.0
    discriminative = system != "mle" and models.chains.words > 1
    for iteration in range(iterations + 1):
        total, errors, count, parts = 0.0, 0, 0, []
        for rows in _score_rows(models):
            _, g, true = rows
            errors, count = errors + int((g.argmax(axis=1) != true).sum()), count + len(g)
            if discriminative:
                scale = scale or acoustic_scale(g, true)
                value, labels = weigh(objective_named(system, scale, models.chains.words), scale, rows)
                parts.append(labels)
            total += value if discriminative else g[np.arange(len(g)), true].sum()
        mean = total / max(count, 1)
        steps.append(Step(phase=system, objective=mean, errors=errors, utterances=count))
        log.info(f"{system} {iteration} of {iterations}: objective {mean:.4f}, {errors} errors in {count}")
        if iteration == iterations:
            break
        if discriminative:
            models = models.with_pool(_updated(models, Labels.joined(parts), update))
        else:
            from isoword.training.baum_welch import baum_welch  # hmmlearn is slow to import

            models = models.with_pool(baum_welch(models, 1).pool)
    return models, steps


def refine_base(
    base: Model, examples: Examples, system: str, settings: RefineSettings, *, seed: int
) -> Model:
    data = examples.training_set(warped=base.augmented, seed=seed)
    data = data.with_features(base.feature_sets[0].normaliser(data.speech))
    if base.augmented:
        data = examples.with_random_voices(data, seed=seed)
    models, steps = refine(
        base_models(base, data), system, update=settings["update"], iterations=settings["iterations"]
    )
    return replace(base, members=[replace(base.members[0], pool=models.pool)], steps=steps)
