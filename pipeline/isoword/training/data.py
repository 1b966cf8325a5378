"""Labelled speech, and its alignment to a model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from isoword.corpus.manifest import Lexicon
from isoword.features.augment import augment, in_random_voices
from isoword.features.mfcc import Mfcc
from isoword.features.projection import project
from isoword.features.speech import Speech, group
from isoword.model.chains import Chains
from isoword.model.model import Model
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels, Posteriors, over_posteriors
from isoword.model.statistics import Statistics, accumulate
from isoword.model.tying import Pronunciations, Tying
from isoword.settings import ModelSettings

AUGMENT_BELOW_FRAMES = 800_000
OWN_TAKES = 5  # of a word by one speaker; further ones show no new voice, so they get random ones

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

    def labelled(self, lexicon: Lexicon | None, mfcc: Mfcc | None, *, augmented: bool) -> Data:
        """The utterances, then their warped copies if `augmented`."""
        vocabulary, word = np.unique(np.array(self.words, object), return_inverse=True)
        words = [lexicon[w] if lexicon else [(w,)] for w in vocabulary]
        speech = augment(self.speech, mfcc) if augmented else self.speech
        return Data(speech, np.resize(word, len(speech)), words)

    def varied(self, data: Data) -> Data:
        """`data` from `labelled`, once normalised. If it has copies, later takes get random voices."""
        if len(data.word) == len(self.words):
            return data
        repeated = np.zeros(len(self.words), bool)
        pairs = self.speech.speakers * len(data.words) + data.word[: len(self.words)]
        for takes in group(np.unique(pairs, return_inverse=True)[1]):
            repeated[takes[OWN_TAKES:]] = True
        return data.seen_as(in_random_voices(data.speech, np.resize(repeated, len(data.word))))

    def worth_augmenting(self, settings: ModelSettings) -> bool:
        """A large corpus has voices enough, and copies would only cost time."""
        return settings["augment"] and len(self.speech.frames) < AUGMENT_BELOW_FRAMES


def fit_of(base: Model, data: Data) -> Fit:
    """The base model with normalised `data`."""
    (member,) = base.members
    features = project(data.speech, member.matrix)
    return Fit(member.tying, member.tying.chains(data.words), member.pool, data.seen_as(features))
