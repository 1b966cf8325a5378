"""Compute the MFCCs of one shard of the corpus."""

import logging
from collections.abc import Iterator

import numpy as np

from isoword.corpus.audio import read_kaldi_features, read_utterances
from isoword.corpus.manifest import Corpus, Utterance
from isoword.features.mfcc import Mfcc
from isoword.features.store import shard_of, write_shard
from isoword.outputs import Outputs
from isoword.parallel import each, using_threads
from isoword.settings import Config

log = logging.getLogger(__name__)

BATCH = 500  # utterances


def run(outputs: Outputs, config: Config, *, shard: int, threads: int) -> None:
    corpus = Corpus.load(outputs.corpus)
    utterances = [corpus.utterances[u] for u in shard_of(len(corpus.utterances), shard, config["shards"])]
    settings = config["corpus"]
    mfcc = None if settings["kaldi_features"] else Mfcc.design(corpus.sample_rate, config["features"])

    def extract(batch: list[Utterance]) -> list[np.ndarray]:
        if mfcc is None:
            return list(map(read_kaldi_features, batch))
        return list(
            map(mfcc, read_utterances(batch, sample_rate=corpus.sample_rate, channel=settings["channel"]))
        )

    def frames() -> Iterator[np.ndarray]:
        done = 0
        for matrices in each(extract, _batches(utterances)):
            done += len(matrices)
            log.info("%d of %d utterances", done, len(utterances))
            yield from matrices

    with using_threads(threads):
        write_shard(outputs.features(shard), outputs.feature_index(shard), frames(), mfcc)


def _batches(utterances: list[Utterance]) -> Iterator[list[Utterance]]:
    """Runs of utterances that don't cut through a recording, so that each is decoded once."""
    batch: list[Utterance] = []
    for utterance in utterances:
        if len(batch) >= BATCH and utterance.source != batch[-1].source:
            yield batch
            batch = []
        batch.append(utterance)
    yield batch
