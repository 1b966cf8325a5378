"""What a run shows in place of Snakemake's output: progress, warnings, and the cause of a failure."""

import logging
import shutil
import threading
import time
from contextlib import suppress
from typing import Any, TextIO

from snakemake_interface_logger_plugins.common import LogEvent

from isoword.messages import ERROR_PREFIX, WARNING_PREFIX
from isoword.workflow.catalogue import STAGES, job_name, stage_of
from isoword.workflow.internals import own_message
from isoword.workflow.workspace import Workspace

QUIET_S = 5  # between two lines of progress, where they can't overwrite each other


class Progress(logging.Handler):
    """Follows Snakemake's logging events, and the logs of the running jobs, here or on a cluster."""

    def __init__(self, space: Workspace, stream: TextIO) -> None:
        super().__init__()
        self._space, self._stream = space, stream
        self._running: dict[int, tuple[str, float]] = {}  # each job's name and start
        self._finished = ""
        self._targets = 0  # jobs that only name files, which Snakemake counts too
        self._earlier_logs: dict[str, int] = {}  # one stays in place while its job waits in a queue
        self._shown: dict[str, str] = {}
        self._warned = {""}
        self._over = threading.Event()
        self.executed = False  # not only drawn, listed or linted
        self.started: list[str] = []
        self.failures: dict[str, str] = {}
        self.errors: list[str] = []
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._follower.start()

    def emit(self, record: logging.LogRecord) -> None:
        event: Any = record
        match getattr(record, "event", None):
            case LogEvent.WORKFLOW_STARTED:
                self.executed = True
            case LogEvent.RUN_INFO if hasattr(record, "stats"):
                self._targets = sum(rule == "all" or _is_target(rule) for rule in event.stats)
            case LogEvent.JOB_INFO if event.log:
                name = job_name(stage_of(event.rule_name), event.wildcards)
                if name in self.failures:
                    self._say(f"{name} failed; trying again")
                self._running[event.jobid] = name, time.monotonic()
                self._earlier_logs[name] = self._log_time(name)
                self.started.append(name)
            case LogEvent.JOB_FINISHED if event.job_id in self._running:
                name, start = self._running.pop(event.job_id)
                self.failures.pop(name, None)
                log = self._log(name).splitlines()  # all of it for the corpus, whose findings it lists
                lines = [f"  {line}" for line in log if name == "corpus" or line.startswith(WARNING_PREFIX)]
                self._finished = "\n".join([f"{name} ({time.monotonic() - start:.1f} s)", *lines])
            case LogEvent.PROGRESS if self._finished:
                unknown = self._finished.startswith("corpus")  # it decides how many folds there are
                count = event.done if unknown else f"{event.done}/{event.total - self._targets}"
                self._say(f"[{count}] {self._finished}")
                self._finished = ""
            case LogEvent.JOB_ERROR if event.jobid in self._running:
                name, _ = self._running.pop(event.jobid)
                self.failures[name] = self._cause(name, event.rule_msg, event.log[-1])
            case _ if record.levelno >= logging.ERROR:
                self.errors.append(record.getMessage())
            case _ if record.levelno == logging.WARNING:  # such as Slurm's, about accounts and partitions
                self._warn(record.getMessage().strip())

    def stop(self) -> None:
        self._over.set()
        self._follower.join()
        self._say("", end="")

    def failure(self) -> str:
        """Why the run failed."""
        if self.failures:
            return next(iter(self.failures.values()))
        text = self.errors[0].strip() if self.errors else "Snakemake stopped"
        return own_message(text) or "\n".join(text.splitlines()[:4])

    def _warn(self, message: str) -> None:
        """Once, since an executor may repeat it for each job."""
        if message not in self._warned:
            self._warned.add(message)
            self._say("\n".join(WARNING_PREFIX + line for line in message.splitlines()))

    def _cause(self, name: str, cluster_says: str | None, last_log: str) -> str:
        log = self._log(name)
        _, prefix, message = log.rpartition(ERROR_PREFIX)
        if prefix:
            return f"{name} failed: {message.strip()}"
        if shutil.disk_usage(self._space.out).free < 2**20:
            return f"{name} failed: {self._space.out}: No space left on device"
        if "Traceback (most recent call last)" in log:
            return f"{name} failed: {_last_line(log)}\nIts log is {self._space.log(name)}"
        cause = cluster_says or "it was killed, perhaps for lack of memory"
        return f"{name} failed: {cause.strip()}\nIts log is {self._space.out / last_log}"

    def _follow(self) -> None:
        """Show the latest line of each long job's log."""
        live = self._stream.isatty()
        while not self._over.wait(0.5 if live else QUIET_S):
            running, now = list(self._running.values()), time.monotonic()
            latest = {name: _last_line(self._log(name)) for name, start in running if live or now - start > 2}
            if live:
                status = " | ".join(f"{name}: {line or 'running'}" for name, line in latest.items())
                self._say(status[: shutil.get_terminal_size().columns - 1], end="")
            for name, line in latest.items():
                if not live and line and line != self._shown.get(name):
                    self._say(f"  {name}: {line}")
            self._shown = latest

    def _log(self, name: str) -> str:
        with suppress(OSError):
            if self._log_time(name) != self._earlier_logs.get(name):
                return self._space.log(name).read_text(encoding="utf-8", errors="replace")
        return ""

    def _log_time(self, name: str) -> int:
        with suppress(OSError):
            return self._space.log(name).stat().st_ctime_ns
        return 0

    def _say(self, text: str, *, end: str = "\n") -> None:
        erase = "\r\033[K" if self._stream.isatty() else ""
        with suppress(OSError):  # a closed terminal doesn't stop the run
            print(erase + text + end, end="", file=self._stream, flush=True)


def _is_target(rule: str) -> bool:
    return rule in STAGES and bool(STAGES[rule].keys)


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
