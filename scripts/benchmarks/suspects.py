"""Spoil 3% of the corpus's utterances at random, run the pipeline, and look for them in suspects.csv."""

import csv
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.bench import Bench
from benchmarks.measure import ISOWORD, show, spend
from isoword.corpus.audio import read_utterances
from isoword.corpus.prepare import prepare_corpus
from isoword.tables.writing import write_tsv

SPOILED_SHARE = 0.03
SEARCHED_SHARE = 0.045
FAULTS = ("another word", "cut short", "no word")  # as suspects.csv names them
# The base model screens. A better recommended system would only clear a few more right labels.
QUICK = (
    "--set",
    "recommended.system=mle",
    "refine.systems=[]",
    "refine.iterations=0",
    "correction.biases=[]",
)


def run(bench: Bench) -> None:
    for fault in FAULTS:
        folder = bench.folder / "spoiled"
        shutil.rmtree(folder, ignore_errors=True)
        spoiled = write_spoiled(bench, folder, fault)
        lexicon = ("--lexicon", bench.args.lexicon) if bench.args.lexicon else ()
        parts = ("--train", folder / "train.tsv", "--test", folder / "test.tsv")
        spend(*ISOWORD, "run", *parts, *lexicon, "--out", folder / "out", *QUICK)
        with (folder / "out/report/suspects.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        found = [row for row in rows[: int(SEARCHED_SHARE * len(rows))] if row["utterance"] in spoiled]
        named = Counter(row["why"] for row in found)[fault]
        share = f"{len(found)} of {len(spoiled)} ({len(found) / len(spoiled):.0%})"
        show(
            f"{fault}: in the first {SEARCHED_SHARE:.1%} of the suspects", f"{share}; {named} with that cause"
        )


def write_spoiled(bench: Bench, folder: Path, fault: str) -> set[str]:
    """Write the corpus as two tables, and return the ids of the utterances that have the fault."""
    corpus = prepare_corpus(bench.config["corpus"])
    rng, rate = np.random.default_rng(0), corpus.sample_rate
    chosen = set(
        rng.choice(len(corpus.utterances), round(SPOILED_SHARE * len(corpus.utterances)), replace=False)
    )
    folder.mkdir()
    rows = []
    for n, samples in enumerate(read_utterances(corpus.utterances, sample_rate=rate)):
        utterance = corpus.utterances[n]
        word = utterance.word
        if n in chosen and fault == "another word":
            word = rng.choice([other for other in corpus.vocabulary if other != word])
        elif n in chosen:
            samples = cut_short(samples, rng) if fault == "cut short" else background(samples, rate, rng)
        soundfile.write(folder / f"{n}.wav", samples, rate, "FLOAT")
        rows.append((f"{n}.wav", word, utterance.speaker))
    for name, part in (("train", corpus.folds[0].train), ("test", corpus.folds[0].test)):
        write_tsv(folder / f"{name}.tsv", ("path", "word", "speaker"), (rows[n] for n in part))
    return {str(n) for n in chosen}  # an id is the file's name


def cut_short(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What comes before the middle of the energy, or what comes after it."""
    energy = np.cumsum(samples.astype(float) ** 2)
    return np.split(samples, [np.searchsorted(energy, energy[-1] / 2)])[rng.integers(2)]


def background(samples: np.ndarray, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Noise as long as the utterance, with the spectrum of its quietest tenth of a second."""
    size = min(rate // 10, len(samples))
    pieces = samples[: len(samples) // size * size].reshape(-1, size)
    quietest = pieces[pieces.std(axis=1).argmin()]
    return np.convolve(rng.standard_normal(len(samples)), quietest * np.hanning(size), "same") / np.sqrt(size)
