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
from isoword.training.data import Examples, Fit, fit_of
from isoword.training.objectives import Objective, objective_named
from isoword.training.updates import ebw, gpd

log = logging.getLogger(__name__)

MARGIN = 3.5  # the scale brings the typical utterance's lead over its best rival to this
LEAST_WEIGHT = 0.02  # of the true word's; weaker competitors are left out of the statistics
MOST_SCORED = 25_000  # utterances that meet their competitors; maximum-likelihood statistics take them all
SCORES_AT_ONCE = 2**22
IMPOSSIBLE = -1e9  # stands for -inf, so that an utterance with no possible rival has a weight of 0

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]


def _score_rows(fit: Fit) -> Iterator[Rows]:
    """In blocks: the utterances that their own word can produce, their scores, and their words."""
    speech, size = fit.data.speech, min(max(SCORES_AT_ONCE // fit.chains.words, 256), 16_384)
    scored = np.sort(np.random.default_rng(0).permutation(len(speech))[:MOST_SCORED])
    for first in range(0, len(scored), size):
        rows = scored[first : first + size]
        g, true = forward_scores(fit.pool, fit.chains, speech.take(rows)), fit.data.word[rows]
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


def _updated(fit: Fit, labels: Labels, update: str) -> Pool:
    numerator, denominator = (
        fit.statistics(side.take(side.weight > 0)).gaussians
        for side in (labels, labels._replace(weight=-labels.weight))
    )
    if update == "gpd":
        return gpd(fit.pool, numerator, denominator)
    return ebw(fit.pool, numerator, denominator, fit.statistics().gaussians)


def refine(fit: Fit, system: str, *, update: str, iterations: int) -> tuple[Fit, list[Step]]:
    """Returns the refined model, and the objective and errors before each update and after the last."""
    steps, scale = [], 0.0
    discriminative = system != "mle" and fit.chains.words > 1
    for iteration in range(iterations + 1):
        total, errors, count, parts = 0.0, 0, 0, []
        for rows in _score_rows(fit):
            _, g, true = rows
            errors, count = errors + int((g.argmax(axis=1) != true).sum()), count + len(g)
            if discriminative:
                scale = scale or acoustic_scale(g, true)
                value, labels = weigh(objective_named(system, scale, fit.chains.words), scale, rows)
                parts.append(labels)
            total += value if discriminative else g[np.arange(len(g)), true].sum()
        mean = total / max(count, 1)
        steps.append(Step(phase=system, objective=mean, errors=errors, utterances=count))
        log.info(f"{system} {iteration} of {iterations}: objective {mean:.4f}, {errors} errors in {count}")
        if iteration == iterations:
            break
        if discriminative:
            fit = fit.having(_updated(fit, Labels.joined(parts), update))
        else:
            from isoword.training.baum_welch import baum_welch  # hmmlearn is slow to import

            fit = fit.having(baum_welch(fit, 1).pool)
    return fit, steps


def refine_base(base: Model, examples: Examples, system: str, settings: RefineSettings) -> Model:
    data = examples.labelled(base.lexicon, base.mfcc, augmented=base.augmented)
    data = examples.varied(data.seen_as(base.normaliser(data.speech)))
    fit, steps = refine(
        fit_of(base, data), system, update=settings["update"], iterations=settings["iterations"]
    )
    return replace(base, members=[replace(base.members[0], pool=fit.pool)], steps=steps)
