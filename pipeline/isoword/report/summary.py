"""The few lines that the terminal shows at the end of a run."""

from isoword.report.columns import in_columns
from isoword.report.results import Results
from isoword.report.systems import headlines


def summary(results: Results) -> str:
    rows = [["Vocabulary", *map(str, results.sizes), f"95% interval at {results.sizes[-1]}"]]
    shown = {*results.outcomes, *headlines(results.config)}
    for system in (system for system in results.systems if system in shown):
        rates = [results.rate(system, size) for size in results.sizes]
        name = f"{system} (recommended)" if system == results.best else str(system)
        rows.append([name, *(f"{r.percent:.2f}" for r in rates), f"{rates[-1].low:.2f}-{rates[-1].high:.2f}"])
    corpus = results.corpus
    speech = " of synthetic speech" if corpus.synthetic else ""
    among = f"the words of {corpus.word_list}" if corpus.word_list else "all the model's words"
    lines = [f"Errors in % on {len(results.utterances):,} test utterances{speech}, choosing among {among}"]
    lines += ["", *in_columns(rows), ""]
    if outside := results.outside.sum():
        lines.append(f"{outside:,} test utterance(s) say none of these words, and count as errors.")
    if corpus.skipped:
        lines.append(f"Skipped input: the report lists {len(corpus.skipped):,} problem(s).")
    return "\n".join([*lines, results.wer_lines(), ""])
