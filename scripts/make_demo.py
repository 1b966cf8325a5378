"""Make the synthetic demo corpus, with Debian's espeak-ng and flite.

    python scripts/make_demo.py [FOLDER]

The corpus is shaped like PhoneBook: 8 kHz, 600 test words, and other words and voices in training. Each voice
has its own vocal tract length, telephone channel and noise; each utterance its own pitch, speed and level.
The words, in demo_words.txt, are a selection from Debian's wamerican; the demo's README gives the credit.
"""

import argparse
import io
import subprocess
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from scipy import signal

HERE = Path(__file__).resolve().parent
RATE = 8000
TEST_WORDS = 600
VOICES_PER_TEST_WORD = 4
VOICES_PER_TRAINING_WORD = 2
SNR_DB = (18, 32)
MARGIN_S = (0.03, 0.09)


class Voice(NamedTuple):
    program: str
    name: str
    warp: float  # all frequencies are multiplied by this, as by a shorter vocal tract
    pitch: float  # in Hz for flite, and from 0 to 99 for espeak-ng


VOICES = {
    "train": [
        Voice("flite", "kal16", 0.96, 95),
        Voice("flite", "kal16", 1.10, 130),
        Voice("flite", "rms", 0.95, 100),
        Voice("flite", "rms", 1.08, 100),
        Voice("flite", "slt", 0.92, 160),
        Voice("flite", "slt", 1.03, 190),
        Voice("espeak-ng", "en-us+m1", 1.00, 45),
        Voice("espeak-ng", "en-us+m3", 0.95, 40),
        Voice("espeak-ng", "en-us+m7", 1.05, 55),
        Voice("espeak-ng", "en-us+f1", 1.00, 50),
        Voice("espeak-ng", "en-us+f3", 1.02, 45),
        Voice("espeak-ng", "en-us+klatt", 1.00, 50),
        Voice("espeak-ng", "en-us+klatt3", 1.08, 65),
        Voice("espeak-ng", "en-us-nyc+m4", 1.00, 50),
        Voice("espeak-ng", "en-gb+f5", 0.98, 50),
        Voice("espeak-ng", "en-gb-scotland+m6", 1.00, 45),
    ],
    "test": [
        Voice("flite", "awb", 0.97, 115),
        Voice("flite", "awb", 1.10, 150),
        Voice("espeak-ng", "en-us+m2", 0.97, 45),
        Voice("espeak-ng", "en-us+f2", 1.03, 55),
        Voice("espeak-ng", "en-us+f4", 1.00, 50),
        Voice("espeak-ng", "en-us+klatt2", 1.03, 55),
        Voice("espeak-ng", "en-us-nyc+m5", 1.00, 40),
        Voice("espeak-ng", "en-gb-x-rp+m8", 1.04, 50),
    ],
}


def output(*command: str) -> bytes:
    return subprocess.run(command, check=True, capture_output=True).stdout


def pronunciation(word: str) -> str:
    """flite's phones for a word, without pauses or stress."""
    return " ".join(p.rstrip("012").upper() for p in output("t2p", word).decode().split() if p != "pau")


def choose_words(lexicon: dict[str, str]) -> dict[str, list[str]]:
    """Test words that have no homophone and no rare phone; the rest are for training."""
    sounds = Counter(lexicon.values())
    phones = Counter(phone for way in lexicon.values() for phone in way.split())
    words = [str(word) for word in np.random.default_rng(0).permutation(sorted(lexicon))]
    fit = [w for w in words if sounds[lexicon[w]] == 1 and min(phones[p] for p in lexicon[w].split()) >= 10]
    test = fit[:TEST_WORDS]
    return {"train": [word for word in words if word not in test], "test": test}


