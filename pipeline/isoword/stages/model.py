"""Write the recommended model, with every word of the corpus that it can build."""

from isoword.corpus.manifest import Corpus
from isoword.model.storage import load_model, save_model
from isoword.outputs import Outputs, recommended
from isoword.settings import Config
from isoword.training.finish import finish_model


def run(outputs: Outputs, config: Config) -> None:
    corpus = Corpus.load(outputs.corpus)
    model = load_model(outputs.system(corpus.folds[-1].name, recommended(config)[0]))
    save_model(finish_model(model, corpus.vocabulary, config), outputs.model)
