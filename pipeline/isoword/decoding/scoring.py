"""From clips to their score matrix: the one way for runs, commands and the API."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from isoword.decoding.decoder import Decoded, Decoder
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
    decoded = Decoded.no_words(0, len(words))
    if clips:
        observations = decoder.model.observe(clips, [""] * len(clips) if adaptation == "single" else speakers)
        decoded = decoder.decode(observations, adapted=adaptation == "fmllr")
    return Scores(
        utterances=np.array(ids, str),
        words=np.array(words),
        speakers=np.array(speakers, str),
        scale=np.full(len(clips), decoder.model.decoding.scale, np.float32),
        **decoded._asdict(),
    )
