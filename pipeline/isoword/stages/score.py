"""Score one shard of a fold's test speakers against every test word."""

import logging

import numpy as np

from isoword.corpus.manifest import Corpus
from isoword.decoding.decoder import SCALE, Decoder
from isoword.decoding.scores import Scores
from isoword.features.speech import number_speakers
from isoword.model.storage import load_model
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.inputs import open_store, speech_of

log = logging.getLogger(__name__)


def run(
    outputs: Outputs, config: Config, *, fold: str, system: str, adaptation: str, shard: int, threads: int
) -> None:
    corpus, model = Corpus.load(outputs.corpus), load_model(outputs.system(fold, system))
    words, test = corpus.test_vocabulary, np.array(corpus.fold(fold).test)
    # A speaker is never cut in two, so results don't depend on the number of shards.
    rows = test[
        number_speakers([corpus.utterances[u].speaker for u in test]) % config["shards"] == shard
    ].tolist()
    log.info("%d utterances against %d words", len(rows), len(words))
    loglik, scale = np.zeros((0, len(words)), np.float32), np.full(len(rows), SCALE, np.float32)
    if rows:
        speech = speech_of(corpus, open_store(outputs, config), rows)
        decoder = Decoder(model, model.pronunciations(words))
        with using_threads(threads):
            loglik = decoder.score(
                speech.alone() if adaptation == "single" else speech, adapted=adaptation == "fmllr"
            )
    ids = np.array([corpus.utterances[u].id for u in rows], str)
    speakers = np.array([corpus.utterances[u].speaker for u in rows], str)
    Scores(loglik, ids, np.array(words), speakers, scale).save(
        outputs.scores(fold, system, adaptation, shard)
    )
