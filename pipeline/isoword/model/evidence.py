"""What the members together say of some utterances: every word's score, and the measures of the best."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.forward import forward_scores
from isoword.model.frame_fits import frame_fits
from isoword.model.measures import Aligned, Runs, fit_of, shape_of
from isoword.model.model import Model

ChainsOf = Callable[[int], Chains]
"""A vocabulary's chains in the member of that number."""

LEAD_A_FRAME = (0.01, 0.5)  # of scaled log-likelihood; smaller leads are all alike, and so are larger ones


def mean_scores(model: Model, chains: ChainsOf, features: Iterable[tuple[int, Speech]]) -> np.ndarray:
    """(utterances, words) the weighted mean of some members' scores, from each one's number and features."""
    total, weights = np.zeros((), np.float32), 0.0
    for m, speech in features:
        member = model.members[m]
        total = total + member.weight * forward_scores(member.pool, chains(m), speech)
        weights += member.weight
    return total / np.float32(weights)


def measure(
    model: Model,
    chains: ChainsOf,
    features: Mapping[int, Speech],
    *,
    words: np.ndarray,
    lead: np.ndarray,
    decibels: np.ndarray,
) -> np.ndarray:
    """(utterances, measures), in the order of `verifier.MEASURES`, from the members that aren't adaptive.

    words: (utterances,) the best word of each.
    lead: (utterances,) of that word over the next, in scaled log-likelihood.
    decibels: (frames,) the loudness.
    """
    members = {m: member for m, member in enumerate(model.members) if not member.adaptive}
    lengths = features[min(members)].lengths
    frames = Runs(np.repeat(np.arange(len(words)), lengths), len(words))
    alignments = [
        Aligned(frame_fits(member.pool, chains(m), features[m], words), frames)
        for m, member in members.items()
    ]
    weights = [member.weight for member in members.values()]
    fit = np.average([fit_of(aligned) for aligned in alignments], axis=0, weights=weights)
    shape = shape_of(alignments[0], members[min(members)].pool, decibels)
    least, most = LEAD_A_FRAME
    lead_a_frame = least + np.clip(lead / np.maximum(alignments[0].word.count, 1), 0, most)
    return np.array([*fit, *shape, np.log(lead_a_frame)]).T


def lead_of(loglik: np.ndarray, words: np.ndarray) -> np.ndarray:
    """(utterances,) how far the score of each one's word lies above that of the best other word."""
    rows, others = np.arange(len(words)), loglik.copy()
    others[rows, words] = -np.inf
    return np.nan_to_num(loglik[rows, words], neginf=0) - others.max(axis=1)
