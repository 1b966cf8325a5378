"""Generous estimates of a job's memory and time, for a cluster's scheduler."""

import math
from typing import NamedTuple

from isoword.corpus.manifest import Corpus

# Minutes of one core for an hour of audio: a part that is fixed, and a part for each 1,000 words.
MINUTES = {
    "features": (1, 0),
    "copies": (5, 0),
    "train": (10, 0),
    "refine": (5, 20),
    "adapt": (20, 5),
    "score": (2, 10),
    "correct": (1, 5),
    "suspects": (1, 1),
}
LIGHT_MINUTES = (0.5, 1)
READS_FRAMES = ("features", "copies", "train", "refine", "adapt", "score", "suspects")
FRAMES_MB_AN_HOUR = 60  # 100 frames a second of 40 float32 values
ENCODER_MB = 1000  # its weights and the batches in hand
ENCODER_MB_AN_HOUR = 550  # 50 frames a second of up to 1,536 float16 values
ENCODER_SLOWDOWN = 3


class Size(NamedTuple):
    utterances: int
    tested: int
    words: int
    hours: float
    has_encoder: bool = False

    @classmethod
    def of(cls, corpus: Corpus, *, has_encoder: bool = False) -> "Size":
        utterances = corpus.utterances
        return cls(
            utterances=len(utterances),
            tested=sum(len(fold.test) for fold in corpus.folds),
            words=len(corpus.vocabulary),
            hours=sum(utterance.duration_s for utterance in utterances) / 3600,
            has_encoder=has_encoder,
        )


UNKNOWN = Size(utterances=200_000, tested=0, words=0, hours=100)  # until the corpus has been read


def memory_mb(stage: str, size: Size) -> int:
    """Mapped frames count, since a job that can't keep them in its page cache crawls."""
    frames = FRAMES_MB_AN_HOUR * size.hours * (stage in READS_FRAMES)
    if size.has_encoder and stage in READS_FRAMES:
        frames += ENCODER_MB + ENCODER_MB_AN_HOUR * size.hours
    scores = 16e-6 * size.tested * size.words  # four float32 matrices
    biases = 20e-6 * size.words**2
    return math.ceil(1500 + 0.005 * size.utterances + frames + scores + biases)


def minutes(stage: str, size: Size, *, shards: int) -> int:
    fixed, for_1000_words = MINUTES.get(stage, LIGHT_MINUTES)
    slowdown = ENCODER_SLOWDOWN if size.has_encoder and stage in READS_FRAMES else 1
    return math.ceil(10 + slowdown * size.hours / shards * (fixed + for_1000_words * size.words / 1000))
