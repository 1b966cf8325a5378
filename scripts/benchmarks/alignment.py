"""Phone boundaries against those that flite, a speech synthesiser, says it made. Needs flite on the PATH.

Three voices train. Then their own recordings are aligned, and a fourth voice's recordings of other words.
"""

import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.bench import Bench
from benchmarks.measure import ISOWORD, show, spend

SCRIPTS = Path(__file__).parent.parent
RATE = 16000
PARTS = {"train": (("kal16", "rms", "slt"), 400), "test": (("awb",), 300)}  # the voices, and words for each
NOISE_DB = -40  # below the speech, since no microphone gives digital silence

Boundaries = dict[str, list[float]]
"""For each utterance, the start of each phone and then the end of the last, in seconds."""


def run(bench: Bench) -> None:
    folder = bench.folder / "flite"
    truth = synthesise(folder)
    spend(
        *ISOWORD,
        "run",
        "--train",
        folder / "train",
        "--lexicon",
        folder / "lexicon.txt",
        "--out",
        folder / "run",
    )
    if bench.args.kaldi:
        data = (folder / "train", folder / "test", folder / "lexicon.txt", folder / "kaldi")
        spend("bash", SCRIPTS / "kaldi.sh", bench.args.kaldi.absolute(), *data, RATE, SYSTEMS="mono tri1")
    for part, title in (("train", "the training speech"), ("test", "a new voice and new words")):
        spend(*ISOWORD, "align", folder / "run/model", folder / part, "--out", folder / f"aligned-{part}")
        found = read_ctm((folder / f"aligned-{part}/phones.ctm").read_text())
        show(f"isoword, {title}", errors(truth[part], found))
        for system in ("mono", "tri1") if bench.args.kaldi else ():
            found = kaldi_boundaries(bench.args.kaldi, folder / "kaldi", system, part)
            show(f"Kaldi's {system}, {title}", errors(truth[part], found))


def synthesise(folder: Path) -> dict[str, Boundaries]:
    """Write a Kaldi directory for each part, and a lexicon. No word is said twice."""
    rng = np.random.default_rng(0)
    words = iter(rng.permutation((SCRIPTS / "demo_words.txt").read_text().split()).tolist())
    truth: dict[str, Boundaries] = {part: {} for part in PARTS}
    lines = defaultdict(list)
    for part, (voices, count) in PARTS.items():
        (folder / part).mkdir(parents=True)
        for voice in voices:
            for n in range(count):
                name, word = f"{voice}-{n:03}", next(words)
                phones, truth[part][name] = say(word, voice, folder / part / f"{name}.wav", rng)
                lines["lexicon.txt"].append(f"{word} {' '.join(phones)}")
                for file, value in (("wav.scp", f"{name}.wav"), ("text", word), ("utt2spk", voice)):
                    lines[f"{part}/{file}"].append(f"{name} {value}")
    for file, rows in lines.items():
        (folder / file).write_text("\n".join(rows) + "\n")
    return truth


def say(word: str, voice: str, path: Path, rng: np.random.Generator) -> tuple[list[str], list[float]]:
    """Write the recording, and return its phones and their boundaries."""
    tempo = ["--setf", f"duration_stretch={rng.uniform(0.85, 1.2):.2f}"]
    command = ["flite", "-voice", voice, *tempo, "-psdur", "-t", word, "-o", str(path)]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    phones, ends = zip(*(item.split(":") for item in printed.split()), strict=True)  # between two pauses
    samples, rate = soundfile.read(path)
    noise = rng.standard_normal(len(samples)) * samples.std() * 10 ** (NOISE_DB / 20)
    soundfile.write(path, samples + noise, rate)
    return [phone.upper() for phone in phones[1:-1]], [float(end) for end in ends[:-1]]


def read_ctm(text: str) -> Boundaries:
    found: Boundaries = {}
    for line in text.splitlines():
        name, _, start, duration, _ = line.split()
        found.setdefault(name, [float(start)]).append(float(start) + float(duration))
    return found


def kaldi_boundaries(programs: Path, out: Path, system: str, part: str) -> Boundaries:
    """Align with the scales that kaldi.sh trains with. Its phone 1 is silence."""
    number = dict(line.split() for line in (out / "lang/words.txt").read_text().splitlines())
    text = (line.split() for line in (out / f"feats_{part}/text").read_text().splitlines())
    (out / "text.int").write_text("".join(f"{name} {number[word]}\n" for name, word in text))
    model, alignments, ctm = out / system / "model", f"ark:{out}/aligned.ark", out / "phones.ctm"
    scales = ("--transition-scale=1.0", "--acoustic-scale=0.1", "--self-loop-scale=0.1", "--beam=40")
    graph = (out / system / "tree", model, out / "lang/L.fst")
    speech = (f"ark:{out}/feats_{part}/feats.ark", f"ark:{out}/text.int")
    spend(programs / "gmm-align", *scales, *graph, *speech, alignments)
    spend(programs / "ali-to-phones", "--ctm-output", model, alignments, ctm)
    phones = [line for line in ctm.read_text().splitlines() if line.split()[-1] != "1"]
    return read_ctm("\n".join(phones))


def errors(truth: Boundaries, found: Boundaries) -> str:
    """The boundaries of an utterance that was not aligned count as infinitely wrong."""
    each = [np.subtract(found.get(name, np.inf), times) for name, times in truth.items()]
    milliseconds = 1000 * np.abs(np.concatenate(each))
    shares = ", ".join(f"{np.mean(milliseconds <= limit):.0%} within {limit} ms" for limit in (20, 50))
    return f"median {np.median(milliseconds):.1f} ms, {shares}, of {len(milliseconds):,} boundaries"
