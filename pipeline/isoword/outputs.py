"""Which systems a run holds, and where it keeps each file."""

from dataclasses import dataclass
from pathlib import Path

from isoword.settings import Config


def recommended(config: Config) -> tuple[str, str]:
    """The system and adaptation behind hypotheses.tsv."""
    system = config["recommended"]["system"]
    return system, "fmllr" if system == "sat" else "none"


def conditions(config: Config) -> list[tuple[str, str]]:
    """Each system and adaptation that the report shows.

    The adaptation `single` takes each utterance alone, as if from an unknown speaker.
    """
    best = recommended(config)
    unadapted = [(system, "none") for system in (*config["refine"]["systems"], best[0])]
    return list(dict.fromkeys([*unadapted, best, (best[0], "single")]))


@dataclass(frozen=True)
class Outputs:
    """The files under one output folder."""

    out: Path

    @property
    def config(self) -> Path:
        """The resolved settings, which every stage reads."""
        return self.out / "config.yaml"

    @property
    def corpus(self) -> Path:
        return self.out / "corpus" / "corpus.json"

    def features(self, shard: int | str) -> Path:
        """Lists the checksums of one shard's utterances, once their frames are in the store."""
        return self.out / "features" / f"{shard}.txt"

    @property
    def store(self) -> Path:
        """Holds a `Store` for each kind of front end."""
        return self.out / "features" / "store"

    def copies(self, shard: int | str) -> Path:
        """Counts one shard's noisy copies, once they are in its `copy_store`."""
        return self.out / "features" / "copies" / f"{shard}.txt"

    def copy_store(self, shard: int) -> Path:
        return self.copies(shard).with_suffix("")

    def base(self, fold: str) -> Path:
        """The maximum-likelihood model that every system starts from."""
        return self.out / "folds" / fold / "base.model"

    def system(self, fold: str, system: str) -> Path:
        return self.out / "folds" / fold / f"{system}.model"

    def scores(self, fold: str, system: str, adaptation: str, shard: int | str) -> Path:
        return self.out / "folds" / fold / "scores" / f"{system}.{adaptation}.{shard}.npz"

    def outcomes(self, system: str, adaptation: str) -> Path:
        """The answers of every correction at every vocabulary size, over all folds."""
        return self.out / "corrections" / f"{system}.{adaptation}.npz"

    @property
    def suspects(self) -> Path:
        """The recordings that are likely mislabelled, cut short or empty."""
        return self.out / "corrections" / "suspects.npz"

    @property
    def hypotheses(self) -> Path:
        return self.out / "hypotheses.tsv"

    @property
    def kaldi_text(self) -> Path:
        return self.out / "hypotheses.txt"

    @property
    def model(self) -> Path:
        return self.out / "model"

    @property
    def report(self) -> Path:
        """The folder of the page, its plots and its tables."""
        return self.out / "report"
