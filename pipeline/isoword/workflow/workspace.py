"""The output folder: whose it is, who is working in it, and the notes kept there between runs."""

import fcntl
import logging
import os
from functools import cache
from pathlib import Path
from typing import IO

from isoword.config import is_saved_by_a_run, load_config
from isoword.errors import IsowordError
from isoword.files import replacing
from isoword.outputs import Outputs
from isoword.settings import Config, declared, value_of


class Workspace(Outputs):
    """A run's outputs, with the workflow's own files."""

    @property
    def state(self) -> Path:
        return self.out / ".isoword"

    @property
    def launched_from(self) -> Path:
        """Holds the working directory of the last run, which paths in wav.scp may start from."""
        return self.state / "launched-from"

    @property
    def run_lock(self) -> Path:
        return self.state / "run.lock"

    @property
    def jobs_lock(self) -> Path:
        """Shared by the jobs that are running."""
        return self.state / "jobs.lock"

    def record(self, job: str) -> Path:
        """Holds the digest of all that the job was run with, from the moment that it succeeds."""
        return self.state / "jobs" / job

    def lineage(self, result: str) -> Path:
        """Holds the digest of all that led to one of the `results`."""
        return self.state / "lineage" / result

    @property
    def frames_digest(self) -> Path:
        """Holds the digest of how the store's frames were made."""
        return self.store / "digest"

    @property
    def store_lock(self) -> Path:
        return self.state / "store.lock"

    @property
    def results(self) -> dict[str, Path]:
        """What users take from a run, by the stage that makes it."""
        return {"hypotheses": self.hypotheses, "model": self.model, "report": self.page}

    def log(self, job: str) -> Path:
        return self.out / "logs" / f"{job}.log"

    @property
    def page(self) -> Path:
        return self.report / "index.html"

    @property
    def summary(self) -> Path:
        return self.report / "summary.txt"

    @property
    def contents(self) -> list[Path]:
        """Each file and folder that a run writes directly under `out`."""
        files = [
            self.corpus,
            self.features(0),
            self.base("fold"),
            self.outcomes("mle", "none"),
            self.log("job"),
        ]
        folders = [self.out / file.relative_to(self.out).parts[0] for file in files]
        return [*folders, self.config, self.hypotheses, self.kaldi_text, self.model, self.report]


def read_note(path: Path) -> str:
    """One of the workflow's digests, or "" if it isn't there."""
    try:
        return path.read_text()
    except FileNotFoundError:
        return ""


def write_note(path: Path, digest: str) -> None:
    with replacing(path) as partial:
        partial.write_text(digest)


def claim(config: Config) -> Workspace:
    """Take the output folder for this process, until it ends. A mistyped path costs none of its results."""
    space = Workspace(Path(config["out"]))
    for key, path in _inputs(config).items():
        if not path.exists():
            raise IsowordError(f"{path}: no such file or folder")
        # The audio folder is never searched, so it may hold the output. The others would read it as input.
        if key != "corpus.audio_folder" and space.out.resolve().is_relative_to(path.resolve()):
            raise IsowordError(f"The output folder {space.out} lies in the corpus. Choose another --out.")
    if _is_demo(config) and space.base("fold").parents[1].exists() and _holds_own_corpus(space):
        raise IsowordError(
            f"No corpus is given, so the demo would replace your results in {space.out}. To rerun them, "
            f"give the corpus again, or the recipe {space.config}. For the demo, choose another --out."
        )
    _take(space)
    return space


def _inputs(config: Config) -> dict[str, Path]:
    values = {key: value_of(config, key) for key, setting in declared().items() if setting.is_input}
    return {key: Path(value) for key, value in values.items() if value and os.path.isabs(value)}


def _is_demo(config: Config) -> bool:
    """Also where it ran from another installation."""
    return str(config["corpus"]["train"]).endswith("/isoword/demo/train")


def _holds_own_corpus(space: Workspace) -> bool:
    return space.config.is_file() and not _is_demo(load_config(space.config))


def lock(path: Path, operation: int) -> IO[bytes]:
    """Hold a flock on `path` until the returned file is closed. The system releases it even after kill -9."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("a+b")
    try:
        fcntl.flock(file, operation)
    except OSError:
        file.close()
        raise
    return file


@cache  # which also keeps the lock's file open
def _take(space: Workspace) -> IO[bytes]:
    _refuse_foreign_files(space)
    try:
        held = lock(space.run_lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise IsowordError(
            f"Another run is using {space.out}. Wait for it, or choose another --out."
        ) from None
    try:
        lock(space.jobs_lock, fcntl.LOCK_EX | fcntl.LOCK_NB).close()
    except BlockingIOError:  # such a job could put an old result over a new one
        logging.getLogger(__name__).warning("Waiting for a job that outlived its run, or was started by hand")
        lock(space.jobs_lock, fcntl.LOCK_EX).close()
    for folder, pattern in [
        (space.out, ""),
        (space.state, "**/"),
        *((path, "**/") for path in space.contents),
    ]:
        for left_by_a_killed_job in folder.glob(f"{pattern}.partial-{'[0-9a-f]' * 32}*"):
            left_by_a_killed_job.unlink(missing_ok=True)
    space.launched_from.write_bytes(os.getcwdb())
    return held


def _refuse_foreign_files(space: Workspace) -> None:
    """A run writes its settings first, so without them the folder's files are someone else's."""
    if space.out.exists() and not space.out.is_dir():
        raise IsowordError(f"The output folder {space.out} is a file. Choose another --out.")
    has_run = space.state.exists() or space.corpus.exists()
    if is_saved_by_a_run(space.config):  # with no other trace of a run, it was copied here
        suspects = [] if has_run else [path for path in space.contents if path != space.config]
    else:
        suspects = [space.config] if (space.state / "jobs").exists() else space.contents
    for path in suspects:
        if path.is_file() or (path.is_dir() and any(path.iterdir())):
            raise IsowordError(
                f"{path} is in the way, and isoword didn't write it. Move it, or choose another --out."
            )