def say(word: str, voice: Voice, rng: np.random.Generator) -> np.ndarray:
    """The word at RATE and unit power, with no silence around it."""
    speed, pitch = rng.uniform(0.95, 1.25) / voice.warp, voice.pitch * rng.uniform(0.88, 1.12)
    if voice.program == "flite":
        settings = ["--setf", f"duration_stretch={1 / speed}", "--setf", f"int_f0_target_mean={pitch}"]
        wav = output("flite", "-voice", voice.name, *settings, "-t", word, "-o", "/dev/stdout")
    else:
        wav = output(
            "espeak-ng", "-v", voice.name, f"-s{175 * speed:.0f}", f"-p{pitch:.0f}", "--stdout", word
        )
    samples, rate = soundfile.read(io.BytesIO(wav))
    samples = soxr.resample(samples, rate * voice.warp * rng.uniform(0.98, 1.02), RATE)
    power = np.convolve(samples**2, np.ones(RATE // 100), "same")
    loud = np.flatnonzero(power > 1e-4 * power.max())
    samples = samples[loud[0] : loud[-1]]
    return samples / samples.std()


def record(words: list[str], voice: Voice) -> list[np.ndarray]:
    """The words in one voice, through one channel."""
    rng = np.random.default_rng(zlib.crc32(repr(tuple(voice)).encode()))
    band = signal.butter(2, [rng.uniform(100, 350), rng.uniform(3200, 3800)], "bandpass", fs=RATE)
    colouring = np.r_[1, rng.normal(0, 0.2, 4)]
    noise_pole, snr_db = rng.uniform(0.3, 0.9), rng.uniform(*SNR_DB)
    clips = []
    for word in words:
        speech = np.convolve(signal.lfilter(*band, say(word, voice, rng)), colouring)
        speech = np.pad(speech / speech.std(), (RATE * rng.uniform(*MARGIN_S, 2)).astype(int))
        noise = signal.lfilter([1], [1, -noise_pole], rng.normal(size=len(speech)))
        clip = speech + noise / noise.std() * 10 ** (-(snr_db + rng.uniform(-3, 3)) / 20)
        clip *= rng.uniform(0.3, 0.7) / np.abs(clip).max()
        clips.append(clip[: len(clip) - len(clip) % (RATE // 100)])  # so that times need two decimals
    return clips


def write_part(folder: Path, words: list[str], voices: list[Voice], *, repeats: int) -> None:
    """A Kaldi directory in which `repeats` voices say each word, with one recording for each voice."""
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(1)
    sayers = rng.permuted(np.tile(np.arange(len(voices)), (len(words), 1)), axis=1)[:, :repeats]
    files: dict[str, list[str]] = {"wav.scp": [], "segments": [], "text": [], "utt2spk": []}
    for number, voice in enumerate(voices):
        speaker = f"{'a' if folder.name == 'train' else 'b'}{number + 1:02d}"
        said = [word for word, chosen in zip(words, sayers, strict=True) if number in chosen]
        clips = record(said, voice)
        # GSM 06.10, a telephone codec: 13 kbit/s, quick to decode, and in integers, so alike everywhere.
        soundfile.write(folder / "audio" / f"{speaker}.wav", np.concatenate(clips), RATE, "GSM610")
        times = np.cumsum([0, *map(len, clips)]) / RATE
        files["wav.scp"].append(f"{speaker} audio/{speaker}.wav")
        for index, word in enumerate(said):
            key = f"{speaker}-{index:03d}"
            files["segments"].append(f"{key} {speaker} {times[index]:.2f} {times[index + 1]:.2f}")
            files["text"].append(f"{key} {word}")
            files["utt2spk"].append(f"{key} {speaker}")
        print(f"{speaker}: {voice.program} {voice.name}, {len(said)} words, {times[-1]:.0f} s", flush=True)
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=HERE.parent / "pipeline/isoword/demo")
    folder = parser.parse_args().folder
    lexicon = {word: pronunciation(word) for word in (HERE / "demo_words.txt").read_text().split()}
    words = choose_words(lexicon)
    write_part(folder / "train", words["train"], VOICES["train"], repeats=VOICES_PER_TRAINING_WORD)
    write_part(folder / "test", words["test"], VOICES["test"], repeats=VOICES_PER_TEST_WORD)
    (folder / "words.txt").write_text("".join(f"{word}\n" for word in sorted(words["test"])))
    (folder / "lexicon.txt").write_text("".join(f"{word} {way}\n" for word, way in sorted(lexicon.items())))


if __name__ == "__main__":
    main()
