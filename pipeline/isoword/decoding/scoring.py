"""From clips to their score matrix: the one way for runs, commands and the API."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from isoword.decoding.decoder import Decoder
from isoword.decoding.scores import Scores
from isoword.features.front_end import Clip

Adaptation = Literal["none", "fmllr", "single"]
"""Normalise each speaker; also adapt to each; or take each utterance alone, as from an unknown speaker."""


def score_clips(
    decoder: Decoder,
    clips: Sequence[Clip],
    *,
    words: Sequence[str],
    ids: Sequence[str],
    speakers: Sequence[str],
    adaptation: Adaptation,
) -> Scores:
    """words: the names of the decoder's vocabulary. speakers: "" where unknown."""
    loglik, presence = np.zeros((0, len(words)), np.float32), np.zeros(0, np.float32)
    if clips:
        observations = decoder.model.observe(clips, [""] * len(clips) if adaptation == "single" else speakers)
        loglik, presence = decoder.decode(observations, adapted=adaptation == "fmllr")
    scale = np.full(len(clips), decoder.model.decoding.scale, np.float32)
    return Scores(loglik, np.array(ids, str), np.array(words), np.array(speakers, str), scale, presence)
