"""The training utterances as front ends leave them, and the training sets that are made of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isoword.corpus.manifest import Lexicon
from isoword.features.augment import augment, in_random_voices
from isoword.features.copier import Copy
from isoword.features.endpoints import ENDPOINTS
from isoword.features.front_end import Clip, FrontEnd
from isoword.features.observations import Observations, trim
from isoword.features.speech import Speech, group, number_speakers
from isoword.settings import ModelSettings
from isoword.training.data import TrainingSet

AUGMENT_BELOW_FRAMES = 800_000  # a larger corpus has voices enough, and copies would only cost time
OWN_TAKES = 5  # of a word by one speaker; further ones show no new voice, so they get random ones


class NoisySet(NamedTuple):
    """One copy each of some examples."""

    original: np.ndarray  # (copies,) the example of each
    copies: list[Copy]
    trimmed: Observations  # in the first front end, with the speakers of the originals


@dataclass(frozen=True)
class Examples:
    front_ends: Sequence[FrontEnd]
    clips: Sequence[Clip]
    words: Sequence[str]
    speakers: Sequence[str]  # "" where unknown
    ids: Sequence[str]
    lexicon: Lexicon | None = None  # None for whole-word models
    spelled: bool = False  # the lexicon comes from the spelling
    copies: Sequence[Sequence[Copy]] = ()  # each one's copies, if any were made
    recordings: Callable[[Sequence[int]], list[np.ndarray]] | None = None  # reads the samples of some
    junk: Sequence[np.ndarray] = ()  # the samples of the user's sounds that are no word

    @cached_property
    def trimmed(self) -> Observations:
        """In the first front end alone."""
        return trim(self.clips, number_speakers(self.speakers), self.front_ends[0], ENDPOINTS)

    @property
    def speech(self) -> Speech:
        return self.trimmed.sets[0]

    @property
    def speaker_count(self) -> int:
        """An utterance from an unknown speaker counts as one."""
        return int(self.speech.speakers.max()) + 1

    @property
    def has_copies(self) -> bool:
        return any(self.copies)

    @cached_property
    def noisy_sets(self) -> list[NoisySet]:
        return self.copy_sets(lambda copy: not copy.dry)

    def copy_sets(self, wanted: Callable[[Copy], bool]) -> list[NoisySet]:
        """The first wanted copy of each example that has one, then the second, and so on."""
        chosen = [list(filter(wanted, own)) for own in self.copies]
        counts, sets = np.array([len(own) for own in chosen]), []
        for number in range(max(counts, default=0)):
            original = np.flatnonzero(counts > number)
            copies = [chosen[u][number] for u in original.tolist()]
            clips, speakers = [copy.clip for copy in copies], self.speech.speakers[original]
            sets.append(NoisySet(original, copies, trim(clips, speakers, self.front_ends[0], ENDPOINTS)))
        return sets

    def training_set(self, *, warped: bool, seed: int) -> TrainingSet:
        """The utterances before normalisation, and then their copies in other voices if `warped`."""
        vocabulary, word = np.unique(np.array(self.words, object), return_inverse=True)
        words = [self.lexicon[w] if self.lexicon else [(w,)] for w in vocabulary]
        speech = augment(self.speech, self.front_ends[0], seed) if warped else self.speech
        return TrainingSet(speech, np.resize(word, len(speech)), words)

    def with_random_voices(self, data: TrainingSet, *, seed: int) -> TrainingSet:
        """A normalised `training_set`, in which a speaker's later takes of a word get random voices."""
        repeated = np.zeros(len(self.words), bool)
        pairs = self.speech.speakers * len(data.words) + data.word[: len(self.words)]
        for takes in group(np.unique(pairs, return_inverse=True)[1]):
            repeated[takes[OWN_TAKES:]] = True
        return data.with_features(in_random_voices(data.speech, np.resize(repeated, len(data.word)), seed))

    def worth_augmenting(self, settings: ModelSettings) -> bool:
        return settings["augment"] and len(self.speech.frames) < AUGMENT_BELOW_FRAMES
