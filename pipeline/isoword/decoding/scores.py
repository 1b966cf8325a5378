"""The score matrix with its labels, and its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from isoword.files import replacing


@dataclass(frozen=True)
class Scores:
    """Full forward log-likelihoods. The file is a NumPy .npz with one array for each field."""

    loglik: np.ndarray  # (utterances, words) float32; -inf where a word can't produce the utterance
    utterances: np.ndarray  # (utterances,) ids
    words: np.ndarray  # (words,)
    speakers: np.ndarray  # (utterances,) "" where unknown
    scale: np.ndarray  # (utterances,) softmax(scale * loglik) is a calibrated posterior
    presence: np.ndarray | float = 1.0  # (utterances,) the probability that one of the words was said
    agreement: np.ndarray | float = 1.0  # (utterances,) below 1 where only adaptation speaks for the answer

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            np.savez(partial, **vars(self))

    @classmethod
    def load(cls, shards: Sequence[Path]) -> "Scores":
        """Join the files of all shards, with the rows in order of id."""
        parts = [dict(np.load(path)) for path in shards]
        for part in parts:  # other classifiers' files have none
            for name in ("presence", "agreement"):
                part[name] = np.broadcast_to(part.get(name, 1.0), part["utterances"].shape)
        order = np.argsort(np.concatenate([part["utterances"] for part in parts]), kind="stable")
        rows = ("loglik", "utterances", "speakers", "scale", "presence", "agreement")
        joined = {name: np.concatenate([part.pop(name) for part in parts])[order] for name in rows}
        return cls(words=parts[0]["words"], **joined)
