"""What several stages read."""

from collections.abc import Sequence

import numpy as np

from isoword.corpus.manifest import Corpus
from isoword.features.choice import design_front_ends
from isoword.features.front_end import Clip, FrontEnd
from isoword.features.given import GivenFrames
from isoword.features.store import read_shards
from isoword.outputs import Outputs
from isoword.settings import Config


def stored_frames(outputs: Outputs, config: Config, kind: str) -> list[np.ndarray]:
    """One front end's frames for each utterance of the corpus."""
    shards = range(config["shards"])
    return read_shards([(outputs.features(n, kind), outputs.feature_index(n, kind)) for n in shards])


def stored_clips(
    outputs: Outputs, config: Config, front_ends: Sequence[FrontEnd], utterances: Sequence[int]
) -> list[Clip]:
    frames = {front_end.kind: stored_frames(outputs, config, front_end.kind) for front_end in front_ends}
    return [{kind: stored[u] for kind, stored in frames.items()} for u in utterances]


def run_front_ends(outputs: Outputs, config: Config, corpus: Corpus) -> list[FrontEnd]:
    """Those that the features stage has run."""
    if corpus.sample_rate:
        return design_front_ends(config["features"], corpus.sample_rate)
    return [GivenFrames(stored_frames(outputs, config, GivenFrames.kind)[0].shape[1])]
