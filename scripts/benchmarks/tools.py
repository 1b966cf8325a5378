"""listen, segment, enroll, align, evaluate and compare, on small and on very large synthetic input."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile

import isoword
from benchmarks.bench import Bench
from benchmarks.measure import ISOWORD, show, spend
from benchmarks.synthetic import NOISE, RATE, generate
from isoword.corpus.audio import read_utterances
from isoword.corpus.manifest import Utterance
from isoword.corpus.prepare import read_whole

SIZES = (
    {"utterances": 400, "minutes": 10, "enrolled": 20},
    {"utterances": 100_000, "minutes": 600, "enrolled": 200},
)
WORDS_A_MINUTE = 30  # each takes a second, and so does the pause after it
BLOCK = 1024  # samples


def run(bench: Bench) -> None:
    folder = bench.folder / "tools"
    for size in SIZES:
        print("{utterances:,} utterances, {minutes} minutes, {enrolled} clips to enroll".format(**size))
        generate(folder, words=35, train=1400, test=size["utterances"])
        spend(*ISOWORD, "run", "--train", folder / "train", "--out", folder / "out")
        utterances = read_whole(folder / "test").utterances
        _record(folder, utterances[: WORDS_A_MINUTE * size["minutes"]], size["enrolled"])
        _commands(folder)
        _in_python(folder, utterances)
        shutil.rmtree(folder)


def _record(folder: Path, utterances: list[Utterance], enrolled: int) -> None:
    """One long recording with its prompts, and a folder of clips."""
    (folder / "prompts.txt").write_text("".join(f"{utterance.word}\n" for utterance in utterances))
    rng = np.random.default_rng(0)
    with soundfile.SoundFile(folder / "long.wav", "w", RATE, 1) as long:
        for samples in read_utterances(utterances, sample_rate=RATE):
            long.write(np.append(samples, rng.normal(0, NOISE, RATE)))
    (folder / "clips").mkdir()
    for n, samples in enumerate(read_utterances(utterances[:enrolled], sample_rate=RATE)):
        soundfile.write(folder / f"clips/{n}.wav", samples, RATE)


def _commands(folder: Path) -> None:
    model, long, corpus, tested = (folder / name for name in ("out/model", "long.wav", "test", "tested"))
    commands = {
        "listen": [model, long],
        "segment": [long, "--prompts", folder / "prompts.txt", "--out", folder / "cuts.tsv"],
        "enroll": [model, folder / "clips", "--out", folder / "profile"],
        "align": [model, corpus, "--out", folder / "times", "--cores=2"],
        "evaluate": [model, corpus, "--out", tested, "--cores=2"],
        "compare": [tested, tested],
    }
    for name, arguments in commands.items():
        cost = spend(*ISOWORD, name, *arguments)
        show(f"  isoword {name}", f"{cost.wall_s:.1f} s, {cost.cpu_s:.1f} CPU s, {cost.peak_mb:.0f} MB")


def _in_python(folder: Path, utterances: list[Utterance]) -> None:
    recognizer = isoword.load(folder / "out/model", threads=2)
    listener, audio = recognizer.listener(RATE), list(read_utterances(utterances, sample_rate=RATE))
    calls: dict[str, Callable[[], object]] = {
        "listener": lambda: [listener.feed(block) for block in soundfile.blocks(folder / "long.wav", BLOCK)],
        "enroll": lambda: recognizer.enroll(sorted((folder / "clips").iterdir())),
        "align": lambda: recognizer.align(audio, [utterance.word for utterance in utterances]),
    }
    for name, call in calls.items():
        began = time.perf_counter()
        call()
        show(f"  in Python: {name}", f"{time.perf_counter() - began:.2f} s")
