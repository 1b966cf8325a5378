"""Isolated-word speech recognition with Gaussian-mixture HMMs.

The names in `__all__` are the Python API. They load on first use, so that the command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from isoword.errors import IsowordError

if TYPE_CHECKING:
    from isoword.alignment.aligner import Alignment, Interval
    from isoword.api.classifier import WordClassifier
    from isoword.api.learner import Learner
    from isoword.api.listener import Event, Listener
    from isoword.api.recognizer import Recognition, Recognizer, load, load_profile
    from isoword.api.train import train
    from isoword.decoding.correction import correct
    from isoword.decoding.profile import Profile

__all__ = [
    "Alignment",
    "Event",
    "Interval",
    "IsowordError",
    "Learner",
    "Listener",
    "Profile",
    "Recognition",
    "Recognizer",
    "WordClassifier",
    "correct",
    "load",
    "load_profile",
    "train",
]

_HOMES = {
    "Alignment": "alignment.aligner",
    "Event": "api.listener",
    "Interval": "alignment.aligner",
    "Learner": "api.learner",
    "Listener": "api.listener",
    "Profile": "decoding.profile",
    "Recognition": "api.recognizer",
    "Recognizer": "api.recognizer",
    "WordClassifier": "api.classifier",
    "correct": "decoding.correction",
    "load": "api.recognizer",
    "load_profile": "api.recognizer",
    "train": "api.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'isoword' has no attribute {name!r}")
    return getattr(importlib.import_module(f"isoword.{_HOMES[name]}"), name)
