"""What several stages read."""

from collections.abc import Sequence

import numpy as np

from isoword.corpus.manifest import Corpus, Utterance
from isoword.features.choice import design_front_ends
from isoword.features.front_end import Clip, FrontEnd
from isoword.features.given import GivenFrames
from isoword.features.store import Store
from isoword.outputs import Outputs
from isoword.settings import Config


def stored_frames(outputs: Outputs, kind: str, utterances: Sequence[Utterance]) -> list[np.ndarray]:
    """One front end's frames for each utterance."""
    return Store(outputs.store / kind).read([utterance.checksum for utterance in utterances])


def stored_clips(
    outputs: Outputs, front_ends: Sequence[FrontEnd], utterances: Sequence[Utterance]
) -> list[Clip]:
    frames = {front_end.kind: stored_frames(outputs, front_end.kind, utterances) for front_end in front_ends}
    return [{kind: stored[u] for kind, stored in frames.items()} for u in range(len(utterances))]


def run_front_ends(outputs: Outputs, config: Config, corpus: Corpus) -> list[FrontEnd]:
    """Those that the features stage has run."""
    if not corpus.has_frames:
        return design_front_ends(config["features"], corpus.sample_rate)
    trained_on = corpus.utterances[corpus.folds[-1].train[0]]
    (frames,) = stored_frames(outputs, GivenFrames.kind, [trained_on])
    return [GivenFrames(frames.shape[1])]
