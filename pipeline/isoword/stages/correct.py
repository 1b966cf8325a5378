"""Apply every correction to one system's scores, at every vocabulary size."""

import logging

from isoword.corpus.manifest import Corpus
from isoword.decoding.correction import bias_names
from isoword.outputs import Outputs
from isoword.report.protocol import evaluate
from isoword.report.wordlists import vocabulary_sizes
from isoword.settings import Config
from isoword.stages.scored import fold_scores, word_priors

logger = logging.getLogger(__name__)

BOUNDED_BIASES = ("sign", "tanh", "atan", "sigmoid")


def run(outputs: Outputs, config: Config, *, system: str, adaptation: str) -> None:
    settings = config["correction"]
    corpus = Corpus.load(outputs.corpus)
    sizes = vocabulary_sizes(len(corpus.test_vocabulary), config["report"]["sizes"])
    corrections = list(dict.fromkeys([*bias_names(settings), config["recommended"]["correction"]]))
    if adaptation == "single":
        corrections = ["none"]
    plotted = (system, adaptation) == ("mle", "none") and settings["iterations"] > 1
    logger.info("Corrections %s at vocabulary sizes %s", ", ".join(corrections), sizes)
    evaluate(
        corpus,
        fold_scores(outputs, config, corpus, system, adaptation),
        sizes=sizes,
        corrections=corrections,
        iterated=_worth_iterating(corrections) if plotted else [],
        iterations=settings["iterations"],
        priors=word_priors(config, corpus),
        games=settings["games"],
        seed=config["seed"],
    ).save(outputs.outcomes(system, adaptation))


def _worth_iterating(corrections: list[str]) -> list[str]:
    """The printed biases that are bounded by one nat hardly differ, so the last stands for them all."""
    bounded = [name for name in corrections if name.partition("-")[0] in BOUNDED_BIASES]
    return [*bounded[-1:], *(name for name in corrections if name not in ("none", *bounded))]
