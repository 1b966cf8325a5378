"""What the members together say of some utterances: every word's score, and the measures of the best."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.forward import forward_scores
from isoword.model.frame_fits import frame_fits
from isoword.model.measures import Aligned, Loudness, drift_between, fit_of, shape_of
from isoword.model.model import Member, Model
from isoword.model.verifier import KINDS, Kind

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
    kinds = {m: kind_of(member) for m, member in enumerate(model.members) if not member.adaptive}
    loudness = Loudness(decibels, features[min(kinds)].lengths)
    alignments: dict[Kind, list[Aligned]] = {}
    for m, kind in kinds.items():
        fits = frame_fits(model.members[m].pool, chains(m), features[m], words)
        alignments.setdefault(kind, []).append(Aligned(fits, loudness.frames))
    fit = {
        kind: np.mean([fit_of(each, loudness) for each in own], axis=0) for kind, own in alignments.items()
    }

    first = kinds[min(kinds)]  # stands in for any kind that the model lacks
    plain, guide = alignments[first][0], alignments.get("network", alignments[first])[0]
    least, most = LEAD_A_FRAME
    lead_a_frame = least + np.clip(lead / np.maximum(plain.word.count, 1), 0, most)
    fits_of_kinds = [row for kind in KINDS for row in fit.get(kind, fit[first])]
    drift = drift_between(plain, guide, loudness.frames)
    return np.array([*fits_of_kinds, *shape_of(guide, loudness), drift, np.log(lead_a_frame)]).T


def kind_of(member: Member) -> Kind:
    if member.feature_set > 0:
        return "encoder"
    return "linear" if member.models_its_frames else "network"


def lead_of(loglik: np.ndarray, words: np.ndarray) -> np.ndarray:
    """(utterances,) how far the score of each one's word lies above that of the best other word."""
    rows, others = np.arange(len(words)), loglik.copy()
    others[rows, words] = -np.inf
    return np.nan_to_num(loglik[rows, words], neginf=0) - others.max(axis=1)
