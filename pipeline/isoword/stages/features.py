"""Compute the frames of one shard of the corpus."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack

from isoword.corpus.audio import read_kaldi_features, read_utterances
from isoword.corpus.manifest import Corpus, Utterance
from isoword.features.choice import design_front_ends, extract
from isoword.features.front_end import Clip
from isoword.features.given import GivenFrames
from isoword.features.store import shard_of, writing_shard
from isoword.outputs import Outputs
from isoword.parallel import each, using_threads
from isoword.settings import Config

log = logging.getLogger(__name__)

BATCH = 500  # utterances


def run(outputs: Outputs, config: Config, *, shard: int, threads: int) -> None:
    corpus = Corpus.load(outputs.corpus)
    utterances = [corpus.utterances[u] for u in shard_of(len(corpus.utterances), shard, config["shards"])]
    settings = config["corpus"]
    front_ends = (
        [] if settings["kaldi_features"] else design_front_ends(config["features"], corpus.sample_rate)
    )
    kinds = [front_end.kind for front_end in front_ends] or [GivenFrames.kind]

    def clips_of(batch: list[Utterance]) -> list[Clip]:
        if not front_ends:
            return [{GivenFrames.kind: read_kaldi_features(utterance)} for utterance in batch]
        audio = read_utterances(batch, sample_rate=corpus.sample_rate, channel=settings["channel"])
        return [extract(front_ends, samples) for samples in audio]

    with using_threads(threads), ExitStack() as files:
        writers = {
            kind: files.enter_context(
                writing_shard(outputs.features(shard, kind), outputs.feature_index(shard, kind))
            )
            for kind in kinds
        }
        done = 0
        for clips in each(clips_of, _batches(utterances)):
            for clip in clips:
                for kind, write in writers.items():
                    write(clip[kind])
            done += len(clips)
            log.info("%d of %d utterances", done, len(utterances))


def _batches(utterances: list[Utterance]) -> Iterator[list[Utterance]]:
    """Runs of utterances that don't cut through a recording, so that each is decoded once."""
    batch: list[Utterance] = []
    for utterance in utterances:
        if len(batch) >= BATCH and utterance.source != batch[-1].source:
            yield batch
            batch = []
        batch.append(utterance)
    yield batch
