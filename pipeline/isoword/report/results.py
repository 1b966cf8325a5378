"""All that a report is written from: the answers of each system beside the truth."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isoword.corpus.manifest import Corpus, Utterance
from isoword.features.speech import number_speakers
from isoword.model.history import Summary
from isoword.model.model import Model
from isoword.report import systems
from isoword.report.outcomes import NO_ANSWER, NOT_A_CHOICE, Outcomes, tested
from isoword.report.statistics import Comparison, Rate, compare, error_rate
from isoword.report.suspects import Suspects
from isoword.report.systems import System
from isoword.report.wer import wer_lines
from isoword.settings import Config

FIXED_BY_TRAINING = (
    "train", "data", "lexicon", "noise", "junk", "url", "sha256", "folder", "split", "folds", "holdout",
    "sample_rate",
)  # fmt: skip
"""The settings under `corpus` that mean nothing to a stored model."""


class Trial(NamedTuple):
    """A test utterance with the recommended system's answer."""

    utterance: Utterance
    heard: str  # "" when no word could be scored
    confidence: float
    cycle: bool


@dataclass
class Results:
    """Where a method takes a vocabulary size, None is the whole vocabulary."""

    corpus: Corpus
    config: Config
    outcomes: Mapping[System, Outcomes]  # by first pass
    models: Mapping[str, Sequence[Summary]]  # by name, each with its summary in each test fold
    suspects: Suspects
    model_of: Callable[[str], Model]  # the recommended model of a fold; only spectrograms call it
    stored_model: Path | None = None  # the model that was tested, where no run trained one

    def __post_init__(self) -> None:
        self.words = self.corpus.choices
        self.utterances, self._truth = tested(self.corpus)
        self.speakers = sorted({utterance.speaker for utterance in self.utterances} - {""})
        self._groups = number_speakers([utterance.speaker for utterance in self.utterances])
        self.baseline = systems.baseline(self.config)
        self.best = systems.best(self.config)
        self.single = systems.single(self.config)
        self.sizes: list[int] = self.outcomes[self.baseline].sizes.tolist()
        self.corrections: list[str] = self.outcomes[self.baseline].corrections.tolist()

    @cached_property
    def unused(self) -> list[str]:
        """The training utterances of this corpus that some model could not use."""
        if self.stored_model:
            return []
        return sorted({name for folds in self.models.values() for one in folds for name in one["unused"]})

    @property
    def settings(self) -> dict[str, object]:
        """Those that the results depend on. How a stored model was trained is not known."""
        if self.stored_model is None:
            return dict(self.config)
        config, corpus = self.config, self.config["corpus"]
        return {
            "stored_model": str(self.stored_model),
            "added_lexicon": corpus["lexicon"],
            "seed": config["seed"],
            "corpus": {key: value for key, value in corpus.items() if key not in FIXED_BY_TRAINING},
            "recommended": config["recommended"],
            "correction": config["correction"],
            "report": config["report"],
        }

    @property
    def outside(self) -> np.ndarray:
        """(utterances,) whether the word said is none of the choices."""
        return self._truth == NOT_A_CHOICE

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

    def trials(self) -> Iterator[Trial]:
        """Over the whole vocabulary."""
        columns = (self._labels(self.best, None), self.confidence(self.best), self.cycle(self.best))
        for utterance, label, confidence, cycle in zip(
            self.utterances, *(column.tolist() for column in columns), strict=True
        ):
            yield Trial(utterance, "" if label == NO_ANSWER else self.words[label], confidence, cycle)

    def wer_lines(self) -> str:
        return wer_lines((trial.utterance.word, trial.heard) for trial in self.trials())
