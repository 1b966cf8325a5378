"""A first pass of a newly trained model over some clips, each from an unknown speaker."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from isoword.features.endpoints import has_sound
from isoword.features.front_end import Clip
from isoword.model.evidence import lead_of, mean_scores, measure
from isoword.model.model import Model


class Hearing:
    def __init__(self, model: Model, vocabulary: Sequence[str], clips: Sequence[Clip]) -> None:
        words, observations = model.pronunciations(vocabulary), model.observe(clips, [""] * len(clips))
        self._model, self._speech = model, observations.sets[0]
        self._chains = cache(lambda m: model.members[m].tying.chains(words))
        self._features = model.first_features(observations)
        self.loglik = mean_scores(model, self._chains, self._features.items())  # (clips, words)
        self.has_word = has_sound(self._speech) & np.isfinite(self.loglik.max(axis=1))  # (clips,)

    def measures(self, *, scale: float, decibel: float) -> np.ndarray:
        """(clips, measures) of each clip's best word."""
        assert self._speech.loudness is not None
        best, decibels = self.loglik.argmax(axis=1), self._speech.loudness / decibel
        lead = lead_of(scale * self.loglik, best)
        return measure(self._model, self._chains, self._features, words=best, lead=lead, decibels=decibels)
