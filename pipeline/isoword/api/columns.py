"""Lists as callers give them: generators, NumPy arrays and pandas columns, with their empty cells."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from isoword.corpus.audio import is_audio_file
from isoword.corpus.text import cell_text
from isoword.errors import IsowordError

Speakers = Iterable[object] | str | int | None
"""A name for each utterance, with None or "" where unknown; or one name for them all."""

Priors = Mapping[str, float] | Iterable[float] | None
"""A weight for each word, by its name or in the order of the vocabulary."""


def utterances_of(audio: Any) -> list:
    """A list of utterances, and not one utterance or a table."""
    if isinstance(audio, Iterable) and not is_audio_file(audio) and not is_table(audio):
        items = list(audio)
        if not any(isinstance(item, int | float | np.number) for item in items):
            return items
    raise IsowordError("audio must be a list of utterances; put a single one in brackets")


def texts_of(cells: Any, name: str) -> list[str]:
    """Each cell of one column as text."""
    if isinstance(cells, Iterable) and not isinstance(cells, str) and not is_table(cells):
        items = list(cells)
        if not any(isinstance(item, list | tuple | np.ndarray) for item in items):
            return list(map(cell_text, items))
    raise IsowordError(f"{name} must be one list or column, of text or numbers")


def words_of(words: Any, utterances: int) -> list[str]:
    """What each utterance says."""
    if len(said := texts_of(words, "words")) != utterances:
        raise IsowordError(f"there are {utterances} utterances but {len(said)} words")
    return said


def speaker_names(speakers: Speakers, utterances: int) -> list[str]:
    if isinstance(speakers, str) or not isinstance(speakers, Iterable):
        speakers = [speakers] * utterances
    if len(names := texts_of(speakers, "speakers")) != utterances:
        raise IsowordError(f"there are {utterances} utterances but {len(names)} speakers")
    return names


def in_order(priors: Any, words: list[str]) -> Any:
    """The weights of a mapping or a pandas column, in the order of `words`. Others stay as they are."""
    if not hasattr(priors, "items"):
        return priors
    weights = {str(word): weight for word, weight in priors.items()}
    if missing := [word for word in words if word not in weights]:
        raise IsowordError(f"priors has no weight for {missing[0]!r}; name every word, or give a plain list")
    return [weights[word] for word in words]


def is_table(items: object) -> bool:
    return hasattr(items, "columns")
