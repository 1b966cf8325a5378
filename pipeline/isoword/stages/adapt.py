"""Train one fold's speaker-adaptive ensemble."""

from isoword.model.storage import load_model, save_model
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.settings import Config
from isoword.stages.examples import fold_examples
from isoword.training.ensemble import train_ensemble


def run(outputs: Outputs, config: Config, *, fold: str, threads: int) -> None:
    for shard in range(config["shards"]):
        outputs.copies(shard).stat()  # names the file, if that stage hasn't run
    base = load_model(outputs.base(fold))
    examples = fold_examples(outputs, config, fold, with_copies=True, with_junk=True)
    with using_threads(threads):
        model = train_ensemble(base, examples, config["model"], seed=config["seed"])
    save_model(model, outputs.system(fold, "sat"))
