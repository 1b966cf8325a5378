"""Scoring speech against a vocabulary, with or without adapting to its speakers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from isoword.decoding.correction import correct
from isoword.decoding.profile import Profile
from isoword.decoding.speaker_state import SpeakerState, adapted_features, speaker_states
from isoword.decoding.variety import agreement_with, shows_voice
from isoword.decoding.verification import Verification
from isoword.features.endpoints import has_sound
from isoword.features.observations import Observations
from isoword.features.speech import Speech, group
from isoword.model.chains import Chains
from isoword.model.evidence import mean_scores
from isoword.model.fmllr import apply_transforms, estimate_transforms, identity_transforms
from isoword.model.model import Model
from isoword.model.posteriors import Labels
from isoword.model.tying import Pronunciations

# Limits on one batch, which keep the memory flat. A speaker is never cut in two.
SCORES_AT_ONCE = 2**24
UTTERANCES_AT_ONCE = 8192

UNKNOWN = -1  # in place of an utterance's word


class Decoded(NamedTuple):
    loglik: np.ndarray  # (utterances, words) float32; -inf where a word can't produce the utterance
    presence: np.ndarray  # (utterances,) the probability that a word of the vocabulary was said
    agreement: np.ndarray  # (utterances,) below 1 where only adaptation speaks for the best word

    @classmethod
    def no_words(cls, utterances: int, words: int) -> "Decoded":
        loglik = np.full((utterances, words), -np.inf, np.float32)
        return cls(loglik, np.zeros(utterances, np.float32), np.ones(utterances, np.float32))

    def put(self, rows: np.ndarray, part: "Decoded") -> None:
        for whole, values in zip(self, part, strict=True):
            whole[rows] = values


class Decoder:
    """A model with a vocabulary. A speaker's scores never depend on another speaker's speech."""

    def __init__(self, model: Model, words: Pronunciations) -> None:
        self.model, self.words = model, words
        self._chains: dict[int, Chains] = {}
        self._verification = Verification(model, words, self.chains)

    def with_transform_prior(self, frames: float) -> "Decoder":
        """One whose fMLLR is held back by so many frames. It shares the chains."""
        options = structs.replace(self.model.decoding, transform_prior_frames=frames)
        other = Decoder(replace(self.model, decoding=options), self.words)
        other._chains = self._chains
        return other

    def chains(self, member: int) -> Chains:
        if member not in self._chains:
            self._chains[member] = self.model.members[member].tying.chains(self.words)
        return self._chains[member]

    def decode(self, observations: Observations, *, adapted: bool) -> Decoded:
        """Named speakers are normalised, and if `adapted` transformed too. Digital silence gets no word."""
        decoded = Decoded.no_words(len(observations), len(self.words))
        for rows in self._batches(observations):
            decoded.put(rows, self._decode_batch(observations.take(rows), adapted))
        return decoded

    def _batches(self, observations: Observations) -> Iterator[np.ndarray]:
        """The utterances that hold any sound, some speakers at a time."""
        size = min(SCORES_AT_ONCE // len(self.words), UTTERANCES_AT_ONCE)
        heard = np.flatnonzero(has_sound(observations.sets[0]))
        batch_of_speaker = np.cumsum(np.bincount(observations.speakers)) // size
        batches = group(batch_of_speaker[observations.speakers[heard]])
        return (heard[batch] for batch in batches if len(batch))

    def _decode_batch(self, observations: Observations, adapted: bool) -> Decoded:
        """Each utterance alone; then again, for speakers whose words are varied enough to show a voice."""
        features = self.model.first_features(observations.alone())
        alone = self.mean_scores(features.items())
        options, heard = self.model.decoding.variety, alone.argmax(axis=1)
        varied = shows_voice(heard, observations.speakers, self.own_words, options)
        if not varied.any():
            return self._verified(observations, features, alone)

        decoded = Decoded.no_words(*alone.shape)
        if len(rest := np.flatnonzero(~varied)):
            features = {m: speech.take(rest) for m, speech in features.items()}
            decoded.put(rest, self._verified(observations.take(rest), features, alone[rest]))
        del features  # the second pass needs the memory
        again = np.flatnonzero(varied)
        decoded.put(again, self._second_pass(observations.take(again), alone[again], adapted))
        return decoded

    def _second_pass(self, observations: Observations, alone: np.ndarray, adapted: bool) -> Decoded:
        """alone: the scores that the same utterances had on their own."""
        if adapted:
            states = self.estimate_speakers(observations, alone)
            features = dict(adapted_features(self.model, observations, states))
        else:
            features = self.model.first_features(observations)
        loglik = self.mean_scores(features.items())
        agreement = agreement_with(alone, loglik, observations.speakers, self.model.decoding)
        return self._verified(observations, features, loglik)._replace(agreement=agreement)

    def _verified(
        self, observations: Observations, features: dict[int, Speech], loglik: np.ndarray
    ) -> Decoded:
        """features: what each member scored in the utterances' last pass, which gave `loglik`."""
        presence = self._verification.presence(observations, features, loglik)
        return Decoded(loglik, presence, np.ones(len(loglik), np.float32))

    @property
    def own_words(self) -> int:
        """How many words the model was made for, whatever it now chooses among."""
        return len(self.model.lexicon or self.model.members[0].tying.phones)

    def first_pass(self, observations: Observations) -> np.ndarray:
        """(utterances, words) from the speaker-independent members."""
        return self.mean_scores(self.model.first_features(observations).items())

    def estimate_speakers(
        self, observations: Observations, first_scores: np.ndarray, said: np.ndarray | None = None
    ) -> list[SpeakerState]:
        """Each speaker's state, in two rounds. The first, on adaptive members alone, improves the labels.

        said: (utterances,) the words that are known to have been said, and elsewhere UNKNOWN.
        """
        members = self.model.members
        pairs = list(zip(self.model.feature_sets, observations.sets, strict=True))
        scalings = [feature_set.normaliser.estimate(speech) for feature_set, speech in pairs]
        normalised = [
            scaling.apply(speech) for scaling, speech in zip(scalings, observations.sets, strict=True)
        ]
        features = [member.features(normalised) for member in members]

        labels = self.likely_words(first_scores, observations.speakers, said)
        adaptive = [m for m, member in enumerate(members) if member.adaptive] or range(len(members))
        first_round = {
            m: apply_transforms(features[m], self._transforms(m, features[m], labels, features[m]))
            for m in adaptive
        }

        labels = self.likely_words(self.mean_scores(first_round.items()), observations.speakers, said)
        transforms = [
            self._transforms(m, speech, labels, first_round.get(m, speech))
            for m, speech in enumerate(features)
        ]
        return speaker_states(scalings, transforms)

    def adapted_pass(self, observations: Observations, states: Sequence[SpeakerState]) -> np.ndarray:
        """(utterances, words) from all members, with `states[s]` for speaker s."""
        return self.mean_scores(adapted_features(self.model, observations, states))

    def mean_scores(self, features: Iterable[tuple[int, Speech]]) -> np.ndarray:
        """The weighted mean of some members' forward scores, from each one's number and features."""
        return mean_scores(self.model, self.chains, features)

    def _transforms(self, member: int, speech: Speech, labels: Labels, aligned_on: Speech) -> np.ndarray:
        if not self.model.members[member].models_its_frames:
            return identity_transforms(speech)
        pool, prior_frames = self.model.members[member].pool, self.model.decoding.transform_prior_frames
        return estimate_transforms(
            pool, self.chains(member), speech, labels, aligned_on=aligned_on, prior_frames=prior_frames
        )

    def likely_words(self, scores: np.ndarray, speakers: np.ndarray, said: np.ndarray | None) -> Labels:
        """Each utterance's likely words, weighted by their posteriors after correcting its speaker."""
        options, parts = self.model.decoding, []
        for own in group(speakers):
            decision = correct(scores[own], speakers=["one"] * len(own), bias="auto", scale=options.scale)
            posterior = decision.posteriors()
            if said is not None:
                known = np.flatnonzero(said[own] != UNKNOWN)
                posterior[known] = 0
                posterior[known, said[own[known]]] = 1
            row, word = np.nonzero(posterior > options.least_posterior)
            parts.append(Labels(own[row], word, posterior[row, word]))
        return Labels.joined(parts)


class ProfileDecoder(Decoder):
    """Takes every utterance for one enrolled speaker's. No utterance affects another's scores."""

    def __init__(self, plain: Decoder, profile: Profile) -> None:
        super().__init__(profile.adapt(plain.model), plain.words)
        self._plain, self._profile = plain, profile

    def chains(self, member: int) -> Chains:
        return self._plain.chains(member)  # they are slow to build, and a profile changes none

    def _decode_batch(self, observations: Observations, adapted: bool) -> Decoded:
        features = dict(adapted_features(self.model, observations.together(), [self._profile.state]))
        enrolled = self._verified(observations, features, self.mean_scores(features.items()))
        if (weight := self._profile.weight) == 1:
            return enrolled
        alone = self._plain._decode_batch(observations.alone(), adapted)
        blended = (weight * own + (1 - weight) * other for own, other in zip(enrolled, alone, strict=True))
        return Decoded(*blended)
