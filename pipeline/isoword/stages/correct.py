"""Apply every correction to one system's scores, at every vocabulary size."""

from isoword.corpus.manifest import Corpus
from isoword.outputs import Outputs
from isoword.report.protocol import evaluate
from isoword.report.systems import System
from isoword.settings import Config
from isoword.stages.scored import fold_scores, word_priors


def run(outputs: Outputs, config: Config, *, system: str, adaptation: str) -> None:
    corpus = Corpus.load(outputs.corpus)
    scores = fold_scores(outputs, config, corpus, system, adaptation)
    outcomes = evaluate(
        corpus, config, System(system, adaptation), scores, priors=word_priors(config, corpus)
    )
    outcomes.save(outputs.outcomes(system, adaptation))
