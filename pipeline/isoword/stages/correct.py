"""Apply every correction to one system's scores, at every vocabulary size."""

import logging
from pathlib import Path

from isoword.corpus.manifest import Corpus
from isoword.decoding.correction import bias_names
from isoword.decoding.priors import read_priors
from isoword.decoding.scores import Scores
from isoword.layout import Layout
from isoword.report.protocol import evaluate
from isoword.report.wordlists import vocabulary_sizes
from isoword.settings import Config

logger = logging.getLogger(__name__)

UNBOUNDED_BIASES = ("kl", "pooled", "auto", "balanced")


def run(layout: Layout, config: Config, *, system: str, adaptation: str) -> None:
    settings = config["correction"]
    corpus = Corpus.load(layout.corpus)
    words = corpus.test_vocabulary
    sizes = vocabulary_sizes(len(words), config["report"]["sizes"])
    corrections = list(dict.fromkeys([*bias_names(settings), config["recommended"]["correction"]]))
    if adaptation == "single":
        corrections = ["none"]
    plotted = (system, adaptation) == ("mle", "none") and settings["iterations"] > 1
    logger.info("Corrections %s at vocabulary sizes %s", ", ".join(corrections), sizes)
    folds = (
        Scores.load([layout.scores(fold.name, system, adaptation, n) for n in range(config["shards"])])
        for fold in corpus.test_folds
    )
    evaluate(
        corpus,
        folds,
        sizes=sizes,
        corrections=corrections,
        iterated=_worth_iterating(corrections) if plotted else [],
        iterations=settings["iterations"],
        priors=read_priors(Path(settings["priors"]), words) if settings["priors"] else None,
        games=settings["games"],
        seed=config["seed"],
    ).save(layout.outcomes(system, adaptation))


def _worth_iterating(corrections: list[str]) -> list[str]:
    """The printed biases that are bounded by one nat hardly differ, so the last stands for them all."""
    bounded = [name for name in corrections if name not in ("none", *UNBOUNDED_BIASES)]
    return [*bounded[-1:], *(name for name in corrections if name in UNBOUNDED_BIASES)]
