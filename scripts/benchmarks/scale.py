"""Time and memory on large corpora of synthetic words, whose phones are pairs of tones."""

import shutil
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import soundfile

from benchmarks.bench import Bench
from benchmarks.measure import ISOWORD, show, spend

RATE, PHONES, A_SPEAKER = 8000, 40, 40


def generate(folder: Path, *, words: int, train: int, test: int) -> None:
    """One-second utterances of random words, in Kaldi directories, with a lexicon."""
    rng = np.random.default_rng(0)
    pitches = np.column_stack([rng.uniform(250, 900, PHONES), rng.uniform(1000, 3200, PHONES)])
    lexicon = [rng.integers(PHONES, size=rng.integers(3, 8)) for _ in range(words)]
    folder.mkdir()
    (folder / "lexicon.txt").write_text(
        "".join(f"w{w} {' '.join(f'p{p}' for p in way)}\n" for w, way in enumerate(lexicon))
    )
    for part, count in {"train": train, "test": test}.items():
        (folder / part).mkdir()
        files, said = defaultdict(list), rng.permutation(count) % words
        for first in range(0, count, A_SPEAKER):
            speaker, voice, takes = (
                f"{part}{first:07}",
                rng.uniform(0.9, 1.1),
                said[first : first + A_SPEAKER],
            )
            audio = rng.standard_normal((len(takes), RATE), np.float32) * 0.03
            for take, word in enumerate(takes):
                tones = pitches[lexicon[word]] * voice * rng.normal(1, 0.06, (len(lexicon[word]), 2))
                phase = np.cumsum(np.repeat(tones, rng.integers(600, 1000, len(tones)), axis=0), axis=0)
                audio[take, 800 : 800 + len(phase)] += 0.2 * np.sin(
                    (2 * np.pi / RATE * phase).astype("f")
                ).sum(axis=1)
                files["text"].append(f"{speaker}-{take} w{word}")
                files["utt2spk"].append(f"{speaker}-{take} {speaker}")
                files["segments"].append(f"{speaker}-{take} {speaker} {take} {take + 1}")
            soundfile.write(folder / part / f"{speaker}.wav", audio.ravel(), RATE)
            files["wav.scp"].append(f"{speaker} {speaker}.wav")
        for name, lines in files.items():
            (folder / part / name).write_text("\n".join(lines) + "\n")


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
