"""Score one shard of a fold's test speakers against every test word."""

import logging

import numpy as np

from isoword.corpus.manifest import Corpus
from isoword.decoding.decoder import Decoder
from isoword.decoding.scoring import Adaptation, score_clips
from isoword.features.speech import number_speakers
from isoword.model.storage import load_model
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.inputs import stored_clips

log = logging.getLogger(__name__)


def run(
    outputs: Outputs,
    config: Config,
    *,
    fold: str,
    system: str,
    adaptation: Adaptation,
    shard: int,
    threads: int,
) -> None:
    corpus, model = Corpus.load(outputs.corpus), load_model(outputs.system(fold, system))
    words, test = corpus.test_vocabulary, np.array(corpus.fold(fold).test)
    # A speaker is never cut in two, so results don't depend on the number of shards.
    speakers = number_speakers([corpus.utterances[u].speaker for u in test])
    rows = test[speakers % config["shards"] == shard].tolist()
    log.info("%d utterances against %d words", len(rows), len(words))
    with using_threads(threads):
        scores = score_clips(
            Decoder(model, model.pronunciations(words)),
            stored_clips(outputs, config, model.front_ends, rows),
            words=words,
            ids=[corpus.utterances[u].id for u in rows],
            speakers=[corpus.utterances[u].speaker for u in rows],
            adaptation=adaptation,
        )
    scores.save(outputs.scores(fold, system, adaptation, shard))
