"""The same synthetic utterances in each layout: the check, the MFCCs, and a run with nothing to do."""

import shutil
from collections import defaultdict
from pathlib import Path

import soundfile

from benchmarks.bench import Bench
from benchmarks.measure import ISOWORD, show, spend
from benchmarks.synthetic import RATE, generate
from isoword.corpus.layouts.htk import TICKS_PER_S

SIZES = (500, 50_000)


def run(bench: Bench) -> None:
    for size in SIZES:
        folder = bench.folder / "layouts"
        generate(folder, words=35, train=size, test=0)
        show(f"{size:,} utterances", "check; features; nothing to do")
        for n, (name, (corpus, *options)) in enumerate(_write_layouts(folder).items()):
            out = folder / f"out{n}"
            until_features = ["run", "--train", corpus, *options, "--out", out, "--until=features"]
            spend(*ISOWORD, *until_features)
            commands = (["check", "--train", corpus, *options], ["features", out], until_features)
            show(f"  {name}", "; ".join(f"{bench.wall_s(*command):.2f} s" for command in commands))
            if n == 0:
                spend(*ISOWORD, "export-features", out, folder / "train")
        shutil.rmtree(folder)


def _write_layouts(folder: Path) -> dict[str, list[object]]:
    """From the Kaldi directory `train`. Gives each layout's corpus and options."""
    kaldi, files = folder / "train", folder / "files"
    said = dict(line.split() for line in (kaldi / "text").read_text().splitlines())
    lines = defaultdict(
        list, {"files.csv": ["path,word,speaker"], "spans.csv": ["path,word,speaker,start,end"]}
    )
    for recording in sorted(kaldi.glob("*.wav")):
        speaker, takes = recording.stem, soundfile.read(recording, dtype="int16")[0].reshape(-1, RATE)
        lines["train/spans.mlf"].append(f'"*/{speaker}.lab"')
        for take, samples in enumerate(takes):
            word, stem = said[f"{speaker}-{take}"], f"{speaker}_nohash_{take}"
            (files / word).mkdir(parents=True, exist_ok=True)
            soundfile.write(files / word / f"{stem}.wav", samples, RATE)
            lines["files.csv"].append(f"files/{word}/{stem}.wav,{word},{speaker}")
            lines["spans.csv"].append(f"train/{speaker}.wav,{word},{speaker},{take},{take + 1}")
            lines["files/files.mlf"] += [f'"*/{stem}.lab"', word, "."]
            lines["train/spans.mlf"].append(f"{take * TICKS_PER_S} {(take + 1) * TICKS_PER_S} {word}")
            lines["listed/wav.scp"].append(f"{speaker}-{take} {files}/{word}/{stem}.wav")
        lines["train/spans.mlf"].append(".")
    shutil.copytree(kaldi, folder / "listed", ignore=shutil.ignore_patterns("*.wav", "segments"))
    for name, text in lines.items():
        (folder / name).write_text("\n".join(text) + "\n")
    return {
        "Kaldi, with segments": [kaldi],
        "Kaldi, a file each": [folder / "listed"],
        "Kaldi's feats.scp": [kaldi, "--set=corpus.kaldi_features=true"],
        "A folder for each word": [files],
        "A pattern": [files, "--pattern={word}/{speaker}_nohash_{take}.wav"],
        "A table, a file each": [folder / "files.csv"],
        "A table, with times": [folder / "spans.csv"],
        "HTK, a file each": [files / "files.mlf"],
        "HTK, with times": [kaldi / "spans.mlf"],
    }
