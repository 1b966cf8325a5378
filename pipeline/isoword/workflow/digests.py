"""Digests of all that a job's result depends on. A job whose digest is as it was needn't run again."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from isoword.corpus.manifest import Corpus
from isoword.features.store import shard_of
from isoword.outputs import Outputs, recommended
from isoword.settings import Config, declared, value_of
from isoword.shipped import PACKAGE
from isoword.workflow.catalogue import STAGES
from isoword.workflow.code import code_digest
from isoword.workflow.encoder import cached_revision


def recipe_digest(stage: str, config: Config) -> str:
    """Of the stage's settings, the files that these name, and its code."""
    values = {key: value_of(config, key) for key in STAGES[stage].settings}
    for key, value in values.items():
        may_be_a_path = key == "features.encoder" or (key in declared() and declared()[key].is_input)
        if may_be_a_path and value and os.path.isabs(value):
            values[key] = value, _state_of_files(Path(value))
        elif key == "features.encoder" and value:
            values[key] = value, cached_revision(value)
    return _digest(values, code_digest(f"isoword.stages.{stage}"))


def corpus_digest(config: Config) -> str:
    """The digest of the corpus's own job, which covers the user's listings and recordings."""
    from isoword.corpus.prepare import fingerprint

    return _digest(recipe_digest("corpus", config), fingerprint(config["corpus"]))


def lineage(stage: str, config: Config, outputs: Outputs) -> str:
    """Of the corpus as it was last read, and of the recipe of every stage on the way to `stage`."""
    other_training = "refine" if recommended(config)[0] == "sat" else "adapt"
    skipped = [] if stage == "report" else [other_training]  # only the report shows every system
    stages = [stage]
    for later in stages:  # the list grows as it is walked
        stages += [name for name in STAGES[later].after if name not in stages + skipped]
    recipes = [recipe_digest(name, config) for name in stages]
    return _digest(hashlib.sha256(outputs.corpus.read_bytes()).hexdigest(), recipes)


def rows_read(stage: str, keys: Mapping[str, Any], config: Config, corpus: Corpus) -> Sequence[int]:
    """The utterances that a job reads."""
    match STAGES[stage].reads:
        case "shard":
            return shard_of(len(corpus.utterances), int(keys["shard"]), config["shards"])
        case "training audio":
            return sorted({u for fold in corpus.folds for u in fold.train})
        case "fold":
            return corpus.fold(keys["fold"]).train
    return range(len(corpus.utterances))


class Digests:
    """Those of the jobs after the corpus's. Each covers only the part of the corpus that its job reads."""

    def __init__(self, config: Config, corpus: Corpus) -> None:
        self._config, self._corpus = config, corpus
        self._recipe = cache(lambda stage: recipe_digest(stage, config))
        self._parts: dict[tuple[str, str], str] = {}

    @cached_property
    def frames(self) -> str:
        """Of how audio becomes frames."""
        return _digest(self._recipe("features"), self._corpus.sample_rate)

    def of(self, stage: str, keys: Mapping[str, Any], *, frames: str | None = None) -> str:
        """frames: the digest of the frames that the job is given, if they may not be the current ones."""
        reads = STAGES[stage].reads
        if reads == "all":  # Snakemake reruns it whenever the corpus has been read anew
            return self._recipe(stage)
        part = reads, str(keys.get(reads))  # many jobs read the same fold
        if part not in self._parts:
            self._parts[part] = self._digest_of_part(stage, keys)
        shards = self._config["shards"] if "shard" in keys else 1
        return _digest(self._recipe(stage), frames or self.frames, self._parts[part], shards)

    def _digest_of_part(self, stage: str, keys: Mapping[str, Any]) -> str:
        """Ids and the rest of the lexicon are left out, since they can change with the test set."""
        corpus, lexicon = self._corpus, self._corpus.lexicon
        utterances = [corpus.utterances[u] for u in rows_read(stage, keys, self._config, corpus)]
        checksums = [utterance.checksum for utterance in utterances]
        if STAGES[stage].reads != "fold":
            return _digest(checksums)
        labels = [(utterance.word, utterance.speaker) for utterance in utterances]
        phones = lexicon and {word: lexicon[word] for word, _ in labels}
        return _digest(checksums, labels, phones, corpus.spelled)


def _state_of_files(path: Path) -> list[tuple[str, int, int, int]]:
    """The name, size and times of a file, or of each file under a folder."""
    files = sorted(file for file in (path, *path.rglob("*")) if file.is_file())
    return [(str(file), (s := file.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for file in files]


def _digest(*values: object) -> str:
    wherever_installed = json.dumps(values).replace(json.dumps(f"{PACKAGE}/")[:-1], '"')  # the demo's paths
    return hashlib.sha256(wherever_installed.encode()).hexdigest()
