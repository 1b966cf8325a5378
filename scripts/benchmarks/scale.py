"""Time and memory on large corpora of synthetic words."""

import shutil
import time
from collections import defaultdict
from contextlib import suppress

import psutil

from benchmarks.bench import Bench
from benchmarks.measure import ISOWORD, show, spend
from benchmarks.synthetic import generate


def run_generated(bench: Bench, *options: str, words: int, train: int, test: int) -> float:
    folder = bench.folder / "generated"
    generate(folder, words=words, train=train, test=test)
    peak_mb: dict[str, float] = defaultdict(float)
    cpu_s: dict[str, dict[int, float]] = defaultdict(dict)

    def watch(pid: int) -> None:
        time.sleep(0.1)
        for job in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error, ValueError):
                command, memory = job.cmdline(), job.memory_info()
                stage = command[command.index("isoword") + 1]
                peak_mb[stage] = max(peak_mb[stage], (memory.rss - memory.shared) / 2**20)
                cpu_s[stage][job.pid] = sum(job.cpu_times()[:2])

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
        show(f"  {stage}", f"{sum(cpu_s[stage].values()):.0f} CPU s, {peak:.0f} MB beyond mapped files")
    shutil.rmtree(folder)
    return cost.cpu_s


def run(bench: Bench) -> None:
    small, large = (
        run_generated(bench, words=35, train=9 * n // 10, test=n // 10) for n in (10_000, 100_000)
    )
    show("From 10,000 to 100,000", f"{large / small:.1f}x the CPU time")
