"""Refine one fold's base model by one objective."""

from isoword.corpus.manifest import Corpus
from isoword.model.storage import load_model, save_model
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.inputs import open_store, training_set
from isoword.training.data import Examples
from isoword.training.refine import refine_base


def run(outputs: Outputs, config: Config, *, fold: str, system: str, threads: int) -> None:
    examples = Examples(*training_set(Corpus.load(outputs.corpus), open_store(outputs, config), fold))
    with using_threads(threads):
        model = refine_base(load_model(outputs.base(fold)), examples, system, config["refine"])
    save_model(model, outputs.system(fold, system))
