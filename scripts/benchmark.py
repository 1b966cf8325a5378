"""Measure isoword beside Kaldi and stock hmmlearn, in one run. docs/benchmarks.md gives the method.

    python scripts/benchmark.py --train DIR --test DIR [--lexicon FILE] [--kaldi BIN_DIR]
    python scripts/benchmark.py --parts scale

With no corpus, it takes the synthetic demo. Run nothing else on the machine meanwhile.
"""

import argparse
import importlib
import tempfile
from pathlib import Path

from isoword import process

PARTS = {
    "pipeline": "audio to answers, beside Kaldi",
    "kernels": "scoring, EM and MFCCs, beside Kaldi, hmmlearn and the processor's limit",
    "commands": "what a user waits for: start-up, the check, one file, one second",
    "demo": "the whole demo, and the cost of compiling",
    "rejection": "the threshold of confidence, on words outside the vocabulary",
    "layouts": "reading 500 and 50,000 generated utterances in each layout",
    "methods": "each objective, update and stage, on a small and a large generated corpus",
    "corrections": "each bias and each kind of score file, on generated scores",
    "scale": "10,000 and 100,000 generated utterances",
    "vocabulary": "10,000 generated words",
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--train", type=Path, help="a Kaldi directory")
    add("--test", type=Path, help="a Kaldi directory")
    add("--lexicon", type=Path)
    add("--kaldi", type=Path, metavar="BIN_DIR", help="Kaldi's programs; without them it is left out")
    add("--kaldi-lexicon", type=Path, help="for Kaldi alone, where isoword is to use whole words")
    add("--kaldi-size", type=int, nargs=3, default=[3000, 300, 1000], metavar=("GAUSSIANS", "LEAVES", "MONO"))
    add("--repeats", type=int, default=3, help="each figure is the median of this many runs")
    add("--parts", nargs="+", choices=PARTS, default=["pipeline", "kernels"], help=str(PARTS))
    args = parser.parse_args()
    process.set_up()  # before NumPy loads, so that BLAS keeps to one thread
    from benchmarks.bench import Bench

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args, Path(folder))
        for part in args.parts:
            print(f"\n== {PARTS[part]}", flush=True)
            importlib.import_module(f"benchmarks.{part}").run(bench)


if __name__ == "__main__":
    main()
