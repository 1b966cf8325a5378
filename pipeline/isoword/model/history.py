"""The record of training that a model file carries."""

import json
import zipfile
from pathlib import Path
from typing import NotRequired, TypedDict


class Step(TypedDict):
    """One pass over the training data."""

    phase: str  # such as "monophone", "tied" or "mmi"
    objective: float  # log-likelihood a frame, or a discriminative objective an utterance
    errors: NotRequired[int]  # on the training utterances, in refinement
    utterances: NotRequired[int]


class Summary(TypedDict):
    states: int
    gaussians: int
    members: int  # models whose scores are averaged
    steps: list[Step]
    unused: list[str]  # ids of training utterances with too few frames for their word's states


def read_summary(model: Path) -> Summary:
    with zipfile.ZipFile(model) as archive:
        return json.loads(archive.read("summary.json"))
