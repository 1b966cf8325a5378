"""The report's files for scripts and spreadsheets."""

import csv
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

from isoword.files import replacing
from isoword.report.breakdown import confusions, speaker_errors
from isoword.report.results import Results

ROW_NAMES = ("system", "adaptation", "correction", "vocabulary")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def error_rates(results: Results) -> str:
    """The text of error_rates.tsv."""
    rows: list[Sequence[object]] = [(*ROW_NAMES, "errors", "utterances", "error_pct", "ci_low", "ci_high")]
    for system, size in product(results.systems, results.sizes):
        rate = results.rate(system, size)
        percents = (f"{value:.4f}" for value in (rate.percent, rate.low, rate.high))
        rows.append((*system, size, rate.errors, rate.utterances, *percents))
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def write_spreadsheets(results: Results, folder: Path) -> None:
    """Write in full what the page shows only the top of."""
    answers = list(results.answers())
    write_csv(
        folder / "speakers.csv",
        ("speaker", "utterances", "baseline_errors", "errors"),
        speaker_errors(results),
    )
    write_csv(
        folder / "confusions.csv",
        ("said", "heard", "errors", "times_said"),
        ((pair.said, pair.heard, len(pair.answers), pair.times_said) for pair in confusions(answers)),
    )
    write_csv(
        folder / "errors.csv",
        ("utterance", "speaker", "said", "heard", "confidence", "cycle"),
        (
            (utterance.id, utterance.speaker, utterance.word, heard, round(confidence, 4), int(cycle))
            for utterance, heard, confidence, cycle in answers
            if heard != utterance.word
        ),
    )
    findings = {"skipped": results.corpus.skipped, "unused": results.unused, "note": results.corpus.notes}
    write_csv(
        folder / "corpus_findings.csv",
        ("kind", "finding"),
        ((kind, finding) for kind, found in findings.items() for finding in found),
    )
    write_csv(
        folder / "significance.csv",
        (*ROW_NAMES, "mended", "broken", "p_utterances", "p_speakers"),
        (
            (
                *system,
                size,
                *(x if x is None else round(x, 10) for x in results.against_baseline(system, size)),
            )
            for system, size in product(results.systems, results.sizes)
        ),
    )


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text is quoted, and gets an apostrophe where a spreadsheet would run it. Excel needs the BOM."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(header)
        for row in rows:
            writer.writerow(
                f"'{x}" if isinstance(x, str) and x.startswith(FORMULA_STARTS) else x for x in row
            )
