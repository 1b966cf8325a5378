"""What the members of the recommended system train on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from isoword.features.normalise import Normaliser
from isoword.model.model import Model
from isoword.training.alignment import Alignment
from isoword.training.data import base_models
from isoword.training.examples import Examples
from isoword.training.likelihood import Trainer

LINEAR_COPIES = 1  # noisy copies of an utterance that the other members train on; more only blur them
SHARE_ALONE = 0.5  # a first pass also meets single utterances, so this share of its data is normalised alone


@dataclass(frozen=True)
class Material:
    """The aligned and normalised speech that each kind of member trains on."""

    base: Model
    examples: Examples
    trainer: Trainer
    warped: bool
    seed: int

    @property
    def normaliser(self) -> Normaliser:
        return self.base.feature_sets[0].normaliser

    @cached_property
    def _voices(self) -> Alignment:
        """The examples and their warped copies. One pass first lets the base model meet those voices."""
        data = self.examples.training_set(warped=self.warped, seed=self.seed)
        models = base_models(self.base, data.with_features(self.normaliser(data.speech)))
        return Alignment.by(self.trainer.passes(models, 1, "augmented")).with_features(data.speech)

    @property
    def originals(self) -> Alignment:
        """The examples alone, before normalisation."""
        return self._voices.first(len(self.examples.clips))

    @cached_property
    def _noisy(self) -> list[Alignment]:
        """The first copy of each example that has one, then the second, and so on."""
        return [self._voices.carried_to(noisy, self.examples) for noisy in self.examples.noisy_sets]

    def for_adapting(self) -> Alignment:
        parts = [self._voices, *self._noisy[:LINEAR_COPIES]]
        return Alignment.joined([part.with_features(self.normaliser(part.data.speech)) for part in parts])

    def for_first_pass(self) -> Alignment:
        voices = self._partly_alone(self._voices)
        if self.warped:
            voices = replace(voices, data=self.examples.with_random_voices(voices.data, seed=self.seed))
        return Alignment.joined([voices, *map(self._alone, self._noisy[:LINEAR_COPIES])])

    def for_network(self) -> Alignment:
        """It warps its own windows, so it needs no warped copies."""
        return Alignment.joined([self._partly_alone(self.originals), *map(self._alone, self._noisy)])

    def _partly_alone(self, aligned: Alignment) -> Alignment:
        speech = aligned.data.speech
        alone = np.random.default_rng(self.seed).random(len(speech)) < SHARE_ALONE
        return aligned.with_features(self.normaliser(speech.alone(alone)))

    def _alone(self, aligned: Alignment) -> Alignment:
        return aligned.with_features(self.normaliser(aligned.data.speech.alone()))
