"""Write the recommended model, with the words that the test chooses among."""

from isoword.corpus.manifest import Corpus
from isoword.model.storage import save_model
from isoword.outputs import Outputs, recommended
from isoword.settings import Config
from isoword.stages.models import load_for_test
from isoword.training.finish import finish_model


def run(outputs: Outputs, config: Config) -> None:
    corpus = Corpus.load(outputs.corpus)
    model = load_for_test(outputs.system(corpus.folds[-1].name, recommended(config)[0]), corpus)
    save_model(finish_model(model, corpus.choices, config), outputs.model)
