"""Labelled speech, and its alignment to a model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from isoword.corpus.manifest import Lexicon
from isoword.features.projection import project
from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.model import Model
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels, Posteriors, over_posteriors
from isoword.model.statistics import Statistics, accumulate
from isoword.model.tying import Pronunciations, Tying

Result = TypeVar("Result")


@dataclass(frozen=True)
class Data:
    speech: Speech
    word: np.ndarray  # (utterances,) an index into `words`
    words: Pronunciations

    @property
    def labels(self) -> Labels:
        return Labels.of(self.word)

    def seen_as(self, speech: Speech) -> "Data":
        """The same utterances in other features."""
        return replace(self, speech=speech)

    def take(self, utterances: np.ndarray) -> "Data":
        return Data(self.speech.take(utterances), self.word[utterances], self.words)


@dataclass(frozen=True)
class Fit:
    """A model together with its training data, in its own features."""

    tying: Tying
    chains: Chains  # of the data's words
    pool: Pool
    data: Data

    def having(self, pool: Pool) -> "Fit":
        return replace(self, pool=pool)

    def statistics(self, labels: Labels | None = None) -> Statistics:
        return accumulate(
            self.pool, self.chains, self.data.speech, self.data.labels if labels is None else labels
        )

    def align(self, use: Callable[[Posteriors], Result]) -> Iterator[Result]:
        return over_posteriors(use, self.pool, self.chains, self.data.speech, self.data.labels)


@dataclass(frozen=True)
class Examples:
    """Training utterances, as MFCCs before normalisation."""

    speech: Speech
    words: Sequence[str]
    ids: Sequence[str]

    def labelled(self, lexicon: Lexicon | None) -> Data:
        vocabulary, word = np.unique(np.array(self.words, object), return_inverse=True)
        return Data(self.speech, word, [lexicon[w] if lexicon else [(w,)] for w in vocabulary])


def fit_of(base: Model, data: Data) -> Fit:
    """The base model with normalised `data`."""
    (member,) = base.members
    features = project(data.speech, member.matrix)
    return Fit(member.tying, member.tying.chains(data.words), member.pool, data.seen_as(features))
