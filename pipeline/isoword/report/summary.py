"""The few lines that the terminal shows at the end of a run."""

from isoword.report.results import Results
from isoword.report.systems import headlines


def summary(results: Results) -> str:
    rows = [["Vocabulary", *map(str, results.sizes), f"95% interval at {results.sizes[-1]}"]]
    shown = {*results.outcomes, *headlines(results.config)}
    for system in (system for system in results.systems if system in shown):
        rates = [results.rate(system, size) for size in results.sizes]
        name = f"{system} (recommended)" if system == results.best else str(system)
        rows.append([name, *(f"{r.percent:.2f}" for r in rates), f"{rates[-1].low:.2f}-{rates[-1].high:.2f}"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["   ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in rows]
    corpus = results.corpus
    speech = " of synthetic speech" if corpus.synthetic else ""
    lines = [f"Errors in % on {len(results.utterances):,} test utterances{speech}", "", *table, ""]
    if corpus.skipped:
        lines.append(f"Skipped input: the report lists {len(corpus.skipped):,} problem(s).")
    return "\n".join([*lines, results.wer_lines(), ""])
