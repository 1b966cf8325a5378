"""Refine one fold's base model by one objective."""

from isoword.model.storage import load_model, save_model
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.examples import fold_examples
from isoword.training.calibration import calibrate
from isoword.training.refine import refine_base


def run(outputs: Outputs, config: Config, *, fold: str, system: str, threads: int) -> None:
    base, examples = load_model(outputs.base(fold)), fold_examples(outputs, config, fold, with_junk=True)
    with using_threads(threads):
        model = refine_base(base, examples, system, config["refine"], seed=config["seed"])
        model = calibrate(model, examples, seed=config["seed"])
    save_model(model, outputs.system(fold, system))
