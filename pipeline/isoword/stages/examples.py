"""What the stages that train read."""

from collections.abc import Sequence

import numpy as np

from isoword.corpus.audio import read_utterances
from isoword.corpus.manifest import Corpus
from isoword.corpus.stretches import read_junk
from isoword.errors import IsowordError
from isoword.features.copy_store import read_copies
from isoword.outputs import Outputs
from isoword.settings import Config
from isoword.stages.inputs import run_front_ends, stored_clips
from isoword.training.examples import Examples
from isoword.training.tones import with_pitch_if_useful


def fold_examples(
    outputs: Outputs, config: Config, fold: str, *, with_copies: bool = False, with_junk: bool = False
) -> Examples:
    corpus = Corpus.load(outputs.corpus)
    rows, front_ends = corpus.fold(fold).train, run_front_ends(outputs, config, corpus)
    utterances = [corpus.utterances[u] for u in rows]
    channel, copies = config["corpus"]["channel"], []
    if with_copies:
        folders = map(outputs.copy_store, range(config["shards"]))
        kinds = [front_end.kind for front_end in front_ends]
        copies = read_copies(folders, kinds, [utterance.checksum for utterance in utterances])

    def recordings(chosen: Sequence[int]) -> list[np.ndarray]:
        return list(
            read_utterances([utterances[u] for u in chosen], sample_rate=corpus.sample_rate, channel=channel)
        )

    examples = Examples(
        front_ends,
        stored_clips(outputs, front_ends, utterances),
        words=[utterance.word for utterance in utterances],
        speakers=[utterance.speaker for utterance in utterances],
        ids=[utterance.id for utterance in utterances],
        lexicon=corpus.lexicon,
        spelled=corpus.spelled,
        copies=copies,
        recordings=None if corpus.has_frames else recordings,
        junk=_junk(config["corpus"]["junk"], corpus) if with_junk else (),
    )
    return with_pitch_if_useful(examples, config["model"]["pitch"])


def _junk(path: str | None, corpus: Corpus) -> list[np.ndarray]:
    if not path:
        return []
    if corpus.has_frames:
        raise IsowordError("corpus.junk is audio, which a model of your own frames can't read; leave it out")
    return read_junk(path, sample_rate=corpus.sample_rate, channel="mix")
