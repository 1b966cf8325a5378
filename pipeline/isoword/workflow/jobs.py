"""Running one job of a stage, and recording what it was run with."""

import fcntl
import hashlib
import importlib
import json
from collections.abc import Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from isoword.config import load_config
from isoword.corpus.manifest import Corpus
from isoword.errors import IsowordError
from isoword.files import replacing
from isoword.report.systems import baseline
from isoword.settings import Config
from isoword.shipped import PACKAGE
from isoword.workflow.catalogue import STAGES
from isoword.workflow.code import source_files
from isoword.workflow.workspace import Workspace, lock


def job_name(stage: str, keys: Mapping[str, object]) -> str:
    """Such as refine.main.mmi."""
    return ".".join([stage, *(str(keys[key]) for key in STAGES[stage].keys)])


def digest(stage: str, config: Config) -> str:
    """Changes with the stage's settings and code, and with the user's files that it reads."""
    keys = STAGES[stage].settings
    sections: Any = config
    values = [reduce(getitem, key.split("."), sections) for key in keys]
    if stage == "correct":  # only the baseline's corrections are iterated
        values.append(baseline(config))
    wherever_installed = json.dumps(values).replace(json.dumps(f"{PACKAGE}/")[:-1], '"')  # the demo's paths
    total = hashlib.sha256(wherever_installed.encode())
    files = source_files(f"isoword.stages.{stage}")
    if {"correction", "correction.priors"} & set(keys) and config["correction"]["priors"]:
        files.append(Path(config["correction"]["priors"]))
    for file in files:
        total.update(hashlib.sha256(file.read_bytes()).digest())
    if stage == "corpus":
        from isoword.corpus.prepare import fingerprint

        total.update(fingerprint(config["corpus"]).encode())
    return total.hexdigest()


def run_job(stage: str, out: Path, keywords: Mapping[str, Any]) -> None:
    """Run one job on the files in `out`, with the settings in its config.yaml."""
    space = Workspace(out.absolute())
    if not space.config.is_file():
        raise IsowordError(
            f"{space.config} is missing. Make it with: isoword run ... --until corpus --out {out}"
        )
    record = space.record(job_name(stage, keywords))
    with lock(space.jobs_lock, fcntl.LOCK_SH):
        config = load_config(space.config)
        try:
            _check_keywords(space, config, keywords)
            started_with = digest(stage, config)
            record.unlink(missing_ok=True)
            importlib.import_module(f"isoword.stages.{stage}").run(space, config, **keywords)
        except FileNotFoundError as error:
            if not Path(error.filename or "").is_relative_to(space.out):
                raise
            raise IsowordError(
                f"{error.filename} is missing, since an earlier stage hasn't made it. "
                f"Run what this one needs with: isoword run {space.config} --until {stage}"
            ) from None
        with replacing(record) as partial:
            partial.write_text(started_with)


def _check_keywords(space: Workspace, config: Config, keywords: Mapping[str, Any]) -> None:
    if not 0 <= keywords.get("shard", 0) < config["shards"]:
        raise IsowordError(
            f"--shard must be from 0 to {config['shards'] - 1}, as shards is {config['shards']}"
        )
    if keywords.get("threads", 1) < 1:  # here, before the job's record is removed
        raise IsowordError("--threads must be at least 1")
    if "fold" in keywords:
        folds = [fold.name for fold in Corpus.load(space.corpus).folds]
        if keywords["fold"] not in folds:
            raise IsowordError(f"--fold must be one of {', '.join(folds)}, not {keywords['fold']!r}")
