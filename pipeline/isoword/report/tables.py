"""The report's files for scripts and spreadsheets. They hold in full what the page shows the top of."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

from isoword.report.breakdown import (
    SpeakerErrors,
    Suspect,
    WordErrors,
    confusions,
    ranked_suspects,
    speaker_errors,
    word_errors,
)
from isoword.report.results import Results
from isoword.report.statistics import Comparison
from isoword.tables.writing import write_csv, write_tsv

SYSTEM_COLUMNS = ("system", "adaptation", "correction", "vocabulary")
P_DIGITS = 10  # the exact tests are good to about 1e-12


def write_tables(results: Results, folder: Path) -> None:
    trials = list(results.trials())
    write_tsv(
        folder / "error_rates.tsv",
        (*SYSTEM_COLUMNS, "errors", "utterances", "error_pct", "ci_low", "ci_high"),
        _error_rates(results),
    )
    write_csv(folder / "significance.csv", (*SYSTEM_COLUMNS, *Comparison._fields), _significance(results))
    write_csv(folder / "speakers.csv", SpeakerErrors._fields, speaker_errors(results))
    write_csv(folder / "words.csv", WordErrors._fields, word_errors(results))
    write_csv(folder / "suspects.csv", Suspect._fields, ranked_suspects(results))
    write_csv(
        folder / "confusions.csv",
        ("said", "heard", "errors", "times_said"),
        ((pair.said, pair.heard, len(pair.trials), pair.times_said) for pair in confusions(trials)),
    )
    write_csv(
        folder / "errors.csv",
        ("utterance", "speaker", "said", "heard", "confidence", "cycle"),
        (
            (utterance.id, utterance.speaker, utterance.word, heard, round(confidence, 4), int(cycle))
            for utterance, heard, confidence, cycle in trials
            if heard != utterance.word
        ),
    )
    findings = {"skipped": results.corpus.skipped, "unused": results.unused, "note": results.corpus.notes}
    write_csv(
        folder / "corpus_findings.csv",
        ("kind", "finding"),
        ((kind, finding) for kind, found in findings.items() for finding in found),
    )


def _error_rates(results: Results) -> Iterator[tuple]:
    for system, size in product(results.systems, results.sizes):
        rate = results.rate(system, size)
        percents = (f"{value:.4f}" for value in (rate.percent, rate.low, rate.high))
        yield *system, size, rate.errors, rate.utterances, *percents


def _significance(results: Results) -> Iterator[tuple]:
    for system, size in product(results.systems, results.sizes):
        test = results.against_baseline(system, size)
        yield *system, size, *(None if value is None else round(value, P_DIGITS) for value in test)
