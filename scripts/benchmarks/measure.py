"""Timing functions and processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

ISOWORD = (sys.executable, "-m", "isoword")


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float  # user and system, of every process started
    peak_mb: float  # resident, of the largest of them
    output: str


def spend(*command: object, watch: Callable[[int], None] | None = None, **environment: object) -> Cost:
    """Run a command. `watch` is called with its process id, again and again while it runs."""
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        env = os.environ | {key: str(value) for key, value in environment.items()}
        child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=env)
        while not (ended := os.wait4(child.pid, os.WNOHANG if watch else 0))[0]:
            assert watch
            watch(child.pid)
        wall_s, (_, child.returncode, usage) = time.perf_counter() - began, ended
        output.seek(0)
        if child.returncode:
            sys.exit(f"{command} failed:\n{output.read()}")
        return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def seconds(function: Callable[[], object], repeats: int) -> float:
    """The median wall time, after one call that loads what is needed."""
    times = []
    for _ in range(1 + repeats):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return median(times[1:])


def show(what: str, figures: str) -> None:
    print(f"{what:<52} {figures}", flush=True)
