"""Add to the store the frames of those utterances of one shard that it lacks."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain

from isoword.corpus.audio import read_kaldi_features, read_utterances
from isoword.corpus.manifest import Corpus, Utterance
from isoword.features.choice import design_front_ends, extract
from isoword.features.front_end import Clip
from isoword.features.given import GivenFrames
from isoword.features.store import Store, keys_in_all, shard_of
from isoword.files import replacing
from isoword.outputs import Outputs
from isoword.parallel import each, using_threads
from isoword.settings import Config

log = logging.getLogger(__name__)

BATCH = 500  # utterances


def run(outputs: Outputs, config: Config, *, shard: int, threads: int) -> None:
    corpus = Corpus.load(outputs.corpus)
    utterances = [corpus.utterances[u] for u in shard_of(len(corpus.utterances), shard, config["shards"])]
    stored = keys_in_all(outputs.store)
    new = {utterance.checksum: utterance for utterance in utterances if utterance.checksum not in stored}
    log.info("%d of %d utterances are new", len(new), len(utterances))
    if new:
        with using_threads(threads):
            _compute(outputs, config, corpus, list(new.values()))
    with replacing(outputs.features(shard)) as partial:
        partial.write_text("".join(f"{utterance.checksum}\n" for utterance in utterances))


def _compute(outputs: Outputs, config: Config, corpus: Corpus, utterances: Sequence[Utterance]) -> None:
    front_ends = [] if corpus.has_frames else design_front_ends(config["features"], corpus.sample_rate)
    stores = {
        kind: Store(outputs.store / kind)
        for kind in [front_end.kind for front_end in front_ends] or [GivenFrames.kind]
    }
    for store in stores.values():  # before any has frames, as `keys_in_all` goes by these folders
        store.folder.mkdir(parents=True, exist_ok=True)

    def clips_of(batch: list[Utterance]) -> list[Clip]:
        if not front_ends:
            return [{GivenFrames.kind: read_kaldi_features(utterance)} for utterance in batch]
        audio = read_utterances(batch, sample_rate=corpus.sample_rate, channel=config["corpus"]["channel"])
        return [extract(front_ends, samples) for samples in audio]

    with ExitStack() as packs:
        writers = {kind: packs.enter_context(store.adding()) for kind, store in stores.items()}
        clips = chain.from_iterable(each(clips_of, _batches(utterances)))
        for done, (utterance, clip) in enumerate(zip(utterances, clips, strict=True), 1):
            for kind, add in writers.items():
                add(utterance.checksum, clip[kind])
            if done % BATCH == 0:
                log.info("%d of %d utterances", done, len(utterances))


def _batches(utterances: Sequence[Utterance]) -> Iterator[list[Utterance]]:
    """Runs of utterances that don't cut through a recording, so that each is decoded once."""
    batch: list[Utterance] = []
    for utterance in utterances:
        if len(batch) >= BATCH and utterance.source != batch[-1].source:
            yield batch
            batch = []
        batch.append(utterance)
    yield batch
