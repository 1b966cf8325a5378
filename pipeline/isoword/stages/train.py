"""Train one fold's maximum-likelihood model."""

from isoword.model.storage import save_model
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.examples import fold_examples
from isoword.training.base import train_base


def run(outputs: Outputs, config: Config, *, fold: str, threads: int) -> None:
    with using_threads(threads):
        model = train_base(fold_examples(outputs, config, fold), config["model"], seed=config["seed"])
    save_model(model, outputs.base(fold))
