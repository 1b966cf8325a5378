"""Refine one fold's base model by one objective."""

from isoword.corpus.manifest import Corpus
from isoword.layout import Layout
from isoword.model.storage import load_model, save_model
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.inputs import open_store, training_set
from isoword.training.data import Examples
from isoword.training.refine import refine_base


def run(layout: Layout, config: Config, *, fold: str, system: str, threads: int) -> None:
    examples = Examples(*training_set(Corpus.load(layout.corpus), open_store(layout, config), fold))
    with using_threads(threads):
        model = refine_base(load_model(layout.base(fold)), examples, system, config["refine"])
    save_model(model, layout.system(fold, system))
