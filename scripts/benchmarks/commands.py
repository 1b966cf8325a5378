"""What a user waits for."""

import numpy as np
import soundfile

import isoword
from benchmarks.bench import Bench
from benchmarks.measure import seconds, show
from isoword.corpus.audio import read_utterances


def run(bench: Bench) -> None:
    def wall_s(*arguments: object) -> str:
        return f"{bench.wall_s(*arguments):.2f} s"

    show("isoword --help", wall_s("--help"))

    corpus, file = bench.corpus, bench.folder / "second.wav"
    show("isoword check, on the training directory", wall_s("check", bench.config["corpus"]["train"]))
    scores = bench.outputs.scores("main", "sat", "fmllr", 0)
    show("isoword correct, on the test scores", wall_s("correct", scores))
    longest = sorted(corpus.utterances, key=lambda utterance: -utterance.duration_s)[:2]
    second = np.concatenate(list(read_utterances(longest, sample_rate=corpus.sample_rate)))[
        : corpus.sample_rate
    ]
    soundfile.write(file, second, corpus.sample_rate)
    show("isoword recognize, one file", wall_s("recognize", bench.outputs.model, file))
    recognizer = isoword.load(bench.outputs.model).with_words(corpus.choices)
    taken = seconds(lambda: recognizer.recognize([second]), 20 * bench.repeats)
    show(f"One second against {len(recognizer.vocabulary)} words, in Python", f"{1000 * taken:.1f} ms")
    tests = list(
        read_utterances([corpus.utterances[u] for u in corpus.folds[0].test], sample_rate=corpus.sample_rate)
    )
    taken = seconds(lambda: recognizer.recognize(tests), 1)
    show(f"  {len(tests):,} test utterances in one call", f"{1000 * taken / len(tests):.2f} ms each")
