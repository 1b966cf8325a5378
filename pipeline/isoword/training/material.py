"""What the members of the recommended system train on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from isoword.features.normalise import Normaliser
from isoword.model.model import Model
from isoword.training.aligned import AlignedSet
from isoword.training.data import base_models
from isoword.training.examples import Examples
from isoword.training.likelihood import Trainer

LINEAR_COPIES = 1  # noisy copies of an utterance that the linear members see; more only blur them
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
    def _voices(self) -> AlignedSet:
        """The examples and their warped copies. One pass first lets the base model meet those voices."""
        data = self.examples.training_set(warped=self.warped, seed=self.seed)
        models = base_models(self.base, data.with_features(self.normaliser(data.speech)))
        return AlignedSet.by(self.trainer.passes(models, 1, "augmented")).with_features(data.speech)

    @property
    def originals(self) -> AlignedSet:
        """The examples alone, before normalisation."""
        return self._voices.first(len(self.examples.clips))

    @property
    def clean_utterances(self) -> int:
        """How many come before the noisy copies, in `for_adapting` and `for_first_pass`."""
        return len(self._voices.data.word)

    @cached_property
    def _noisy(self) -> list[AlignedSet]:
        """The first copy of each example that has one, then the second, and so on."""
        return [self._voices.carried_to(noisy, self.examples) for noisy in self.examples.noisy_sets]

    def for_adapting(self) -> AlignedSet:
        parts = [self._voices, *self._noisy[:LINEAR_COPIES]]
        return AlignedSet.joined([part.with_features(self.normaliser(part.data.speech)) for part in parts])

    def for_first_pass(self) -> AlignedSet:
        voices = self._partly_alone(self._voices)
        if self.warped:
            voices = replace(voices, data=self.examples.with_random_voices(voices.data, seed=self.seed))
        return AlignedSet.joined([voices, *map(self._alone, self._noisy[:LINEAR_COPIES])])

    def for_network(self) -> AlignedSet:
        """It warps its own windows, so it needs no warped copies."""
        return AlignedSet.joined([self._alone(part) for part in (self.originals, *self._noisy)])

    def _partly_alone(self, aligned: AlignedSet) -> AlignedSet:
        speech = aligned.data.speech
        alone = np.random.default_rng(self.seed).random(len(speech)) < SHARE_ALONE
        return aligned.with_features(self.normaliser(speech.alone(alone)))

    def _alone(self, aligned: AlignedSet) -> AlignedSet:
        return aligned.with_features(self.normaliser(aligned.data.speech.alone()))
