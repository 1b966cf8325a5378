"""A scikit-learn classifier."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from isoword.api.inputs import Audio
from isoword.api.train import LexiconSource, train

Sample = Audio | tuple[Audio, str]
"""An utterance, alone or paired with its speaker's name."""


def _split(X: Sequence[Sample]) -> tuple[list, list[str]]:
    pairs = [x if isinstance(x, tuple) and isinstance(x[1], str) else (x, "") for x in X]
    return [audio for audio, _ in pairs], [speaker for _, speaker in pairs]


class WordClassifier(ClassifierMixin, BaseEstimator):
    """The recommended system, with the options of `train`. X is a list of `Sample`."""

    def __init__(
        self, *, lexicon: LexiconSource = None, settings: Mapping[str, object] | None = None, threads: int = 1
    ) -> None:
        self.lexicon, self.settings, self.threads = lexicon, settings, threads

    def fit(self, X: Sequence[Sample], y: Sequence[object]) -> "WordClassifier":
        audio, speakers = _split(X)
        trained = train(audio, [str(label) for label in y], speakers=speakers, **self.get_params())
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
