"""Each bias through the Python API, and each kind of file through `isoword correct`, on synthetic scores."""

from functools import partial

import numpy as np

import isoword
from benchmarks.bench import Bench
from benchmarks.measure import seconds, show
from isoword.decoding.correction import BIASES

SHAPES = ((200, 10), (7000, 600), (100_000, 35), (10_000, 5000))
A_SPEAKER = 50
MOST_CELLS_IN_A_TABLE = 5_000_000


def _scores(utterances: int, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Words are points, which each speaker shifts and each utterance blurs. Gives the speakers too."""
    rng = np.random.default_rng(0)
    points, speakers = rng.standard_normal((words, 12), np.float32), np.arange(utterances) // A_SPEAKER
    heard = points[rng.integers(words, size=utterances)] + rng.normal(0, 0.5, (utterances, 12))
    heard += rng.normal(0, 0.4, (speakers[-1] + 1, 12))[speakers]
    return 40 * (heard.astype(np.float32) @ points.T - (points**2).sum(axis=1) / 2), speakers.astype(str)


def run(bench: Bench) -> None:
    for shape in SHAPES:
        loglik, speakers = _scores(*shape)
        show("{:,} utterances, {:,} words".format(*shape), "")
        for bias in (*BIASES, "sigmoid-1"):
            call = partial(isoword.correct, loglik, speakers=speakers, bias=bias, scale=0.05)
            show(f"  {bias}", f"{seconds(call, bench.repeats):.3f} s")
        files = [bench.folder / "scores.npy"]
        np.save(files[0], loglik)
        if loglik.size <= MOST_CELLS_IN_A_TABLE:
            files.append(bench.folder / "scores.csv")
            np.savetxt(files[1], loglik, "%.4f", ",")
        for file in files:
            show(f"  isoword correct {file.name}", f"{bench.wall_s('correct', file):.2f} s")
