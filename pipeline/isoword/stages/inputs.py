"""What several stages read."""

from collections.abc import Sequence

from isoword.corpus.manifest import Corpus
from isoword.features.speech import Speech
from isoword.features.store import Store
from isoword.outputs import Outputs
from isoword.settings import Config


def open_store(outputs: Outputs, config: Config) -> Store:
    return Store([(outputs.features(n), outputs.feature_index(n)) for n in range(config["shards"])])


def speech_of(corpus: Corpus, store: Store, utterances: Sequence[int]) -> Speech:
    return store.speech(utterances, [corpus.utterances[u].speaker for u in utterances])


def training_set(corpus: Corpus, store: Store, fold: str) -> tuple[Speech, list[str], list[str]]:
    """The speech, words and ids of a fold's training utterances."""
    rows = corpus.fold(fold).train
    utterances = [corpus.utterances[u] for u in rows]
    return speech_of(corpus, store, rows), [u.word for u in utterances], [u.id for u in utterances]
