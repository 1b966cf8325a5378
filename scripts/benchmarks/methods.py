"""Each objective, update and later stage, as a job on one core, on a small and a large synthetic corpus."""

import shutil

import isoword
from benchmarks.bench import Bench
from benchmarks.measure import ISOWORD, seconds, show, spend
from benchmarks.synthetic import generate
from isoword.config import load_config, save_config
from isoword.corpus.audio import read_utterances
from isoword.corpus.manifest import Corpus
from isoword.outputs import Outputs

SIZES = ({"words": 10, "train": 400, "test": 200}, {"words": 300, "train": 8000, "test": 4000})
FOLD = "--fold=main"
JOBS = {
    "train": ["train", FOLD],
    "adapt": ["adapt", FOLD],
    "score, one model": ["score", FOLD, "--system=mle"],
    "score, with adaptation": ["score", FOLD, "--system=sat", "--adaptation=fmllr"],
    "correct, every bias and size, iterated": ["correct-tasks", "--system=mle"],
    "hypotheses": ["hypotheses"],
    "report": ["report"],
}


def run(bench: Bench) -> None:
    for size in SIZES:
        folder = bench.folder / "methods"
        generate(folder, **size)
        outputs, lexicon = Outputs(folder / "out"), folder / "lexicon.txt"
        corpus = [f"--train={folder}/train", f"--test={folder}/test", f"--lexicon={lexicon}"]
        whole = ["run", *corpus, "--out", outputs.out, "--cores=2"]
        title = "{words} words, {train:,} + {test:,} utterances".format(**size)
        show(title, f"{spend(*ISOWORD, *whole).wall_s:.1f} s for the whole run on 2 cores")
        show("  nothing to do", f"{bench.wall_s(*whole):.2f} s")
        for name, job in JOBS.items():
            show(f"  {name}", f"{bench.wall_s(*job, outputs.out):.2f} s")
        for update in ("ebw", "gpd"):
            save_config(load_config(outputs.config, {"refine.update": update}), outputs.config)
            for system in ("mle", "mce", "mmi", "bmmi", "mer")[update == "gpd" :]:
                taken = bench.wall_s("refine", outputs.out, FOLD, f"--system={system}")
                show(f"  refine, {system}" + f" by {update}" * (system != "mle"), f"{taken:.2f} s")
        _in_python(bench, Corpus.load(outputs.corpus), str(lexicon))
        shutil.rmtree(folder)


def _in_python(bench: Bench, corpus: Corpus, lexicon: str) -> None:
    def columns(rows: list[int]) -> tuple[list, list[str], list[str]]:
        utterances = [corpus.utterances[u] for u in rows]
        audio = [(x, corpus.sample_rate) for x in read_utterances(utterances, sample_rate=corpus.sample_rate)]
        return audio, [u.word for u in utterances], [u.speaker for u in utterances]

    (audio, words, speakers), (tests, _, testers) = map(columns, corpus.folds[0][1:])
    trained = []
    taken = seconds(
        lambda: trained.append(isoword.train(audio, words, speakers=speakers, lexicon=lexicon)), 1
    )
    show("  isoword.train", f"{taken:.2f} s")
    taken = seconds(lambda: trained[0].recognize(tests, speakers=testers), bench.repeats)
    show("  recognize, with adaptation", f"{taken:.2f} s")
