"""What the members together say of some utterances: every word's score, and the measures of the best."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.forward import forward_scores
from isoword.model.frame_fits import frame_fits, total_density
from isoword.model.measures import Aligned, Loudness, advantage_over, drift_between, fit_of, shape_of
from isoword.model.model import Member, Model
from isoword.model.verifier import KINDS, Kind, Verifier

ChainsOf = Callable[[int], Chains]
"""A vocabulary's chains in the member of that number."""

LEAD_A_FRAME = (0.01, 0.5)  # of scaled log-likelihood; smaller leads are all alike, and so are larger ones


def mean_scores(model: Model, chains: ChainsOf, features: Iterable[tuple[int, Speech]]) -> np.ndarray:
    """(utterances, words) the weighted mean of some members' scores, from each one's number and features."""
    total, weights = np.zeros((), np.float32), 0.0
    speech_of = dict(features)
    adapted = any(model.members[m].adaptive for m in speech_of)
    for m, speech in speech_of.items():
        member = model.members[m]
        weight = member.weight
        if adapted and not member.models_its_frames:
            weight *= model.decoding.unadapted_weight
        total = total + weight * forward_scores(member.pool, chains(m), speech)
        weights += weight
    return total / np.float32(weights)


def measure(
    model: Model,
    verifier: Verifier,
    chains: ChainsOf,
    features: Mapping[int, Speech],
    *,
    words: np.ndarray,
    lead: np.ndarray,
    loudness: np.ndarray,
) -> np.ndarray:
    """(utterances, measures), in the order of `verifier.MEASURES`, from the members that aren't adaptive.

    words: (utterances,) the best word of each.
    lead: (utterances,) of that word over the next, in scaled log-likelihood.
    loudness: (frames,) the track of the first front end.
    """
    kinds = {m: kind_of(member) for m, member in enumerate(model.members) if not member.adaptive}
    first = min(kinds)  # it stands in for any kind that the model lacks
    loud = Loudness(loudness / verifier.decibel, features[first].lengths)
    aligned = {
        m: Aligned(frame_fits(model.members[m].pool, chains(m), features[m], words), loud.frames)
        for m in kinds
    }
    fits = {m: fit_of(aligned[m], loud) for m in kinds}
    members_of = {kind: [m for m in kinds if kinds[m] == kind] or [first] for kind in KINDS}
    mean_fits = [np.mean([fits[m] for m in members_of[kind]], axis=0) for kind in KINDS]

    guide = aligned[members_of["network"][0]]  # noise misleads its alignment least
    drift = drift_between(aligned[first], guide, loud.frames)
    least, most = LEAD_A_FRAME
    lead_a_frame = least + np.clip(lead / np.maximum(aligned[first].word.count, 1), 0, most)
    over_junk = np.zeros(len(words))
    if verifier.junk is not None:
        m, pool = verifier.junk
        over_junk = advantage_over(total_density(pool, features[m]), aligned[m], loud)
    return np.vstack([*mean_fits, *shape_of(guide, loud), drift, np.log(lead_a_frame), over_junk]).T


def kind_of(member: Member) -> Kind:
    if member.feature_set > 0:
        return "encoder"
    return "linear" if member.models_its_frames else "network"


def lead_of(loglik: np.ndarray, words: np.ndarray) -> np.ndarray:
    """(utterances,) how far the score of each one's word lies above that of the best other word."""
    rows, others = np.arange(len(words)), loglik.copy()
    others[rows, words] = -np.inf
    return np.nan_to_num(loglik[rows, words], neginf=0) - others.max(axis=1)
