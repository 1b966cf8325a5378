"""What the stages after scoring read."""

from collections.abc import Iterator

import numpy as np

from isoword.corpus.manifest import Corpus
from isoword.corpus.priors import read_priors
from isoword.decoding.scores import Scores
from isoword.outputs import Outputs
from isoword.settings import Config


def fold_scores(
    outputs: Outputs, config: Config, corpus: Corpus, system: str, adaptation: str
) -> Iterator[Scores]:
    """One test fold after another, each with its shards joined."""
    for fold in corpus.test_folds:
        yield Scores.load([outputs.scores(fold.name, system, adaptation, n) for n in range(config["shards"])])


def word_priors(config: Config, corpus: Corpus) -> np.ndarray | None:
    """Of the words that the test chooses among; None where they are uniform."""
    path = config["correction"]["priors"]
    return read_priors(path, corpus.choices) if path else None
