"""How much junk passes as a word, with each utterance recognised alone. See docs/confidence.md."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import isoword
from benchmarks.bench import Bench
from benchmarks.measure import show
from isoword.corpus.audio import read_utterances
from isoword.corpus.manifest import Utterance
from isoword.corpus.prepare import prepare_corpus
from isoword.corpus.recording import Recording
from isoword.corpus.sources import audio_names

Sound = tuple[np.ndarray, int]

LOST = 0.05  # the share of right answers that the first threshold loses
SECONDS = 400  # of talk, and of noise
STRINGS = COLOURED_NOISES = 100


def run(bench: Bench) -> None:
    args, rng = bench.args, np.random.default_rng(0)
    corpus = prepare_corpus(bench.config["corpus"], seed=0)
    fold, rate = corpus.folds[0], corpus.sample_rate

    def sounds(utterances: Sequence[Utterance]) -> list[Sound]:
        return [(samples, rate) for samples in read_utterances(utterances, sample_rate=rate)]

    left_out = set() if args.other_words else set(sorted(corpus.choices)[::4])
    train = [u for n in fold.train if (u := corpus.utterances[n]).word not in left_out]
    test = [u for n in fold.test if (u := corpus.utterances[n]).word not in left_out]
    others = [u for n in fold.test if (u := corpus.utterances[n]).word in left_out]
    spoken = sounds(test)
    junk = {"other words": _whole_files(args.other_words) if args.other_words else sounds(others)}
    junk |= _seconds_of_sounds(args, rng)
    junk["2 to 5 words"] = [_several(spoken, rng) for _ in range(STRINGS)]
    junk["coloured noise"] = [_coloured_noise(rate, rng) for _ in range(COLOURED_NOISES)]

    for encoder in dict.fromkeys([None, args.encoder]):
        recognizer = isoword.train(
            sounds(train),
            [u.word for u in train],
            speakers=[u.speaker for u in train],
            lexicon=args.lexicon,
            settings={"features.encoder": encoder} if encoder else None,
        ).with_words([word for word in corpus.choices if word not in left_out])
        print(f"With {encoder or 'MFCCs'}, among {len(recognizer.vocabulary)} words")
        _show(recognizer, spoken, [u.word for u in test], junk)


def _show(
    recognizer: isoword.Recognizer, spoken: list[Sound], words: list[str], junk: dict[str, list[Sound]]
) -> None:
    answers = recognizer.recognize(spoken)
    right = np.array([answer.word == word for answer, word in zip(answers, words, strict=True)])
    confidence = np.array([answer.confidence for answer in answers])
    show("Right answers; mean confidence", f"{right.mean():.1%}; {confidence.mean():.1%}")
    thresholds = [np.quantile(confidence[right], LOST), 0.5, 0.9]
    show("Threshold", "  ".join(f"{threshold:6.2f}" for threshold in thresholds))
    show("Right answers lost", "  ".join(f"{(confidence[right] < t).mean():6.1%}" for t in thresholds))
    for kind, sounds in junk.items():
        found = np.array([answer.confidence for answer in recognizer.recognize(sounds)])
        shares = "  ".join(f"{(found >= t).mean():6.1%}" for t in thresholds)
        show(f"Passed of {len(sounds)}: {kind}", f"{shares}   highest {found.max():.3f}")


def _whole_files(folder: Path) -> list[Sound]:
    recordings = (Recording(str(folder / name)) for name in audio_names(folder))
    return [(recording.cut(), recording.rate) for recording in recordings]


def _seconds_of_sounds(args: argparse.Namespace, rng: np.random.Generator) -> dict[str, list[Sound]]:
    found: dict[str, list[Sound]] = {}
    for kind in ("talk", "noise") if args.sounds else ():
        recordings = _whole_files(args.sounds / kind)
        for n in range(SECONDS):
            samples, rate = recordings[n % len(recordings)]
            start = rng.integers(max(len(samples) - rate, 1))
            found.setdefault(f"seconds of {kind}", []).append((samples[start : start + rate], rate))
    return found


def _several(spoken: list[Sound], rng: np.random.Generator) -> Sound:
    """Test clips that follow each other, and so are mostly one speaker's."""
    first, count = rng.integers(len(spoken) - 5), rng.integers(2, 6)
    return np.concatenate([samples for samples, _ in spoken[first : first + count]]), spoken[0][1]


def _coloured_noise(rate: int, rng: np.random.Generator) -> Sound:
    """Blue, white, pink or brown, of 0.5 to 10 s, from 60 to 10 dB under full scale."""
    length = round(rate * 0.5 * 20 ** rng.random())
    slope = (np.fft.rfftfreq(length, 1 / rate) + 20) ** rng.choice([0.5, 0, -0.5, -1])
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * slope, length)
    return noise / noise.std() * 10 ** rng.uniform(-3, -0.5), rate
