"""A trained model: all that recognition needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from isoword.corpus.findings import some
from isoword.corpus.lexicon import pronounce, spell
from isoword.corpus.manifest import Lexicon
from isoword.corpus.text import word_key
from isoword.errors import IsowordError
from isoword.features.endpoints import ENDPOINTS, EndpointOptions
from isoword.features.front_end import Clip, FrontEnd
from isoword.features.network import Network
from isoword.features.observations import FeatureSet, Observations, on_clock, trim
from isoword.features.projection import project
from isoword.features.speech import Speech, number_speakers
from isoword.model.history import Step
from isoword.model.options import DECODING, DecodingOptions
from isoword.model.pool import Pool
from isoword.model.tying import Pronunciations, Tying
from isoword.model.verifier import Verifier


@dataclass(frozen=True)
class Member:
    """One set of word HMMs, over features of its own."""

    matrix: np.ndarray  # from neighbouring normalised frames to its features
    tying: Tying
    pool: Pool
    adaptive: bool = False  # trained on adapted features, so it takes no part in a first pass
    feature_set: int = 0  # which of the model's it reads
    weight: float = 1.0  # in the mean of the members' scores
    network: Network | None = None  # it comes before the matrix

    def features(self, normalised: Sequence[Speech]) -> Speech:
        """What this member scores, from the normalised speech of every feature set."""
        speech = normalised[self.feature_set]
        return project(self.network(speech) if self.network else speech, self.matrix)

    @property
    def models_its_frames(self) -> bool:
        """A network's Gaussians only tell states apart. Fitting a speaker's frames to them would harm."""
        return self.network is None


@dataclass(frozen=True)
class Model:
    """A word's score is the weighted mean of its members' forward log-likelihoods."""

    feature_sets: list[FeatureSet]
    members: list[Member]
    lexicon: Lexicon | None  # None for whole-word models
    spelled: bool  # any word has its letters for phones
    vocabulary: list[str]
    steps: list[Step]
    unused: list[str]  # training utterances with too few frames for their word
    augmented: bool  # trained on warped copies too
    channel: int | Literal["mix"] = "mix"
    correction: str = "auto"
    endpoints: EndpointOptions = ENDPOINTS
    decoding: DecodingOptions = DECODING
    verifier: Verifier | None = None  # without one, every sound is taken for a word

    @property
    def adapts(self) -> bool:
        return any(member.adaptive for member in self.members)

    @property
    def front_ends(self) -> list[FrontEnd]:
        return [feature_set.front_end for feature_set in self.feature_sets]

    @property
    def clock(self) -> FrontEnd:
        """The front end whose frames all members count in."""
        return self.feature_sets[0].front_end

    def observe(self, clips: Sequence[Clip], speakers: Sequence[str]) -> Observations:
        """Trim the clips, and bring all front ends to one clock. A speaker of "" is unknown."""
        trimmed = trim(clips, number_speakers(speakers), self.clock, self.endpoints)
        others = [
            on_clock(clips, trimmed, clock=self.clock, front_end=other.front_end, reduction=other.reduction)
            for other in self.feature_sets[1:]
        ]
        return Observations([*trimmed.sets, *others], trimmed.first_frame)

    def normalise(self, observations: Observations) -> list[Speech]:
        """Each feature set, with each speaker normalised by that speaker's own speech."""
        pairs = zip(self.feature_sets, observations.sets, strict=True)
        return [feature_set.normaliser(speech) for feature_set, speech in pairs]

    def required_pronunciations(self, words: Sequence[str]) -> Pronunciations:
        """The same as `pronunciations`, but a word that this model can't build is refused."""
        found = self.pronunciations(words)
        if missing := dict.fromkeys(repr(word) for word, ways in zip(words, found, strict=True) if not ways):
            cause = "its lexicon lacks" if self.lexicon else "it is of whole words, and was not trained on"
            raise IsowordError(f"this model can't build every word: {cause} {some(missing, separator=', ')}")
        return found

    def first_features(self, observations: Observations) -> dict[int, Speech]:
        """What each member that needs no adaptation scores, by its number."""
        normalised = self.normalise(observations)
        return {
            m: member.features(normalised) for m, member in enumerate(self.members) if not member.adaptive
        }

    def pronunciations(self, words: Sequence[str]) -> Pronunciations:
        """The phones of each word. A word that this model can't build has none."""
        if self.lexicon is None:
            whole = {word_key(word): [(word,)] for word in self.members[0].tying.phones}
            return [whole.get(word_key(word), []) for word in words]
        found = pronounce(words, self.lexicon)
        return [found.get(word) or ([spell(word)] if self.spelled else []) for word in words]
