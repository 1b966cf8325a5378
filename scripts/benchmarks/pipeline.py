"""Audio to answers for named speakers, beside Kaldi."""

from statistics import median

from benchmarks.bench import Bench
from benchmarks.measure import show

KALDI_TO_SAT = ("prepare", "features", "mono_train", "tri1_train", "sat_train", "sat_graph", "sat_decode")


def run(bench: Bench) -> None:
    ours = {recipe.name: _measure(recipe) for recipe in bench.recipes}
    if bench.args.kaldi:
        (result, cost), theirs_s = bench.kaldi[0], bench.kaldi_cpu_s(*KALDI_TO_SAT)
        their_errors = result["sat"]["errors"]
        _show(
            "Kaldi, features to sat answers",
            theirs_s,
            cost.peak_mb,
            their_errors,
            len(bench.corpus.folds[0].test),
        )
        for name, (cpu_s, errors) in ours.items():
            shares = f"{cpu_s / theirs_s:.2f} of the time, {errors / max(their_errors, 1):.2f} of the errors"
            show(f"{name} / Kaldi", shares)


def _measure(bench: Bench) -> tuple[float, int]:
    """The CPU seconds and the errors of `isoword run --until hypotheses`."""
    costs = [bench.afresh("--until", "hypotheses", "--cores", 1) for _ in range(bench.repeats)]
    said = {utterance.id: utterance.word for utterance in bench.corpus.utterances}
    rows = [line.split("\t") for line in bench.outputs.hypotheses.read_text().splitlines()[1:]]
    errors, cpu_s = sum(said[name] != word for name, word, *_ in rows), median(cost.cpu_s for cost in costs)
    _show(f"{bench.name}, --until hypotheses", cpu_s, costs[0].peak_mb, errors, len(rows))
    return cpu_s, errors


def _show(name: str, cpu_s: float, peak_mb: float, errors: int, tested: int) -> None:
    show(name, f"{cpu_s:.1f} CPU s, {peak_mb:.0f} MB, {errors}/{tested} = {errors / tested:.2%} errors")
