"""Time and memory with 10,000 synthetic words, each tested once."""

from benchmarks.bench import Bench
from benchmarks.scale import run_generated


def run(bench: Bench) -> None:
    run_generated(bench, "--until=hypotheses", words=10_000, train=3000, test=10_000)
