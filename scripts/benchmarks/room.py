"""Errors with each utterance recognised alone: clean, in a noisy room, among talk, and by telephone."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soxr

import isoword
from benchmarks import head
from benchmarks.bench import Bench
from benchmarks.measure import show
from isoword.corpus.audio import read_utterances
from isoword.corpus.prepare import read_whole
from isoword.corpus.stretches import read_stretches
from isoword.features.copies import level

WINDOW_S, TALK_DB = 3.0, 20
TELEPHONE_RATE = 8000


def run(bench: Bench) -> None:
    corpus, args = bench.corpus, bench.args
    rate, tests = corpus.sample_rate, [corpus.utterances[u] for u in corpus.folds[0].test]
    conditions = {"clean": list(read_utterances(tests, sample_rate=rate))}
    if args.noisy:
        by_id = {utterance.id: utterance for utterance in read_whole(args.noisy).utterances}
        conditions["noisy"] = list(read_utterances([by_id[u.id] for u in tests], sample_rate=rate))
    further = _among_talk(conditions["clean"], args.sounds / "talk", rate) if args.sounds else {}
    words, speakers = [u.word for u in tests], [u.speaker for u in tests]

    for recipe in bench.recipes:
        recognizer = recipe.recognizer()
        print(recipe.name)
        for name, audio in (conditions | further).items():
            _show_errors(f"  {name}", recognizer, audio, words)
        if args.noisy:
            _show_errors("  noisy, with named speakers", recognizer, conditions["noisy"], words, speakers)
        if rate > TELEPHONE_RATE and recipe is bench.recipes[0]:
            _by_telephone(recipe, conditions["clean"], words)
    if args.encoder:
        head.measure(bench, dict(conditions))


def _show_errors(
    name: str,
    recognizer: isoword.Recognizer,
    audio: Iterable,
    words: list[str],
    speakers: list[str] | None = None,
) -> None:
    answers = recognizer.recognize(audio, speakers=speakers)
    errors = sum(answer.word != word for answer, word in zip(answers, words, strict=True))
    show(name, f"{errors}/{len(words)} = {errors / len(words):.1%}")


def _among_talk(clips: list[np.ndarray], folder: Path, rate: int) -> dict[str, list[np.ndarray]]:
    """Each word anywhere in a longer window of quieter talk, and that sound cut at the word's own clip."""
    rng, windows, tight = np.random.default_rng(0), [], []
    talk = np.concatenate(
        read_stretches(str(folder), longest_s=10, most=100, sample_rate=rate, channel="mix")
    )
    for clip in clips:
        length = max(round(WINDOW_S * rate), len(clip))
        first, start = rng.integers(len(talk) - length), rng.integers(length - len(clip) + 1)
        window = talk[first : first + length]
        window = window * (level(clip, rate) * 10 ** (-TALK_DB / 20) / (window.std() + 1e-9))
        window[start : start + len(clip)] += clip
        windows.append(window)
        tight.append(window[start : start + len(clip)])
    return {f"talk {TALK_DB} dB down, the tight clip": tight, f"the same in a {WINDOW_S:g} s window": windows}


def _by_telephone(bench: Bench, clips: list[np.ndarray], words: list[str]) -> None:
    rate = bench.corpus.sample_rate
    narrow = [(soxr.resample(clip, rate, TELEPHONE_RATE), TELEPHONE_RATE) for clip in clips]
    _show_errors("  at 8 kHz", bench.recognizer(), narrow, words)
    matched = Bench(bench.args, bench.folder / "narrow", {"corpus.sample_rate": TELEPHONE_RATE})
    _show_errors("  at 8 kHz, with a model trained so", matched.recognizer(), narrow, words)
