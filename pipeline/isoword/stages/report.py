"""Write the page, its plots, the tables and the terminal's summary."""

import logging

from isoword.corpus.manifest import Corpus
from isoword.model.history import read_summary
from isoword.model.model import Model
from isoword.outputs import Outputs, conditions, recommended
from isoword.report.outcomes import Outcomes
from isoword.report.results import Results
from isoword.report.suspects import Suspects
from isoword.report.systems import System
from isoword.report.writing import write_report
from isoword.settings import Config
from isoword.stages.models import load_for_test

logger = logging.getLogger(__name__)


def run(outputs: Outputs, config: Config) -> None:
    corpus = Corpus.load(outputs.corpus)
    folds = [fold.name for fold in corpus.test_folds]
    outcomes = {System(*pair): Outcomes.load(outputs.outcomes(*pair)) for pair in conditions(config)}
    models = {"base": [read_summary(outputs.base(fold)) for fold in folds]}
    for system in outcomes:
        models[system.model] = [read_summary(outputs.system(fold, system.model)) for fold in folds]

    def recommended_model(fold: str) -> Model:
        return load_for_test(outputs.system(fold, recommended(config)[0]), corpus)

    results = Results(corpus, config, outcomes, models, Suspects.load(outputs.suspects), recommended_model)
    write_report(results, outputs.report)
    logger.info("Wrote %s", outputs.report / "index.html")
