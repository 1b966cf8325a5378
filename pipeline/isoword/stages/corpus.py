"""Read, check and split the corpus."""

import logging

from isoword.corpus.findings import count
from isoword.corpus.prepare import prepare_corpus
from isoword.corpus.summary import summarise
from isoword.outputs import Outputs
from isoword.settings import Config

log = logging.getLogger(__name__)


def run(outputs: Outputs, config: Config) -> None:
    corpus = prepare_corpus(config["corpus"], seed=config["seed"])
    for line in (*summarise(corpus), *(f"Note: {note}" for note in corpus.notes)):
        log.info("%s", line)
    if corpus.skipped:
        log.warning("Skipped %s, which the report lists", count(len(corpus.skipped), "problem"))
    corpus.save(outputs.corpus)
