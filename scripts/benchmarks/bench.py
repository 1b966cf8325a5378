"""The corpus under test, and the runs on it that several parts share."""

import argparse
import json
import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from statistics import median

import soundfile

from benchmarks.measure import ISOWORD, Cost, spend
from isoword import Recognizer, load
from isoword.config import load_config
from isoword.corpus.manifest import Corpus
from isoword.corpus.sources import locate
from isoword.outputs import Outputs


class Bench:
    def __init__(self, args: argparse.Namespace, folder: Path, settings: Mapping[str, object]) -> None:
        self.args, self.folder, self.repeats = args, folder, args.repeats
        paths = {f"corpus.{key}": getattr(args, key) for key in ("train", "test", "lexicon", "words")}
        self._settings = {key: value for key, value in (paths | dict(settings)).items() if value}
        self.config = load_config(None, self._settings)
        self.outputs = Outputs(folder / "out")
        self.name = self.config["features"]["encoder"] or "The default recipe"

    @cached_property
    def recipes(self) -> list["Bench"]:
        """The default recipe, and then this one if it has an encoder."""
        return [Bench(self.args, self.folder / "default", {}), self] if self.args.encoder else [self]

    def isoword(self, *options: object) -> Cost:
        settings = [f"--set={key}={value}" for key, value in self._settings.items()]
        return spend(*ISOWORD, "run", *settings, "--out", self.outputs.out, *options)

    def recognizer(self) -> Recognizer:
        _ = self.corpus
        return load(self.outputs.model)

    def wall_s(self, *arguments: object) -> float:
        """The median time of an isoword command, from process start."""
        return median(spend(*ISOWORD, *arguments).wall_s for _ in range(self.repeats))

    def afresh(self, *options: object) -> Cost:
        shutil.rmtree(self.outputs.out, ignore_errors=True)
        return self.isoword(*options)

    @cached_property
    def corpus(self) -> Corpus:
        """Also leaves a run's features and model in `outputs`, and every kernel compiled."""
        self.isoword("--until", "hypotheses", "--until", "model")
        return Corpus.load(self.outputs.corpus)

    @cached_property
    def wav_directories(self) -> list[Path]:
        """Train and test with 16-bit WAV audio, which is all that Kaldi reads."""
        copies = []
        for part in (self.config["corpus"]["train"], self.config["corpus"]["test"]):
            source, copy = Path(str(part)), self.folder / f"data{len(copies)}"
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(
                source, copy, ignore=lambda _, names: set(names) - {"text", "utt2spk", "segments"}
            )
            copy.chmod(0o755)
            with (copy / "wav.scp").open("w") as listing:
                for line in (source / "wav.scp").read_text().splitlines():
                    name, path = line.split(maxsplit=1)
                    with soundfile.SoundFile(locate(path, str(source))) as audio:
                        soundfile.write(
                            copy / f"{name}.wav", audio.read(audio.frames, "int16"), audio.samplerate
                        )
                    print(name, copy / f"{name}.wav", file=listing)
            copies.append(copy)
        return copies

    @cached_property
    def kaldi(self) -> list[tuple[dict, Cost]]:
        """What kaldi.sh reports, for each repeat."""
        gaussians, leaves, mono = self.args.kaldi_size
        lexicon = self.args.kaldi_lexicon or self.config["corpus"]["lexicon"] or "words"
        script, out = Path(__file__).parent.parent / "kaldi.sh", self.folder / "kaldi"
        command = ["bash", script, self.args.kaldi.absolute(), *self.wav_directories, lexicon, out]
        costs = [
            spend(*command, self.corpus.sample_rate, gaussians, NUM_LEAVES=leaves, MONO_GAUSS=mono)
            for _ in range(self.repeats)
        ]
        return [(json.loads(cost.output.splitlines()[-1]), cost) for cost in costs]

    def kaldi_cpu_s(self, *stages: str) -> float:
        return median(sum(result["seconds"][stage]["cpu"] for stage in stages) for result, _ in self.kaldi)
