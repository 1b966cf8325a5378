"""Listening to long recordings, and cutting them by their prompts.

--streams is a folder of recordings with truth.tsv (path, word, start, end). Without it, each test speaker's
clips are strung together. --sounds has the folders noise and talk, which hold no word of the vocabulary.
"""

import csv
import time
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

import isoword
from benchmarks.bench import Bench
from benchmarks.measure import show
from isoword.cli import main
from isoword.corpus.audio import read_utterances
from isoword.corpus.recording import Recording
from isoword.stream.segmenter import Loudness

PAUSES_S = (0.7, 2.0)
NOISE_DB = -30  # the noise's mean against the loudest 0.2 s of the median word
BLOCK_S = 0.04  # as from a microphone
WORD_DEPTH_DB = 25  # a word ends with its last frame that is this near its peak
SLIP = 0.03  # of the prompts are skipped, and as many repeated


class Word(NamedTuple):
    text: str
    start_s: float
    end_s: float


class Stream(NamedTuple):
    samples: np.ndarray
    rate: int
    words: list[Word]

    def between(self, start_s: float, end_s: float) -> np.ndarray:
        return self.samples[round(start_s * self.rate) : round(end_s * self.rate)]


def read_streams(folder: Path) -> list[Stream]:
    words = defaultdict(list)
    with (folder / "truth.tsv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            words[row["path"]].append(Word(row["word"], float(row["start"]), float(row["end"])))
    return [Stream(*soundfile.read(folder / path, dtype="float32"), own) for path, own in words.items()]


def strung_streams(bench: Bench) -> list[Stream]:
    """In white noise, which is kinder than the noises of a room."""
    corpus, rng, clips = bench.corpus, np.random.default_rng(0), defaultdict(list)
    utterances, rate = [corpus.utterances[u] for u in corpus.folds[0].test], corpus.sample_rate
    for utterance, samples in zip(utterances, read_utterances(utterances, sample_rate=rate), strict=True):
        clips[utterance.speaker].append((utterance.word, samples))
    streams = []
    for own in clips.values():
        parts, words, at = [], [], 0
        for text, samples in own:
            parts += [np.zeros(round(rng.uniform(*PAUSES_S) * rate)), samples]
            at += len(parts[-2]) + len(samples)
            words.append(Word(text, (at - len(samples)) / rate, at / rate))
        speech = np.concatenate([*parts, np.zeros(rate)])
        powers = [np.convolve(samples**2, np.full(rate // 5, 5 / rate)).max() for _, samples in own]
        noise = rng.normal(0, np.sqrt(np.median(powers)) * 10 ** (NOISE_DB / 20), len(speech))
        streams.append(Stream((speech + noise).astype(np.float32), rate, words))
    return streams


def heard(recognizer: isoword.Recognizer, stream: Stream) -> list[tuple[isoword.Event, float]]:
    """Each event, with the time in the audio at which it came."""
    listener, size, events = recognizer.listener(stream.rate), round(BLOCK_S * stream.rate), []
    for first in range(0, len(stream.samples), size):
        time_s = (first + size) / stream.rate
        events += [(event, time_s) for event in listener.feed(stream.samples[first : first + size])]
    return events + [(event, len(stream.samples) / stream.rate) for event in listener.finish()]


def loud_span(stream: Stream, word: Word, depth_db: float) -> tuple[float, float]:
    """A clip holds silence of its own, so the word's times are taken from its loudness."""
    loudness = Loudness(stream.rate)
    levels = np.array(loudness.feed(stream.between(word.start_s, word.end_s)))
    loud = np.flatnonzero(levels >= levels.max() - depth_db) * loudness.hop / stream.rate
    return word.start_s + loud[0], word.start_s + loud[-1] + loudness.hop / stream.rate


def measure_listening(recognizer: isoword.Recognizer, streams: list[Stream]) -> None:
    """An event belongs to the clip that holds its middle. All but one event of a clip are insertions."""
    wrong_at_true_cuts = right = insertions = 0
    delays_s, cpu_s = [], 0.0
    for stream in streams:
        clips = [(stream.between(word.start_s, word.end_s), stream.rate) for word in stream.words]
        answers = recognizer.recognize(clips)
        wrong_at_true_cuts += sum(a.word != word.text for a, word in zip(answers, stream.words, strict=True))
        began = time.process_time()
        events = heard(recognizer, stream)
        cpu_s += time.process_time() - began
        insertions += len(events)
        for word in stream.words:
            own = [(e, time_s) for e, time_s in events if word.start_s <= (e.start + e.end) / 2 < word.end_s]
            insertions -= bool(own)
            if times_s := [time_s for event, time_s in own if event.word == word.text]:
                right += 1
                delays_s.append(times_s[0] - loud_span(stream, word, WORD_DEPTH_DB)[1])
    words = sum(len(stream.words) for stream in streams)
    show(
        f"listen, {words:,} words: missed or wrong; at true cuts",
        f"{1 - right / words:.1%}; {wrong_at_true_cuts / words:.1%}, and {insertions / words:.1%} inserted",
    )
    median_s, late = np.median(delays_s), np.mean(np.array(delays_s) > 0.5)
    show("Audio from a word's end to its event", f"median {median_s:.2f} s, over 0.5 s for {late:.1%}")
    show("Share of one core", f"{cpu_s / sum(len(s.samples) / s.rate for s in streams):.2%}")


def measure_false_alarms(recognizer: isoword.Recognizer, sounds: Path) -> None:
    for kind in ("talk", "noise"):
        recordings = [Recording(str(path)) for path in sorted((sounds / kind).iterdir())]
        alarms = sum(len(heard(recognizer, Stream(r.cut(), r.rate, []))) for r in recordings)
        minutes = sum(recording.duration_s for recording in recordings) / 60
        show(
            f"False alarms in {minutes:.1f} minutes of {kind}",
            f"{alarms}, or {60 * alarms / minutes:.1f} an hour",
        )


def with_slips(stream: Stream, rng: np.random.Generator) -> Stream:
    """Some words are cut out, with their share of the pauses, and others are played twice."""
    middles = [(a.end_s + b.start_s) / 2 for a, b in pairwise(stream.words)]
    turns = pairwise([0, *middles, len(stream.samples) / stream.rate])
    parts, words, at_s = [], [], 0.0
    for word, (start_s, end_s) in zip(stream.words, turns, strict=True):
        for _ in range(rng.choice(3, p=[SLIP, 1 - 2 * SLIP, SLIP])):
            parts.append(stream.between(start_s, end_s))
            words.append(Word(word.text, word.start_s + at_s - start_s, word.end_s + at_s - start_s))
            at_s += len(parts[-1]) / stream.rate
    return Stream(np.concatenate(parts), stream.rate, words) if parts else stream


def segmented(stream: Stream, prompts: list[str], folder: Path, options: list[str]) -> list[Word]:
    audio, listed, table = folder / "stream.wav", folder / "prompts.txt", folder / "cuts.tsv"
    soundfile.write(audio, stream.samples, stream.rate, "FLOAT")
    listed.write_text("".join(f'"{prompt}"\n' for prompt in prompts), "utf-8")
    table.unlink(missing_ok=True)
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        if main(["segment", str(audio), "--prompts", str(listed), "--out", str(table), *options]):
            return []
    with table.open(encoding="utf-8") as rows:
        return [
            Word(r["word"], float(r["start"]), float(r["end"])) for r in csv.DictReader(rows, delimiter="\t")
        ]


def measure_cutting(streams: list[Stream], folder: Path, model: Path | None) -> None:
    """A cut is right if it holds the word's loudest 10 dB, and the middle of no other word's."""
    rng, words, right, wrong, withheld = np.random.default_rng(0), 0, 0, 0, 0
    for stream in streams:
        said = with_slips(stream, rng) if model else stream
        prompts = [word.text for word in stream.words]
        spans = np.array([loud_span(said, word, 10) for word in said.words])
        middles, found = spans.mean(axis=1), set()
        for cut in segmented(said, prompts, folder, ["--model", str(model)] if model else []):
            inside = np.flatnonzero((middles >= cut.start_s) & (middles < cut.end_s))
            is_whole = (
                len(inside) == 1 and cut.start_s <= spans[inside[0], 0] < spans[inside[0], 1] <= cut.end_s
            )
            if not cut.text:
                withheld += 1
            elif is_whole and cut.text == said.words[inside[0]].text:
                found.add(inside[0])
            else:
                wrong += 1
        words, right = words + len(said.words), right + len(found)
    what = f"segment --model, {SLIP:.0%} skipped and {SLIP:.0%} repeated" if model else "segment --prompts"
    show(what, f"{right / words:.1%} of {words:,} right; {wrong} wrong, {withheld} left in doubt")


def run(bench: Bench) -> None:
    streams = read_streams(bench.args.streams) if bench.args.streams else strung_streams(bench)
    measure_cutting(streams, bench.folder, None)
    for recipe in bench.recipes:
        print(recipe.name)
        recognizer = recipe.recognizer()
        measure_listening(recognizer, streams)
        if bench.args.sounds:
            measure_false_alarms(recognizer, bench.args.sounds)
        measure_cutting(streams, bench.folder, recipe.outputs.model)
