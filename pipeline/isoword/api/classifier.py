"""A scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from isoword.api.columns import is_table, utterances_of
from isoword.api.inputs import Audio, has_rate
from isoword.api.train import LexiconSource, train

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
    """The recommended system, with the options of `train`. X is a list of `Sample`."""

    def __init__(
        self, *, lexicon: LexiconSource = None, settings: Mapping[str, object] | None = None, threads: int = 1
    ) -> None:
        self.lexicon, self.settings, self.threads = lexicon, settings, threads

    def fit(self, X: Sequence[Sample], y: Sequence[object]) -> "WordClassifier":
        audio, speakers = _split(X)
        trained = train(audio, y, speakers=speakers, **self.get_params())
        self.classes_ = np.unique(np.asarray(y))
        self.recognizer_ = trained.with_words(map(str, self.classes_))
        return self

    def predict_proba(self, X: Sequence[Sample]) -> np.ndarray:
        check_is_fitted(self)
        audio, speakers = _split(X)
        return self.recognizer_.decide(audio, speakers=speakers).posteriors()

    def predict(self, X: Sequence[Sample]) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
