"""Labelled speech, and word models together with it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.model import Model
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels, Posteriors, over_posteriors
from isoword.model.statistics import Statistics, accumulate
from isoword.model.tying import Pronunciations, Tying

Result = TypeVar("Result")


@dataclass(frozen=True)
class TrainingSet:
    speech: Speech
    word: np.ndarray  # (utterances,) an index into `words`
    words: Pronunciations

    @property
    def labels(self) -> Labels:
        return Labels.of(self.word)

    def with_features(self, speech: Speech) -> "TrainingSet":
        """The same utterances in other features."""
        return replace(self, speech=speech)


@dataclass(frozen=True)
class WordModels:
    """One member's HMMs in training, together with the training set in that member's features."""

    tying: Tying
    chains: Chains  # of the data's words
    pool: Pool
    data: TrainingSet

    def with_pool(self, pool: Pool) -> "WordModels":
        return replace(self, pool=pool)

    def statistics(self, labels: Labels | None = None) -> Statistics:
        return accumulate(
            self.pool, self.chains, self.data.speech, self.data.labels if labels is None else labels
        )

    def align(self, use: Callable[[Posteriors], Result]) -> Iterator[Result]:
        return over_posteriors(use, self.pool, self.chains, self.data.speech, self.data.labels)


def base_models(base: Model, data: TrainingSet) -> WordModels:
    """The base model's HMMs with normalised `data`."""
    (member,) = base.members
    features = member.features([data.speech])
    return WordModels(
        member.tying, member.tying.chains(data.words), member.pool, data.with_features(features)
    )
