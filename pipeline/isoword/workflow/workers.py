"""Processes that each run one stage command after another.

Importing the libraries and loading the compiled kernels takes longer than most jobs on a small corpus do.
A worker pays for that once. It reads a command from a pipe, runs it with its output in the job's log, and
answers with the exit status. It ends when the pipe closes: after a failure, or when the run ends or dies.
"""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, LifoQueue

from isoword import process


class Workers:
    """A worker starts only when all others are busy, so there are no more than jobs that run at once."""

    def __init__(self, working_directory: str) -> None:
        self._directory = working_directory if os.path.isdir(working_directory) else None
        self._idle: LifoQueue[subprocess.Popen[bytes]] = LifoQueue()  # the last one has loaded the most

    def run(self, arguments: Sequence[str], log: Path) -> bool:
        """Run `isoword ARGUMENTS >log 2>&1`, and tell whether it succeeded. Threads may call this at once."""
        worker = self._free_worker()
        assert worker.stdin and worker.stdout
        with suppress(BrokenPipeError):  # it has died, which its answer shows
            worker.stdin.write(json.dumps([list(arguments), str(log)]).encode() + b"\n")
            worker.stdin.flush()
        if worker.stdout.readline().strip() == b"0":
            self._idle.put(worker)
            return True
        worker.communicate()
        return False

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().communicate()

    def _free_worker(self) -> subprocess.Popen[bytes]:
        with suppress(Empty):
            while (worker := self._idle.get_nowait()).poll() is not None:  # killed while idle
                worker.communicate()
            return worker
        command = [sys.executable, "-P", "-m", __name__]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self._directory)


def _serve() -> None:
    process.set_up()
    from isoword import cli

    requests, replies = os.fdopen(os.dup(0)), os.dup(1)
    with open(os.devnull) as nothing:  # a command in wav.scp must not read the requests
        os.dup2(nothing.fileno(), 0)
    for request in requests:
        arguments, log = json.loads(request)
        with open(log, "wb") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        status = cli.main(arguments)
        sys.stderr.flush()
        os.write(replies, b"%d\n" % status)
        gc.collect()  # the job's arrays, if cycles hold them
        gc.freeze()  # what is left is the libraries, which needn't be searched again


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):  # the run was stopped
        _serve()
