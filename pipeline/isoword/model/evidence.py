"""What the members together say of some utterances: every word's score, and the measures of the best."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.forward import forward_scores
from isoword.model.frame_fits import frame_fits, total_density
from isoword.model.measures import Aligned, Loudness, advantage_over, drift_between, fit_of, shape_of
from isoword.model.model import Member, Model
from isoword.model.verifier import KINDS, JunkModel, Kind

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


class Evidence:
    """Some utterances, each aligned with its best word by every member that takes part in verification."""

    def __init__(
        self,
        model: Model,
        chains: ChainsOf,
        features: Mapping[int, Speech],
        *,
        words: np.ndarray,
        decibels: np.ndarray,
    ) -> None:
        """features: of the members to use, by number. decibels: (frames,) the loudness."""
        self._features, self._kinds = features, {m: kind_of(model.members[m]) for m in features}
        self.loudness = Loudness(decibels, features[min(features)].lengths)
        self._aligned = {
            m: Aligned(frame_fits(model.members[m].pool, chains(m), speech, words), self.loudness.frames)
            for m, speech in features.items()
        }

    def measures(self, lead: np.ndarray, junk: JunkModel | None, *, adapted: bool) -> np.ndarray:
        """(utterances, measures), in the order of `verifier.MEASURES`.

        lead: (utterances,) of the best word over the next, in scaled log-likelihood.
        adapted: leaves out the networks, which can't adapt to a speaker.
        """
        aligned, loudness = self._aligned, self.loudness
        used = [m for m, kind in self._kinds.items() if not (adapted and kind == "network")]
        fits, first = {m: fit_of(aligned[m], loudness) for m in used}, used[0]
        # The first member stands in for any kind that is lacking.
        members_of = {kind: [m for m in used if self._kinds[m] == kind] or [first] for kind in KINDS}
        mean_fits = [np.mean([fits[m] for m in members_of[kind]], axis=0) for kind in KINDS]

        guide = aligned[members_of["network"][0]]  # noise misleads its alignment least
        drift = drift_between(aligned[first], guide, loudness.frames)
        least, most = LEAD_A_FRAME
        log_lead = np.log(least + np.clip(lead / np.maximum(aligned[first].word.count, 1), 0, most))
        over_junk = np.zeros(len(lead))
        if junk is not None:
            density = total_density(junk.pool, self._features[junk.member])
            over_junk = advantage_over(density, aligned[junk.member], loudness)
        return np.vstack([*mean_fits, *shape_of(guide, loudness), drift, log_lead, over_junk]).T


def kind_of(member: Member) -> Kind:
    if member.feature_set > 0:
        return "encoder"
    return "linear" if member.models_its_frames else "network"


def lead_of(loglik: np.ndarray, words: np.ndarray) -> np.ndarray:
    """(utterances,) how far the score of each one's word lies above that of the best other word."""
    rows, others = np.arange(len(words)), loglik.copy()
    others[rows, words] = -np.inf
    return np.nan_to_num(loglik[rows, words], neginf=0) - others.max(axis=1)
