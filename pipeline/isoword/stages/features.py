"""Add to the store the frames of those utterances of one shard that it lacks."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack

from isoword.corpus.manifest import Corpus, Utterance
from isoword.errors import IsowordError
from isoword.features.choice import design_front_ends
from isoword.features.extraction import corpus_clips
from isoword.features.given import GivenFrames
from isoword.features.store import Store, keys_in_all, shard_of
from isoword.files import replacing
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config

log = logging.getLogger(__name__)

PACK = 5000  # utterances; a job that is killed keeps its whole packs
PROGRESS = 500  # utterances between two lines of the log


def run(outputs: Outputs, config: Config, *, shard: int, threads: int) -> None:
    corpus = Corpus.load(outputs.corpus)
    utterances = [corpus.utterances[u] for u in shard_of(len(corpus.utterances), shard, config["shards"])]
    stored = keys_in_all(outputs.store)
    new = {utterance.checksum: utterance for utterance in utterances if utterance.checksum not in stored}
    log.info("%d of %d utterances are new", len(new), len(utterances))
    if corpus.has_frames and config["features"]["encoder"]:
        raise IsowordError("--encoder needs audio, but this corpus holds ready-made frames")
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

    channel = config["corpus"]["channel"]
    clips = corpus_clips(utterances, front_ends, sample_rate=corpus.sample_rate, channel=channel)
    for first in range(0, len(utterances), PACK):
        with ExitStack() as packs:
            writers = {kind: packs.enter_context(store.adding()) for kind, store in stores.items()}
            for done, utterance in enumerate(utterances[first : first + PACK], first + 1):
                for kind, frames in next(clips).items():
                    writers[kind](utterance.checksum, frames)
                if done % PROGRESS == 0:
                    log.info("%d of %d utterances", done, len(utterances))
