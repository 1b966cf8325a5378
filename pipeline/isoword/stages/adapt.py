"""Train one fold's speaker-adaptive ensemble."""

from isoword.corpus.manifest import Corpus
from isoword.model.storage import load_model, save_model
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.inputs import open_store, training_set
from isoword.training.data import Examples
from isoword.training.ensemble import train_ensemble


def run(outputs: Outputs, config: Config, *, fold: str, threads: int) -> None:
    examples = Examples(*training_set(Corpus.load(outputs.corpus), open_store(outputs, config), fold))
    with using_threads(threads):
        model = train_ensemble(load_model(outputs.base(fold)), examples, config["model"], seed=config["seed"])
    save_model(model, outputs.system(fold, "sat"))
