"""Time and memory on large corpora of synthetic words."""

import shutil
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.bench import Bench
from benchmarks.measure import ISOWORD, show, spend
from benchmarks.synthetic import generate


def run_generated(bench: Bench, *options: str, words: int, train: int, test: int) -> float:
    folder = bench.folder / "generated"
    generate(folder, words=words, train=train, test=test)
    peak_mb: dict[str, float] = defaultdict(float)
    cpu_s: dict[str, float] = defaultdict(float)
    counted_s: dict[int, float] = defaultdict(float)

    def watch(pid: int) -> None:
        """A worker runs one job after another, and its standard output is the present job's log."""
        time.sleep(0.1)
        for worker in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error, ValueError):
                (log,) = (Path(file.path) for file in worker.open_files() if file.fd == 1)
                stage, memory = log.name.partition(".")[0], worker.memory_info()
                peak_mb[stage] = max(peak_mb[stage], (memory.rss - memory.shared) / 2**20)
                used_s = sum(worker.cpu_times()[:2])
                cpu_s[stage] += used_s - counted_s[worker.pid]
                counted_s[worker.pid] = used_s

    corpus = [
        f"--train={folder}/train",
        f"--test={folder}/test",
        *[f"--lexicon={folder}/lexicon.txt"] * (words > 1000),
    ]
    cost = spend(*ISOWORD, "run", *corpus, "--out", folder / "out", "--cores=2", *options, watch=watch)
    show(
        f"{train + test:,} utterances, {words:,} words",
        f"{cost.wall_s:.0f} s on 2 cores, {cost.cpu_s:.0f} CPU s",
    )
    for stage, peak in peak_mb.items():
        show(f"  {stage}", f"{cpu_s[stage]:.0f} CPU s, {peak:.0f} MB beyond mapped files")
    shutil.rmtree(folder)
    return cost.cpu_s


def run(bench: Bench) -> None:
    # The papers' refinements never read the encoder's frames, so a run with one leaves them out.
    options = (f"--encoder={bench.args.encoder}", "--until=hypotheses") if bench.args.encoder else ()
    small, large = (
        run_generated(bench, *options, words=35, train=9 * n // 10, test=n // 10) for n in (10_000, 100_000)
    )
    show("From 10,000 to 100,000", f"{large / small:.1f}x the CPU time")
