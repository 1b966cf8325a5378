"""From examples to a finished model. A run does the same steps as stages."""

from dataclasses import replace

from isoword.model.model import Model
from isoword.settings import Config
from isoword.training.base import train_base
from isoword.training.calibration import calibrate
from isoword.training.ensemble import train_ensemble
from isoword.training.examples import Examples
from isoword.training.finish import finish_model
from isoword.training.refine import refine_base
from isoword.training.tones import with_pitch_if_useful


def train_model(examples: Examples, config: Config) -> Model:
    """The recommended system."""
    system, seed = config["recommended"]["system"], config["seed"]
    examples = with_pitch_if_useful(examples, config["model"]["pitch"])
    base = train_base(examples, config["model"], seed=seed)
    if system == "sat":
        model = train_ensemble(base, examples, config["model"], seed=seed)
    else:
        model = refine_base(base, examples, system, config["refine"], seed=seed)
        model = calibrate(model, replace(examples, copies=()), seed=seed)  # it has met none of them
    return finish_model(model, model.vocabulary, config)
