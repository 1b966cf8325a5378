"""Score one shard of a fold's test speakers against every word that the test chooses among."""

import logging

import numpy as np

from isoword.corpus.manifest import Corpus
from isoword.decoding.decoder import Decoder
from isoword.decoding.scoring import Adaptation, score_clips
from isoword.features.speech import number_speakers
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.inputs import stored_clips
from isoword.stages.models import load_for_test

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
    corpus = Corpus.load(outputs.corpus)
    model = load_for_test(outputs.system(fold, system), corpus)
    words, test = corpus.choices, np.array(corpus.fold(fold).test)
    # A speaker is never cut in two, so results don't depend on the number of shards.
    speakers = number_speakers([corpus.utterances[u].speaker for u in test])
    utterances = [corpus.utterances[u] for u in test[speakers % config["shards"] == shard]]
    log.info("%d utterances against %d words", len(utterances), len(words))
    with using_threads(threads):
        scores = score_clips(
            Decoder(model, model.pronunciations(words)),
            stored_clips(outputs, model.front_ends, utterances),
            words=words,
            ids=[utterance.id for utterance in utterances],
            speakers=[utterance.speaker for utterance in utterances],
            adaptation=adaptation,
        )
    scores.save(outputs.scores(fold, system, adaptation, shard))
