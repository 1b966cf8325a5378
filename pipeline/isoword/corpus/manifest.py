"""A checked corpus, as the stages after the first one see it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from isoword.files import replacing
from isoword.shipped import PACKAGE

# Stands for the package in the demo's paths, so that a saved corpus outlives a move of the installation.
PACKAGE_MARK = "<isoword>/"

Lexicon = dict[str, list[tuple[str, ...]]]
"""Each word's pronunciations."""


def kaldi_id(name: str) -> str:
    """Kaldi's ids hold no spaces."""
    return "_".join(name.split())


class Utterance(NamedTuple):
    id: str
    word: str
    speaker: str  # "" when unknown: such an utterance is never grouped with another
    source: str  # an absolute audio path, a "... |" command, a place in an archive, or a .npy file
    start_s: float = 0.0
    end_s: float | None = None  # None for the end of the recording
    duration_s: float = 0.0
    checksum: str = ""  # of its samples and their rate, or of its frames; its names play no part
    channel: int | None = None  # from 0, where its corpus names one; it overrides corpus.channel
    recording: str = ""  # the id of its recording, where its corpus has such ids


class Fold(NamedTuple):
    name: str  # safe as a folder's name
    train: list[int]  # indexes into Corpus.utterances, ascending
    test: list[int]  # empty for a fold that only makes the final model


@dataclass
class Corpus:
    utterances: list[Utterance]  # sorted by id, as it was before any prefix train/
    folds: list[Fold]  # the last one trains the final model
    sample_rate: int  # 0 for ready-made frames: Kaldi's features, or .npy files
    lexicon: Lexicon | None = None  # all of the user's lexicon, not only the corpus's words
    spelled: bool = False  # the lexicon comes from the spelling, so it extends to any word
    synthetic: bool = False
    split: str = ""  # how train and test were chosen, in words
    skipped: list[str] = field(default_factory=list)  # each with its file, line and reason
    notes: list[str] = field(default_factory=list)  # findings that don't stop a run
    word_list: str = ""  # the path of the closed list that the test chooses among, if one was given
    listed_words: list[str] = field(default_factory=list)  # its words, sorted, as the corpus spells them

    def fold(self, name: str) -> Fold:
        return next(fold for fold in self.folds if fold.name == name)

    @property
    def test_folds(self) -> list[Fold]:
        return [fold for fold in self.folds if fold.test]

    @property
    def vocabulary(self) -> list[str]:
        return sorted({utterance.word for utterance in self.utterances})

    @property
    def choices(self) -> list[str]:
        """The words that the test chooses among, sorted: the given list, or else all of the corpus's.

        A test utterance's word may be missing from a given list, and then counts as an error.
        """
        return self.listed_words or self.vocabulary

    @property
    def has_frames(self) -> bool:
        """Whether the sources are ready-made frames, for `read_frames`, and not audio."""
        return self.sample_rate == 0

    def save(self, path: Path) -> None:
        portable = [_moved(utterance, f"{PACKAGE}/", PACKAGE_MARK) for utterance in self.utterances]
        word_list = self.word_list.replace(f"{PACKAGE}/", PACKAGE_MARK)
        text = json.dumps(vars(self) | {"utterances": portable, "word_list": word_list}, ensure_ascii=False)
        with replacing(path) as partial:
            partial.write_text(text, encoding="utf-8", errors="replace")

    @classmethod
    def load(cls, path: Path) -> "Corpus":
        corpus = cls(**json.loads(path.read_bytes()))
        corpus.utterances = [
            _moved(Utterance(*row), PACKAGE_MARK, f"{PACKAGE}/") for row in corpus.utterances
        ]
        corpus.word_list = corpus.word_list.replace(PACKAGE_MARK, f"{PACKAGE}/")
        corpus.folds = [Fold(*row) for row in corpus.folds]
        if corpus.lexicon is not None:
            corpus.lexicon = {word: [tuple(p) for p in ways] for word, ways in corpus.lexicon.items()}
        return corpus


def _moved(utterance: Utterance, old: str, new: str) -> Utterance:
    if not utterance.source.startswith(old):
        return utterance
    return utterance._replace(source=new + utterance.source.removeprefix(old))
