"""Isolated-word speech recognition with Gaussian-mixture HMMs.

The names in `__all__` are the Python API. They load on first use, so that the command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from isoword.errors import IsowordError

if TYPE_CHECKING:
    from isoword.api.classifier import WordClassifier
    from isoword.api.recognizer import Recognition, Recognizer, load
    from isoword.api.train import train
    from isoword.decoding.correction import correct

__all__ = ["IsowordError", "Recognition", "Recognizer", "WordClassifier", "correct", "load", "train"]

_HOMES = {
    "WordClassifier": "api.classifier",
    "train": "api.train",
    "correct": "decoding.correction",
    **dict.fromkeys(("Recognition", "Recognizer", "load"), "api.recognizer"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'isoword' has no attribute {name!r}")
    return getattr(importlib.import_module(f"isoword.{_HOMES[name]}"), name)
