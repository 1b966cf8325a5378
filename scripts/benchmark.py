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
    "room": "single utterances: clean, noisy, among talk and by telephone; and the linear head",
    "rejection": "how much junk passes as a word",
    "streams": "listening to long recordings, and cutting them by their prompts",
    "profiles": "the gain from a speaker's profile, and the cost of naming the speaker on odd batches",
    "takes": "models from 1, 3 and 10 takes, with and without the encoder",
    "encoder": "the encoder's frames, beside PyTorch",
    "alignment": "phone boundaries on flite's synthetic speech, beside Kaldi",
    "suspects": "finding utterances that were mislabelled, cut short or emptied on purpose",
    "layouts": "reading 500 and 50,000 generated utterances in each layout",
    "methods": "each objective, update and stage, on a small and a large generated corpus",
    "tools": "listen, segment, enroll, align, evaluate and compare, up to 10 hours and 100,000 utterances",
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
    add("--words", type=Path, help="the closed list that the test chooses among")
    add("--encoder", metavar="NAME", help="such as whisper-base; measured beside the default recipe")
    add("--noisy", type=Path, metavar="DIR", help="the test set in a noisy room, with the same ids")
    add("--streams", type=Path, metavar="DIR", help="long recordings of the test set, with truth.tsv")
    add("--sounds", type=Path, metavar="DIR", help="recordings in the folders noise and talk")
    add("--other-words", type=Path, metavar="DIR", help="recordings of words outside the vocabulary")
    add("--folder", type=Path, metavar="DIR", help="keep the runs here, for later parts to use")
    add("--kaldi", type=Path, metavar="BIN_DIR", help="Kaldi's programs; without them it is left out")
    add("--kaldi-lexicon", type=Path, help="for Kaldi alone, where isoword is to use whole words")
    add("--kaldi-size", type=int, nargs=3, default=[3000, 300, 1000], metavar=("GAUSSIANS", "LEAVES", "MONO"))
    add("--repeats", type=int, default=3, help="each figure is the median of this many runs")
    add("--parts", nargs="+", choices=PARTS, default=["pipeline", "kernels"], help=str(PARTS))
    args = parser.parse_args()
    process.set_up()  # before NumPy loads, so that BLAS keeps to one thread
    from benchmarks.bench import Bench

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args, (args.folder or Path(folder)).absolute(), {"features.encoder": args.encoder})
        bench.folder.mkdir(parents=True, exist_ok=True)
        for part in args.parts:
            print(f"\n== {PARTS[part]}", flush=True)
            importlib.import_module(f"benchmarks.{part}").run(bench)


if __name__ == "__main__":
    main()
