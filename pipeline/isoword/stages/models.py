"""Reading a fold's model for use on the test set."""

from dataclasses import replace
from pathlib import Path

from isoword.corpus.manifest import Corpus
from isoword.model.model import Model
from isoword.model.storage import load_model


def load_for_test(path: Path, corpus: Corpus) -> Model:
    """With the corpus's present lexicon, since test words that are new to it retrain nothing."""
    return replace(load_model(path), lexicon=corpus.lexicon)
