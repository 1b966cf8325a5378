"""Train one fold's maximum-likelihood model."""

from isoword.corpus.manifest import Corpus
from isoword.model.storage import save_model
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.inputs import open_store, training_set
from isoword.training.base import train_base
from isoword.training.data import Examples


def run(outputs: Outputs, config: Config, *, fold: str, threads: int) -> None:
    corpus, store = Corpus.load(outputs.corpus), open_store(outputs, config)
    with using_threads(threads):
        model = train_base(
            Examples(*training_set(corpus, store, fold)),
            config["model"],
            mfcc=store.mfcc,
            lexicon=corpus.lexicon,
            spelled=corpus.spelled,
            seed=config["seed"],
        )
    save_model(model, outputs.base(fold))
