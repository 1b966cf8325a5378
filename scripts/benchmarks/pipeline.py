"""Audio to answers with the default recipe, beside Kaldi."""

from statistics import median

from benchmarks.bench import Bench
from benchmarks.measure import show

KALDI_TO_SAT = ("prepare", "features", "mono_train", "tri1_train", "sat_train", "sat_graph", "sat_decode")


def run(bench: Bench) -> None:
    said = {utterance.id: utterance.word for utterance in bench.corpus.utterances}
    costs = [bench.afresh("--until", "hypotheses", "--cores", 1) for _ in range(bench.repeats)]
    bench.isoword("--until", "model")  # for the parts that follow
    rows = [line.split("\t") for line in bench.outputs.hypotheses.read_text().splitlines()[1:]]
    errors, cpu_s = sum(said[name] != word for name, word, *_ in rows), median(cost.cpu_s for cost in costs)

    def report(name: str, seconds: float, peak_mb: float, wrong: int) -> None:
        show(
            name,
            f"{seconds:.1f} CPU s, {peak_mb:.0f} MB, {wrong}/{len(rows)} = {wrong / len(rows):.2%} errors",
        )

    report("isoword run --until hypotheses", cpu_s, costs[0].peak_mb, errors)
    if bench.args.kaldi:
        (result, cost), theirs_s = bench.kaldi[0], bench.kaldi_cpu_s(*KALDI_TO_SAT)
        share = errors / max(result["sat"]["errors"], 1)
        report("Kaldi, features to sat answers", theirs_s, cost.peak_mb, result["sat"]["errors"])
        show(
            "isoword / Kaldi",
            f"{cpu_s / theirs_s:.2f} of the time, {share:.2f} of the errors",
        )
