"""The last step of training: the model as users get it."""

from collections.abc import Sequence
from dataclasses import replace

from isoword.model.model import Model
from isoword.settings import Config


def finish_model(model: Model, words: Sequence[str], config: Config) -> Model:
    """The model with those of `words` that it can build, and with how it is to be used."""
    ways = model.pronunciations(words)
    return replace(
        model,
        vocabulary=[word for word, pronunciations in zip(words, ways, strict=True) if pronunciations],
        channel=config["corpus"]["channel"],
        correction=config["recommended"]["correction"],
    )
