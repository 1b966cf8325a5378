"""The systems that the report compares, and their names in words."""

from typing import NamedTuple

from isoword.outputs import conditions, recommended
from isoword.settings import Config

ADAPTATIONS = {"none": "", "fmllr": " + fMLLR", "single": ", each utterance alone"}


class System(NamedTuple):
    """A model with its adaptation and correction: the first three columns of error_rates.tsv."""

    model: str
    adaptation: str = "none"
    correction: str = "none"

    def corrected(self, correction: str) -> "System":
        return self._replace(correction=correction)

    def __str__(self) -> str:
        correction = "" if self.correction == "none" else f" + {self.correction}"
        return f"{self.model.upper()}{ADAPTATIONS[self.adaptation]}{correction}"


def baseline(config: Config) -> System:
    """The MLE first pass, or the first system's in a run without MLE."""
    shown = conditions(config)
    return System("mle") if ("mle", "none") in shown else System(*shown[0])


def best(config: Config) -> System:
    """The system behind hypotheses.tsv. The settings fix it, never the test errors."""
    return System(*recommended(config), config["recommended"]["correction"])


def single(config: Config) -> System:
    """The recommended model on one utterance from an unknown speaker."""
    return System(best(config).model, "single")


def steps(config: Config) -> list[System]:
    """From the baseline to the recommended system, one change at a time."""
    last = best(config)
    return list(dict.fromkeys([baseline(config), System(last.model), last.corrected("none"), last]))


def headlines(config: Config) -> list[System]:
    """The systems of the opening plot."""
    first, last = baseline(config), best(config)
    return list(dict.fromkeys([first, first.corrected(last.correction), *steps(config), single(config)]))
