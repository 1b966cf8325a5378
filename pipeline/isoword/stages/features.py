"""Compute the MFCCs of one shard of the corpus."""

import itertools
import logging
from collections.abc import Iterator

import numpy as np

from isoword.corpus.audio import read_kaldi_features, read_utterances
from isoword.corpus.manifest import Corpus
from isoword.features.mfcc import Mfcc
from isoword.features.store import shard_of, write_shard
from isoword.layout import Layout
from isoword.settings import Config

log = logging.getLogger(__name__)


def run(layout: Layout, config: Config, *, shard: int, threads: int) -> None:
    corpus = Corpus.load(layout.corpus)
    utterances = [corpus.utterances[u] for u in shard_of(len(corpus.utterances), shard, config["shards"])]
    frames: Iterator[np.ndarray]
    if config["corpus"]["kaldi_features"]:
        mfcc, frames = None, map(read_kaldi_features, utterances)
    else:
        mfcc = Mfcc.design(corpus.sample_rate, config["features"])
        audio = read_utterances(
            utterances, sample_rate=corpus.sample_rate, channel=config["corpus"]["channel"]
        )
        frames = map(mfcc, audio)

    def counted() -> Iterator[np.ndarray]:
        for done, matrix in zip(itertools.count(1), frames):
            if done % 5000 == 0 or done == len(utterances):
                log.info("%d of %d utterances", done, len(utterances))
            yield matrix

    write_shard(layout.features(shard), layout.feature_index(shard), counted(), mfcc)
