"""A trained model: all that recognition needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from isoword.corpus.lexicon import pronounce, spell
from isoword.corpus.manifest import Lexicon
from isoword.corpus.text import word_key
from isoword.features.mfcc import Mfcc
from isoword.features.normalise import Normaliser
from isoword.model.history import Step
from isoword.model.pool import Pool
from isoword.model.tying import Pronunciations, Tying


@dataclass(frozen=True)
class Member:
    """One set of word HMMs, over features of its own."""

    matrix: np.ndarray  # from neighbouring normalised frames to its features
    tying: Tying
    pool: Pool
    adaptive: bool = False  # trained on adapted features, so it takes no part in a first pass


@dataclass(frozen=True)
class Model:
    """A word's score is the mean of its members' forward log-likelihoods."""

    mfcc: Mfcc | None  # None when trained on Kaldi's features
    normaliser: Normaliser
    members: list[Member]
    lexicon: Lexicon | None  # None for whole-word models
    spelled: bool  # any word has its letters for phones
    vocabulary: list[str]
    steps: list[Step]
    unused: list[str]  # training utterances with too few frames for their word
    augmented: bool  # trained on warped copies too
    channel: int | Literal["mix"] = "mix"
    correction: str = "auto"

    @property
    def adapts(self) -> bool:
        return any(member.adaptive for member in self.members)

    def pronunciations(self, words: Sequence[str]) -> Pronunciations:
        """The phones of each word. A word that this model can't build has none."""
        if self.lexicon is None:
            whole = {word_key(word): [(word,)] for word in self.members[0].tying.phones}
            return [whole.get(word_key(word), []) for word in words]
        found = pronounce(words, self.lexicon)
        return [found.get(word) or ([spell(word)] if self.spelled else []) for word in words]
