"""A first pass of a newly trained model over some clips, each from an unknown speaker."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from isoword.features.endpoints import has_sound
from isoword.features.front_end import Clip
from isoword.model.evidence import Evidence, lead_of, mean_scores
from isoword.model.model import Model
from isoword.model.verifier import JunkModel


class Hearing:
    def __init__(
        self, model: Model, vocabulary: Sequence[str], clips: Sequence[Clip], decibel: float
    ) -> None:
        words, observations = model.pronunciations(vocabulary), model.observe(clips, [""] * len(clips))
        speech, chains = observations.sets[0], cache(lambda m: model.members[m].tying.chains(words))
        assert speech.loudness is not None
        self.vocabulary, self._features = vocabulary, model.first_features(observations)
        self.loglik = mean_scores(model, chains, self._features.items())  # (clips, words)
        self.has_word = has_sound(speech) & np.isfinite(self.loglik.max(axis=1))  # (clips,)
        self._best, decibels = self.loglik.argmax(axis=1), speech.loudness / decibel
        self._evidence = Evidence(model, chains, self._features, words=self._best, decibels=decibels)

    def measures(self, scale: float, *, junk: JunkModel | None = None, adapted: bool = False) -> np.ndarray:
        """(clips, measures) of each clip's best word."""
        return self._evidence.measures(lead_of(scale * self.loglik, self._best), junk, adapted=adapted)

    def loud_frames(self, member: int, clips: np.ndarray, quietest_db: float) -> np.ndarray:
        """A member's features in some of the clips, without the frames far under each one's peak."""
        loudness = self._evidence.loudness
        wanted = np.isin(loudness.frames.utterance, clips) & (loudness.level > quietest_db)
        return self._features[member].frames[wanted]
