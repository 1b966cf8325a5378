"""Running one job of a stage, and recording what it was run with."""

import fcntl
import importlib
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isoword.config import load_config
from isoword.corpus.manifest import Corpus
from isoword.errors import IsowordError
from isoword.settings import Config
from isoword.workflow.catalogue import STAGES, job_name
from isoword.workflow.digests import Digests, corpus_digest, lineage
from isoword.workflow.encoder import fetch_encoder
from isoword.workflow.workspace import Workspace, lock, read_note, write_note


def run_job(stage: str, out: Path, keywords: Mapping[str, Any]) -> None:
    """Run one job on the files in `out`, with the settings in its config.yaml."""
    space = Workspace(out.absolute())
    if not space.config.is_file():
        raise IsowordError(
            f"{space.config} is missing. Make it with: isoword run ... --until corpus --out {out}"
        )
    with lock(space.jobs_lock, fcntl.LOCK_SH):
        config = load_config(space.config)
        _check_numbers(config, keywords)
        try:
            _run(stage, space, config, keywords)
        except FileNotFoundError as error:
            if not Path(error.filename or "").is_relative_to(space.out):
                raise
            raise IsowordError(
                f"{error.filename} is missing, since an earlier stage hasn't made it. "
                f"Run what this one needs with: isoword run {space.config} --until {stage}"
            ) from None


def _run(stage: str, space: Workspace, config: Config, keywords: Mapping[str, Any]) -> None:
    """The notes say what the job started with. They are away while it runs, in case it is killed."""
    digest = corpus_digest(config) if stage == "corpus" else _prepare(stage, space, config, keywords)
    notes = {space.record(job_name(stage, keywords)): digest}
    if stage in space.results:
        notes[space.lineage(stage)] = lineage(stage, config, space)
    for note in notes:
        note.unlink(missing_ok=True)
    importlib.import_module(f"isoword.stages.{stage}").run(space, config, **keywords)
    for note, text in notes.items():
        write_note(note, text)


def _prepare(stage: str, space: Workspace, config: Config, keywords: Mapping[str, Any]) -> str:
    """Get ready for a job that reads the corpus, and return its digest."""
    corpus = Corpus.load(space.corpus)
    folds = [fold.name for fold in corpus.folds]
    if "fold" in keywords and keywords["fold"] not in folds:
        raise IsowordError(f"--fold must be one of {', '.join(folds)}, not {keywords['fold']!r}")
    digests = Digests(config, corpus)
    if stage == "features":
        fetch_encoder(config)
        _drop_other_frames(space, digests.frames)
    stored = read_note(space.frames_digest) if "features" in STAGES[stage].after else None
    return digests.of(stage, keywords, frames=stored)


def _drop_other_frames(space: Workspace, wanted: str) -> None:
    """Empty the store if its frames were made in another way. Of several shards, the first does it."""
    with lock(space.store_lock, fcntl.LOCK_EX):
        if read_note(space.frames_digest) != wanted:
            space.frames_digest.unlink(missing_ok=True)
            if space.store.exists():
                shutil.rmtree(space.store)
            write_note(space.frames_digest, wanted)


def _check_numbers(config: Config, keywords: Mapping[str, Any]) -> None:
    if not 0 <= keywords.get("shard", 0) < config["shards"]:
        raise IsowordError(
            f"--shard must be from 0 to {config['shards'] - 1}, as shards is {config['shards']}"
        )
    if keywords.get("threads", 1) < 1:
        raise IsowordError("--threads must be at least 1")
