"""What a run finds in its folder: which jobs are still up to date, and which frames are in the store."""

from collections.abc import Mapping
from functools import cached_property

from isoword.corpus.manifest import Corpus
from isoword.features.store import keys_in_all
from isoword.settings import Config
from isoword.workflow.catalogue import job_name
from isoword.workflow.digests import Digests, rows_read
from isoword.workflow.resources import Size
from isoword.workflow.workspace import Workspace, read_note


class State:
    """It goes by one reading of the corpus, and by the store as it was when first asked."""

    def __init__(self, space: Workspace, config: Config, corpus: Corpus) -> None:
        self._space, self._config, self._corpus = space, config, corpus
        self._digests = Digests(config, corpus)
        self.folds = corpus.folds
        self.size = Size.of(corpus, has_encoder=bool(config["features"]["encoder"]))

    def is_current(self, stage: str, keys: Mapping[str, str]) -> bool:
        """Whether a job last succeeded with the same settings, code and data."""
        claims_frames = stage == "features" and self._space.features(keys["shard"]).exists()
        if claims_frames and not self.has_frames(stage, keys):
            return False
        return read_note(self._space.record(job_name(stage, keys))) == self._digests.of(stage, keys)

    def has_frames(self, stage: str, keys: Mapping[str, str]) -> bool:
        """Whether the store holds every utterance that a job reads."""
        rows = rows_read(stage, keys, self._config, self._corpus)
        return all(self._corpus.utterances[u].checksum in self._stored for u in rows)

    @cached_property
    def _stored(self) -> set[str]:
        is_made_as_wanted = read_note(self._space.frames_digest) == self._digests.frames
        return keys_in_all(self._space.store) if is_made_as_wanted else set()
