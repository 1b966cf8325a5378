"""A scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from isoword.api.columns import is_table, utterances_of
from isoword.api.inputs import Audio, has_rate
from isoword.api.train import LexiconSource, train
from isoword.errors import IsowordError

Sample = Audio | tuple[Audio, str]
"""An utterance, alone or paired with its speaker's name."""


def _split(X: Any) -> tuple[list, list]:
    """The utterances and their speakers. X may also be a table with those two columns."""
    pairs = []
    for x in utterances_of(X.to_numpy() if is_table(X) else X):
        is_row = isinstance(x, tuple | list) or (isinstance(x, np.ndarray) and x.dtype.kind in "OU")
        if is_row and len(x) == 1:
            pairs.append((x[0], None))
        else:
            pairs.append(x if is_row and len(x) == 2 and not has_rate(x) else (x, None))
    return [audio for audio, _ in pairs], [speaker for _, speaker in pairs]


class WordClassifier(ClassifierMixin, BaseEstimator):
    """The recommended system, with the options of `train`. X is a list of `Sample`.

    words: all the words, for when the labels are their numbers. Some of scikit-learn's tools, such as
    `VotingClassifier`, hand `fit` each label's place among the sorted labels, which a lexicon can't use.
    """

    def __init__(
        self,
        *,
        lexicon: LexiconSource = None,
        words: Sequence[object] | None = None,
        encoder: str | None = None,
        settings: Mapping[str, object] | None = None,
        threads: int = 1,
    ) -> None:
        self.lexicon, self.words, self.encoder = lexicon, words, encoder
        self.settings, self.threads = settings, threads

    def fit(self, X: Sequence[Sample], y: Sequence[object]) -> "WordClassifier":
        audio, speakers = _split(X)
        labels = np.asarray(y)
        trained = train(
            audio,
            self._words_of(labels),
            speakers=speakers,
            lexicon=self.lexicon,
            encoder=self.encoder,
            settings=self.settings,
            threads=self.threads,
        )
        self.classes_ = np.unique(labels)
        self.recognizer_ = trained.with_words(self._words_of(self.classes_))
        return self

    def _words_of(self, labels: np.ndarray) -> np.ndarray:
        if labels.dtype.kind not in "iu":
            return labels
        if self.words is None:
            if self.lexicon == "letters":
                raise IsowordError(
                    "the labels are numbers, so lexicon='letters' would spell digits. cross_val_predict and "
                    "VotingClassifier renumber labels; give all the words as WordClassifier(words=...)"
                )
            return labels
        words = np.unique(np.asarray(self.words))
        if words.dtype.kind in "iu":
            raise IsowordError("words must be text, since whole numbers stand for places among them")
        if not np.isin(labels, range(len(words))).all():
            raise IsowordError(
                f"with {len(words)} words, labels are words or numbers from 0 to {len(words) - 1}"
            )
        return words[labels]

    def predict_proba(self, X: Sequence[Sample]) -> np.ndarray:
        check_is_fitted(self)
        audio, speakers = _split(X)
        return self.recognizer_.decide(audio, speakers=speakers).posteriors()

    def predict(self, X: Sequence[Sample]) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
