"""Write the recommended model, with every word of the corpus that it can build."""

from dataclasses import replace

from isoword.corpus.manifest import Corpus
from isoword.model.storage import load_model, save_model
from isoword.outputs import Outputs, recommended
from isoword.settings import Config


def run(outputs: Outputs, config: Config) -> None:
    corpus = Corpus.load(outputs.corpus)
    model = load_model(outputs.system(corpus.folds[-1].name, recommended(config)[0]))
    words = corpus.vocabulary
    final = replace(
        model,
        vocabulary=[word for word, ways in zip(words, model.pronunciations(words), strict=True) if ways],
        channel=config["corpus"]["channel"],
        correction=config["recommended"]["correction"],
    )
    save_model(final, outputs.model)
