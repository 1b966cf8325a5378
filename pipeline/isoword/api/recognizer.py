"""Using a trained model."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from isoword.api.columns import Priors, Speakers, in_order, speaker_names, texts_of, utterances_of
from isoword.api.inputs import Audio, clips_of
from isoword.corpus.findings import some
from isoword.corpus.lexicon import as_lexicon
from isoword.corpus.limits import MAX_VOCABULARY
from isoword.decoding.correction import Decision
from isoword.decoding.decide import decide
from isoword.decoding.decoder import Decoder
from isoword.decoding.scores import Scores
from isoword.decoding.scoring import score_clips
from isoword.errors import IsowordError
from isoword.features.front_end import Clip
from isoword.model.model import Member, Model
from isoword.model.storage import load_model, save_model
from isoword.parallel import using_threads

if TYPE_CHECKING:
    from hmmlearn.hmm import GMMHMM


@dataclass(frozen=True)
class Recognition:
    word: str | None  # None when rejected, too short for every word, or digital silence
    confidence: float  # the probability that the best word is right, if the word is in the vocabulary
    nbest: list[tuple[str, float]]  # the likeliest words with their probabilities, also when rejected


class Recognizer:
    """A model and the words that it chooses among. Get one from `load` or `train`."""

    def __init__(self, model: Model, *, threads: int = 1) -> None:
        self._model, self.threads = model, threads
        self._decoder = Decoder(model, model.pronunciations(model.vocabulary))

    @property
    def vocabulary(self) -> list[str]:
        return list(self._model.vocabulary)

    @property
    def sample_rate(self) -> int | None:
        """None for a model trained on Kaldi's features, which takes (frames, dimensions) arrays for audio."""
        return self._model.clock.sample_rate or None

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).is_dir():
            raise IsowordError(f"{path} is a folder; a model is saved as one file")
        save_model(self._model, Path(path))

    def with_words(
        self, words: Iterable[str], *, lexicon: Mapping[str, Sequence[Sequence[str]]] | None = None
    ) -> "Recognizer":
        """The same model with another vocabulary. `lexicon` adds or replaces words' pronunciations."""
        model = replace(self._model, vocabulary=list(dict.fromkeys(texts_of(words, "words"))))
        if not (0 < len(model.vocabulary) <= MAX_VOCABULARY and all(map(str.strip, model.vocabulary))):
            raise IsowordError(f"a vocabulary is a list of 1 to {MAX_VOCABULARY:,} words, none of them empty")
        if lexicon:
            if model.lexicon is None:
                raise IsowordError("this model is of whole words, so it has no phones for a lexicon to use")
            model = replace(model, lexicon=model.lexicon | as_lexicon(lexicon))
        ways = dict(zip(model.vocabulary, model.pronunciations(model.vocabulary), strict=True))
        if missing := [repr(word) for word in ways if not ways[word]]:
            cause = "its lexicon lacks" if model.lexicon else "it is of whole words, and was not trained on"
            raise IsowordError(f"this model can't build every word: {cause} {some(missing, separator=', ')}")
        heard = set(model.members[0].tying.phones)
        if foreign := [
            repr(w) for w in ways if lexicon and w in lexicon and any(heard.isdisjoint(p) for p in ways[w])
        ]:
            raise IsowordError(
                f"the model has none of the phones of {some(foreign, separator=', ')}; "
                f"its own are {' '.join(sorted(heard))}"
            )
        return Recognizer(model, threads=self.threads)

    def score(self, audio: Iterable[Audio], *, speakers: Speakers = None) -> np.ndarray:
        """(utterances, words) full forward log-likelihoods, adapted to each speaker who is named."""
        return self._scores(audio, speakers).loglik

    def decide(
        self,
        audio: Iterable[Audio],
        *,
        speakers: Speakers = None,
        priors: Priors = None,
    ) -> Decision:
        """Scores, then the correction. With no speakers named, no utterance affects another's answer."""
        weights = in_order(priors, self._model.vocabulary)
        return decide(self._scores(audio, speakers), correction=self._model.correction, priors=weights)

    def recognize(
        self,
        audio: Iterable[Audio],
        *,
        speakers: Speakers = None,
        nbest: int = 1,
        reject: float = 0.0,
        priors: Priors = None,
    ) -> list[Recognition]:
        """The word of each utterance. One whose confidence is below `reject` gets None."""
        if nbest < 1 or not 0 <= reject <= 1:
            raise IsowordError("nbest must be 1 or more, and reject a confidence from 0 to 1")
        if not (audio := utterances_of(audio)):
            return []
        decision = self.decide(audio, speakers=speakers, priors=priors)
        words, answers = self._model.vocabulary, []
        probabilities = decision.posteriors() * np.reshape(decision.presence, (-1, 1))
        for label, posterior in zip(decision.labels, probabilities, strict=True):
            ranked = np.argsort(-posterior, kind="stable")[: nbest if label >= 0 else 0]
            best = [(words[w], float(posterior[w])) for w in ranked]
            confidence = best[0][1] if best else 0.0
            answers.append(
                Recognition(best[0][0] if best and confidence >= reject else None, confidence, best)
            )
        return answers

    def hmm(self, word: str, *, member: int = 0) -> "GMMHMM":
        """One member's model of a word, as an hmmlearn model over `features`."""
        from isoword.model.word_hmm import word_hmm

        return word_hmm(self._member(member).pool, self.with_words([word])._decoder.chains(member), 0)

    def features(self, audio: Audio, *, member: int = 0) -> np.ndarray:
        """(frames, dimensions) what one member sees of an utterance from an unknown speaker."""
        normalised = self._model.normalise(self._model.observe(self._clips([audio]), [""]))
        return self._member(member).features(normalised).frames.astype(float)

    def _member(self, member: int) -> Member:
        if member not in range(count := len(self._model.members)):
            raise IsowordError(f"member must be from 0 to {count - 1} in this model, not {member}")
        return self._model.members[member]

    def _clips(self, audio: Sequence[Audio]) -> list[Clip]:
        return clips_of(audio, self._model.front_ends, self._model.channel)

    def _scores(self, audio: Iterable[Audio], speakers: Speakers) -> Scores:
        audio = utterances_of(audio)
        names = speaker_names(speakers, len(audio))
        with using_threads(self.threads):
            return score_clips(
                self._decoder,
                self._clips(audio),
                words=self._model.vocabulary,
                ids=list(map(str, range(len(audio)))),
                speakers=names,
                adaptation="fmllr" if self._model.adapts else "none",
            )


def load(path: str | os.PathLike[str], *, threads: int = 1) -> Recognizer:
    """Open a model file, such as a run's OUT/model."""
    return Recognizer(load_model(Path(path)), threads=threads)
