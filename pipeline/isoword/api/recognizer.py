"""Using a trained model."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from isoword.api.columns import Priors, Speakers, in_order, speaker_names, texts_of, utterances_of, words_of
from isoword.api.inputs import Audio, Heard, Stored, clips_of, hear, path_or_buffer
from isoword.api.learner import Learner
from isoword.api.vocabulary import GivenLexicon, with_vocabulary
from isoword.corpus.words import in_spelling_of
from isoword.decoding.correction import Decision
from isoword.decoding.decide import decide
from isoword.decoding.decoder import UNKNOWN, Decoder, ProfileDecoder
from isoword.decoding.enrolment import check_count, enroll
from isoword.decoding.profile import Profile, read_profile
from isoword.decoding.scores import Scores
from isoword.decoding.scoring import score_clips
from isoword.errors import IsowordError
from isoword.features.front_end import Clip
from isoword.model.model import Member, Model
from isoword.model.storage import load_model, model_bytes, save_model
from isoword.parallel import using_threads

if TYPE_CHECKING:
    from hmmlearn.hmm import GMMHMM

    from isoword.alignment.aligner import Alignment
    from isoword.api.listener import Listener


@dataclass(frozen=True)
class Recognition:
    word: str | None  # None when rejected, too short for every word, digital silence or unreadable
    confidence: float  # the probability that the best word was said
    nbest: list[tuple[str, float]]  # the likeliest words with their probabilities, also when rejected
    presence: float = 0.0  # the probability that any word of the vocabulary was said
    sounds: int = 1  # above 1 if the clip seems to hold several words, with pauses between
    error: str | None = None  # with `skip_bad`, why the audio couldn't be read


class Recognizer:
    """A model and the words that it chooses among. Get one from `load` or `train`.

    No call changes it, so threads may share one.
    """

    def __init__(self, model: Model, *, threads: int = 1) -> None:
        self._model, self.threads = model, threads
        self._plain_decoder = self._decoder = Decoder(model, model.pronunciations(model.vocabulary))
        self._profile: Profile | None = None

    @property
    def model(self) -> Model:
        """For isoword's own commands. It has this vocabulary, and knows nothing of the profile."""
        return self._model

    @property
    def vocabulary(self) -> list[str]:
        return list(self._model.vocabulary)

    @property
    def sample_rate(self) -> int | None:
        """None for a model trained on Kaldi's features, which takes (frames, dimensions) arrays for audio."""
        return self._model.clock.sample_rate or None

    @property
    def profile(self) -> Profile | None:
        return self._profile

    def save(self, path: str | os.PathLike[str] | IO[bytes]) -> None:
        """To a path, or a file open for writing bytes. The vocabulary is saved too, and the profile isn't."""
        if not isinstance(path, str | os.PathLike):
            path.write(model_bytes(self._model))
        elif Path(path).is_dir():
            raise IsowordError(f"{path} is a folder; a model is saved as one file")
        else:
            save_model(self._model, Path(path))

    def with_words(self, words: Iterable[str], *, lexicon: GivenLexicon | None = None) -> "Recognizer":
        """The same model with another vocabulary. `lexicon` adds or replaces words' pronunciations."""
        model = with_vocabulary(self._model, texts_of(words, "words"), lexicon)
        return Recognizer(model, threads=self.threads).with_profile(self._profile)

    def with_profile(self, profile: Profile | Stored | None) -> "Recognizer":
        """The same model, adapted to one speaker; or to none."""
        other = copy.copy(self)
        other._profile, other._decoder = None, self._plain_decoder
        if profile is not None:
            other._profile = profile if isinstance(profile, Profile) else load_profile(profile)
            other._profile.check_against(self._model)
            other._decoder = ProfileDecoder(self._plain_decoder, other._profile)
        return other

    def enroll(self, audio: Iterable[Audio], words: Iterable[object] | None = None) -> Profile:
        """A profile of the one speaker of these utterances.

        words: what each one says, or None where unknown. They needn't be in the present vocabulary.
        """
        audio = utterances_of(audio)
        check_count(len(audio))
        said = [""] * len(audio) if words is None else words_of(words, len(audio))
        said = in_spelling_of(self._model.vocabulary, said)
        model = with_vocabulary(self._model, [*self._model.vocabulary, *filter(None, said)])
        number = {"": UNKNOWN} | {word: n for n, word in enumerate(model.vocabulary)}
        with using_threads(self.threads):
            decoder = Decoder(model, model.pronunciations(model.vocabulary))
            observations = model.observe(self._clips(audio), [""] * len(audio))
            return enroll(decoder, observations, np.array([number[word] for word in said]), shift_means=True)

    def learner(self) -> Learner:
        """Adapts to one speaker as words are heard, starting from this recogniser's profile, if any."""
        return Learner(self, self._plain_decoder)

    def listener(self, rate: int | None = None, **options: Any) -> "Listener":
        """Is fed the blocks of a stream at `rate`, and gives its words. `Listener` has the options."""
        from isoword.api.listener import Listener

        return Listener(self, rate, **options)

    def score(self, audio: Iterable[Audio], *, speakers: Speakers = None) -> np.ndarray:
        """(utterances, words) full forward log-likelihoods, adapted to each speaker who is named."""
        audio = utterances_of(audio)
        names = speaker_names(speakers, len(audio))
        return self._scores(self._clips(audio), names).loglik

    def decide(self, audio: Iterable[Audio], *, speakers: Speakers = None, priors: Priors = None) -> Decision:
        """Scores, then the correction. With no speakers named, no utterance affects another's answer."""
        audio = utterances_of(audio)
        names = speaker_names(speakers, len(audio))
        return self._decide(self._hear(audio), names, priors)

    def recognize(
        self,
        audio: Iterable[Audio],
        *,
        speakers: Speakers = None,
        nbest: int = 1,
        reject: float = 0.0,
        priors: Priors = None,
        skip_bad: bool = False,
    ) -> list[Recognition]:
        """The word of each utterance. One whose confidence is below `reject` gets None.

        skip_bad: audio that can't be read gets an answer with its `error`, and the rest are recognised.
        """
        if nbest < 1 or not 0 <= reject <= 1:
            raise IsowordError("nbest must be 1 or more, and reject a confidence from 0 to 1")
        if not (audio := utterances_of(audio)):
            return []
        names = speaker_names(speakers, len(audio))
        answers: dict[int, Recognition] = {}
        readable: dict[int, Heard] = {}
        for u, heard in enumerate(self._hear(audio, skip_bad=skip_bad)):
            if heard.error:
                answers[u] = Recognition(None, 0.0, [], error=heard.error)
            else:
                readable[u] = heard

        decision = self._decide(list(readable.values()), [names[u] for u in readable], priors)
        for u, answer in zip(readable, self._answers(decision, nbest, reject), strict=True):
            answers[u] = replace(answer, sounds=readable[u].sounds)
        return [answers[u] for u in range(len(audio))]

    def align(
        self, audio: Iterable[Audio], words: Iterable[str], *, speakers: Speakers = None
    ) -> "list[Alignment | None]":
        """The times of each utterance's given word, phones and states. None if it is silent or too short."""
        from isoword.alignment.aligner import align

        audio = utterances_of(audio)
        said, names = words_of(words, len(audio)), speaker_names(speakers, len(audio))
        with using_threads(self.threads):
            return align(self._model, self._clips(audio), said, names)

    def hmm(self, word: str, *, member: int = 0) -> "GMMHMM":
        """One member's model of a word, as an hmmlearn model over `features`."""
        from isoword.model.word_hmm import word_hmm

        return word_hmm(self._member(member).pool, self.with_words([word])._plain_decoder.chains(member), 0)

    def features(self, audio: Audio, *, member: int = 0) -> np.ndarray:
        """(frames, dimensions) what one member sees of an utterance from an unknown speaker."""
        normalised = self._model.normalise(self._model.observe(self._clips([audio]), [""]))
        return self._member(member).features(normalised).frames.astype(float)

    def _member(self, member: int) -> Member:
        if member not in range(count := len(self._model.members)):
            raise IsowordError(f"member must be from 0 to {count - 1} in this model, not {member}")
        return self._model.members[member]

    def _clips(self, audio: Sequence[Audio]) -> list[Clip]:
        with using_threads(self.threads):
            return clips_of(audio, self._model.front_ends, self._model.channel)

    def _hear(self, audio: Sequence[Audio], *, skip_bad: bool = False) -> list[Heard]:
        with using_threads(self.threads):
            return hear(audio, self._model.front_ends, self._model.channel, skip_bad=skip_bad)

    def _scores(self, clips: Sequence[Clip], speakers: Sequence[str]) -> Scores:
        with using_threads(self.threads):
            return score_clips(
                self._decoder,
                clips,
                words=self._model.vocabulary,
                ids=list(map(str, range(len(clips)))),
                speakers=speakers,
                adaptation="fmllr" if self._model.adapts else "none",
            )

    def _decide(self, heard: Sequence[Heard], speakers: Sequence[str], priors: Priors) -> Decision:
        weights = in_order(priors, self._model.vocabulary)
        scores = self._scores([one.clip for one in heard], speakers)
        # Of several words in one clip, an answer can be only one.
        scores = replace(
            scores, presence=scores.presence / np.array([one.sounds for one in heard], np.float32)
        )
        return decide(scores, correction=self._model.correction, priors=weights)

    def _answers(self, decision: Decision, nbest: int, reject: float) -> Iterator[Recognition]:
        presences = np.broadcast_to(decision.presence, len(decision.labels)).tolist()
        rows = zip(decision.labels, decision.posteriors(), decision.trust.tolist(), presences, strict=True)
        for label, posterior, trust, presence in rows:
            if label < 0:
                yield Recognition(None, 0.0, [])
                continue
            ranked = np.argsort(-posterior, kind="stable")[:nbest]
            best = [(self._model.vocabulary[w], float(posterior[w] * trust)) for w in ranked]
            word, confidence = best[0]
            yield Recognition(word if confidence >= reject else None, confidence, best, presence)


def load(path: Stored, *, threads: int = 1) -> Recognizer:
    """Open a model, such as a run's OUT/model, from its path, its bytes or an open file."""
    return Recognizer(load_model(path_or_buffer(path, "a model")), threads=threads)


def load_profile(path: Stored) -> Profile:
    """Open a profile from its path, its bytes or an open file."""
    return read_profile(path_or_buffer(path, "a profile"))
