"""A first pass of a newly trained model over some clips, each from an unknown speaker."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from isoword.features.endpoints import has_sound
from isoword.features.front_end import Clip
from isoword.model.evidence import lead_of, mean_scores, measure
from isoword.model.measures import Loudness
from isoword.model.model import Model
from isoword.model.verifier import Verifier


class Hearing:
    def __init__(self, model: Model, vocabulary: Sequence[str], clips: Sequence[Clip]) -> None:
        words, observations = model.pronunciations(vocabulary), model.observe(clips, [""] * len(clips))
        speech = observations.sets[0]
        assert speech.loudness is not None
        self._model, self._loudness = model, speech.loudness
        self._chains = cache(lambda m: model.members[m].tying.chains(words))
        self._features = model.first_features(observations)
        self.vocabulary = vocabulary
        self.loglik = mean_scores(model, self._chains, self._features.items())  # (clips, words)
        self.has_word = has_sound(speech) & np.isfinite(self.loglik.max(axis=1))  # (clips,)

    def measures(self, scale: float, verifier: Verifier) -> np.ndarray:
        """(clips, measures) of each clip's best word."""
        best = self.loglik.argmax(axis=1)
        lead = lead_of(scale * self.loglik, best)
        return measure(
            self._model,
            verifier,
            self._chains,
            self._features,
            words=best,
            lead=lead,
            loudness=self._loudness,
        )

    def loud_frames(self, member: int, clips: np.ndarray, decibel: float, quietest_db: float) -> np.ndarray:
        """A member's features in some of the clips, without the frames far under each one's peak."""
        speech = self._features[member]
        loudness = Loudness(self._loudness / decibel, speech.lengths)
        return speech.frames[np.isin(loudness.frames.utterance, clips) & (loudness.level > quietest_db)]
