"""A finished run's answers beside the truth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from isoword.corpus.manifest import Corpus, Utterance
from isoword.features.speech import number_speakers
from isoword.model.history import read_summary
from isoword.outputs import Outputs, conditions
from isoword.report import systems
from isoword.report.outcomes import NO_ANSWER, Outcomes, tested
from isoword.report.statistics import Comparison, Rate, compare, error_rate
from isoword.report.systems import System
from isoword.report.wer import wer_lines
from isoword.settings import Config


class Answer(NamedTuple):
    utterance: Utterance
    heard: str  # "" when no word could be scored
    confidence: float
    cycle: bool


class Results:
    """Where a method takes a vocabulary size, None is the whole vocabulary."""

    def __init__(self, outputs: Outputs, config: Config) -> None:
        self.config = config
        self.corpus = Corpus.load(outputs.corpus)
        self.words = self.corpus.test_vocabulary
        self.utterances, self._truth = tested(self.corpus)
        self.speakers = sorted({utterance.speaker for utterance in self.utterances} - {""})
        self._groups = number_speakers([utterance.speaker for utterance in self.utterances])
        self.baseline = systems.baseline(config)
        self.best = systems.best(config)
        self.single = systems.single(config)
        self.outcomes = {System(*pair): Outcomes.load(outputs.outcomes(*pair)) for pair in conditions(config)}
        """By first pass."""
        self.sizes: list[int] = self.outcomes[self.baseline].sizes.tolist()
        self.corrections: list[str] = self.outcomes[self.baseline].corrections.tolist()
        folds = [fold.name for fold in self.corpus.test_folds]
        self.models = {"base": [read_summary(outputs.base(fold)) for fold in folds]}
        """Each model's summary in each fold."""
        for model in dict.fromkeys(first.model for first in self.outcomes):
            self.models[model] = [read_summary(outputs.system(fold, model)) for fold in folds]
        self.unused = sorted(
            {name for held in self.models.values() for one in held for name in one["unused"]}
        )
        """The training utterances that some model could not use."""

    @property
    def systems(self) -> list[System]:
        """Every first pass with each of its corrections."""
        return [
            first.corrected(name)
            for first, held in self.outcomes.items()
            for name in held.corrections.tolist()
        ]

    def _find(self, system: System) -> tuple[Outcomes, int]:
        outcomes = self.outcomes[system.corrected("none")]
        return outcomes, outcomes.corrections.tolist().index(system.correction)

    def _labels(self, system: System, size: int | None) -> np.ndarray:
        outcomes, row = self._find(system)
        return outcomes.labels[row, -1 if size is None else self.sizes.index(size)]

    def wrong(self, system: System, size: int | None = None) -> np.ndarray:
        """(utterances,) whether each answer is wrong or missing."""
        return self._labels(system, size) != self._truth

    def confidence(self, system: System) -> np.ndarray:
        outcomes, row = self._find(system)
        return outcomes.confidence[row]

    def cycle(self, system: System) -> np.ndarray:
        outcomes, row = self._find(system)
        return outcomes.cycle[row]

    def rate(self, system: System, size: int | None = None) -> Rate:
        return error_rate(self.wrong(system, size), self._groups)

    def against_baseline(self, system: System, size: int | None = None) -> Comparison:
        return compare(self.wrong(self.baseline, size), self.wrong(system, size), self._groups)

    def answers(self) -> Iterator[Answer]:
        """The recommended system's, over the whole vocabulary."""
        columns = (self._labels(self.best, None), self.confidence(self.best), self.cycle(self.best))
        for utterance, label, confidence, cycle in zip(
            self.utterances, *(column.tolist() for column in columns), strict=True
        ):
            yield Answer(utterance, "" if label == NO_ANSWER else self.words[label], confidence, cycle)

    def wer_lines(self) -> str:
        return wer_lines((answer.utterance.word, answer.heard) for answer in self.answers())
