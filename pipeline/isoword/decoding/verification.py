"""The probability that an utterance is a word of the vocabulary at all."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from isoword.features.observations import Observations
from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.evidence import ChainsOf, Evidence, lead_of, mean_scores
from isoword.model.model import Model
from isoword.model.tying import Pronunciations

MOST_WORDS = 300  # of the vocabulary and its rivals together; a larger vocabulary has rivals enough in itself


class Verification:
    """A model's verifier with one vocabulary. Words of its training that the vocabulary lacks are rivals."""

    def __init__(self, model: Model, words: Pronunciations, chains: ChainsOf) -> None:
        self._model, self._words, self._chains = model, words, chains
        self._rival_chains: dict[int, Chains] = {}

    def presence(
        self, observations: Observations, features: Mapping[int, Speech], loglik: np.ndarray
    ) -> np.ndarray:
        """(utterances,) the probability that a word of the vocabulary was said; 1 without a verifier.

        features: what each member scored, by its number. All that aren't adaptive must be among them.
        loglik: (utterances, words) the mean of those members' scores.
        """
        model, verifier, loudness = self._model, self._model.verifier, observations.sets[0].loudness
        if verifier is None:
            return np.ones(len(loglik))
        assert loudness is not None
        best, scaled, share = loglik.argmax(axis=1), model.decoding.scale * loglik, np.ones(len(loglik))
        if self._rivals:
            rivals = model.decoding.scale * mean_scores(model, self._chains_of_rivals, features.items())
            share, scaled = _share_of_vocabulary(scaled, rivals), np.hstack([scaled, rivals])

        # A network would take an adapted speaker for a stranger, as it can't adapt.
        adapted = any(model.members[m].adaptive for m in features)
        used = {
            m: features[m]
            for m, member in enumerate(model.members)
            if not member.adaptive and (member.models_its_frames or not adapted)
        }
        evidence = Evidence(model, self._chains, used, words=best, decibels=loudness / verifier.decibel)
        measures = evidence.measures(lead_of(scaled, best), verifier.junk, adapted=adapted)
        return verifier.probability(measures, adapted=adapted) * share * np.isfinite(loglik.max(axis=1))

    @cached_property
    def _rivals(self) -> Pronunciations:
        """A word that can sound just like one of the vocabulary is no rival."""
        assert self._model.verifier is not None
        own = {way for word in self._words for way in word}
        known = self._model.pronunciations(self._model.verifier.rivals)
        rivals = [ways for ways in known if ways and own.isdisjoint(ways)]
        return rivals[: max(MOST_WORDS - len(self._words), 0)]

    def _chains_of_rivals(self, member: int) -> Chains:
        if member not in self._rival_chains:
            self._rival_chains[member] = self._model.members[member].tying.chains(self._rivals)
        return self._rival_chains[member]


def _share_of_vocabulary(own: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """The posterior of the vocabulary, from scaled scores. Its prior is at least one half."""
    prior = min(own.shape[1] / rivals.shape[1], 1)
    inside = np.nan_to_num(np.logaddexp.reduce(own, axis=1, dtype=float), neginf=0)
    outside = np.logaddexp.reduce(rivals, axis=1, dtype=float) + np.log(prior)
    return np.exp(inside - np.logaddexp(inside, outside))
