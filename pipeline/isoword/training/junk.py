"""Learning from the user's examples of junk: a mixture of their sounds, and what a good fit to it means."""

import logging
import warnings
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture

from isoword.features.choice import extract
from isoword.model.model import Model
from isoword.model.pool import Pool
from isoword.model.verifier import MEASURES, JunkModel, Verifier
from isoword.parallel import each
from isoword.training.examples import Examples
from isoword.training.hearing import Hearing
from isoword.training.mixtures import START_TRANSITIONS

log = logging.getLogger(__name__)

LEAST_PIECES = 6
MOST_GAUSSIANS, FRAMES_A_GAUSSIAN, PASSES = 48, 40, 10
ADDED_VARIANCE = 0.3  # of a state's, so that the mixture suits other voices too
QUIETEST_DB = -25.0  # under a piece's peak; quieter frames are its background
MOST_WEIGHT = 0.5  # of all junk against all words, however much junk there is
PENALTY = 3.0  # on the squares of the standardised weights


def with_junk(model: Model, examples: Examples, fresh: Hearing, right: np.ndarray, *, seed: int) -> Verifier:
    """The model's verifier with one more kind of junk. right: which of the `fresh` words were recognised."""
    verifier = model.verifier
    assert verifier is not None
    clips = list(each(lambda samples: extract(model.front_ends, samples), examples.junk))
    junk = Hearing(model, fresh.vocabulary, clips, verifier.decibel)
    (pieces,) = np.nonzero(junk.has_word)
    if len(pieces) < LEAST_PIECES:
        log.warning("the junk goes unused: it needs at least %d sounds, or 15 seconds", LEAST_PIECES)
        return verifier

    member = _best_member(model)
    added_variance = ADDED_VARIANCE * model.members[member].pool.variances.mean()

    def learned_from(rows: np.ndarray) -> JunkModel:
        return JunkModel(member, _mixture(junk.loud_frames(member, rows, QUIETEST_DB), added_variance, seed))

    # Each half is measured with a mixture that has not heard it, as new junk will be.
    (first, second), scale = np.array_split(pieces, 2), model.decoding.scale
    of_first = junk.measures(scale, junk=learned_from(second))[first]
    of_second = junk.measures(scale, junk=learned_from(first))[second]
    of_junk, learned = np.vstack([of_first, of_second]), learned_from(pieces)
    of_words = fresh.measures(scale, junk=learned)[right]
    row = _log_odds(of_words - verifier.centre, of_junk - verifier.centre, verifier.weights[0])
    return replace(verifier, weights=np.vstack([verifier.weights, row]), junk=learned)


def _best_member(model: Model) -> int:
    """The weightiest of those whose Gaussians describe the frames of a first pass."""
    weights = [m.weight * (m.models_its_frames and not m.adaptive) for m in model.members]
    return int(np.argmax(weights))


def _mixture(frames: np.ndarray, added_variance: float, seed: int) -> Pool:
    """A pool of one state."""
    count = int(np.clip(len(frames) // FRAMES_A_GAUSSIAN, 1, MOST_GAUSSIANS))
    mixture = GaussianMixture(
        count,
        covariance_type="diag",
        reg_covar=added_variance,
        max_iter=PASSES,
        init_params="k-means++",
        random_state=np.random.default_rng(seed).integers(2**31),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # a few passes are enough
        mixture.fit(frames.astype(float))
    state, transitions = np.zeros(count, np.int64), np.array([START_TRANSITIONS])
    return Pool(state, mixture.weights_, mixture.means_, mixture.covariances_, transitions)


def _log_odds(of_words: np.ndarray, of_junk: np.ndarray, other_word: np.ndarray) -> np.ndarray:
    """A row of a verifier's weights, from the fit to the mixture and the odds of any other word.

    of_words, of_junk: (utterances, measures), centred. other_word: the row for that kind of junk.
    """
    constant, own_measure = np.eye(len(other_word))[[-1, MEASURES.index("over junk")]]
    rows = np.array([other_word, own_measure])
    inputs = np.vstack([of_words, of_junk]) @ rows[:, :-1].T + rows[:, -1]
    deviation = np.maximum(inputs.std(axis=0), 1e-6)
    is_junk = np.arange(len(inputs)) >= len(of_words)
    weight = np.where(is_junk, min(MOST_WEIGHT * len(of_words) / len(of_junk), 1), 1)
    fitted = LogisticRegression(C=1 / PENALTY).fit(inputs / deviation, is_junk, sample_weight=weight)
    return (fitted.coef_[0] / deviation) @ rows + fitted.intercept_[0] * constant
