"""Make the noisy copies of one shard of the utterances that any fold trains on."""

import logging
import shutil
from itertools import chain

from isoword.corpus.audio import read_utterances
from isoword.corpus.manifest import Corpus, Utterance
from isoword.features.copier import Copy, copier_for
from isoword.features.copy_store import write_copies
from isoword.features.extraction import recording_batches
from isoword.features.store import shard_of
from isoword.files import replacing
from isoword.outputs import Outputs
from isoword.parallel import each, using_threads
from isoword.settings import Config
from isoword.stages.inputs import run_front_ends, stored_clips

log = logging.getLogger(__name__)


def run(outputs: Outputs, config: Config, *, shard: int, threads: int) -> None:
    corpus = Corpus.load(outputs.corpus)
    trained_on = [corpus.utterances[u] for u in sorted({u for fold in corpus.folds for u in fold.train})]
    utterances = [trained_on[u] for u in shard_of(len(trained_on), shard, config["shards"])]
    front_ends = run_front_ends(outputs, config, corpus)
    copier = copier_for(front_ends, config, len(trained_on))
    clip_of = dict(zip(utterances, stored_clips(outputs, front_ends[:1], utterances), strict=True))

    def copies_of(batch: list[Utterance]) -> list[tuple[str, list[Copy]]]:
        if copier is None:
            return []
        audio = read_utterances(batch, sample_rate=corpus.sample_rate, channel=config["corpus"]["channel"])
        return [(u.checksum, copier(samples, clip_of[u])) for u, samples in zip(batch, audio, strict=True)]

    folder = outputs.copy_store(shard)
    outputs.copies(shard).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    with using_threads(threads):
        copies = chain.from_iterable(each(copies_of, recording_batches(utterances)))
        count = write_copies(folder, [front_end.kind for front_end in front_ends], copies)
    log.info("%d copies of %d utterances", count, len(utterances))
    with replacing(outputs.copies(shard)) as partial:
        partial.write_text(f"{count}\n")
