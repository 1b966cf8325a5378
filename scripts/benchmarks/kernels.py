"""Scoring, an EM pass and MFCCs, each on one core unless it says otherwise."""

from collections.abc import Callable
from dataclasses import replace
from statistics import median

import numpy as np

from benchmarks.bench import Bench
from benchmarks.limits import show_limits
from benchmarks.measure import ISOWORD, seconds, show, spend
from isoword.corpus.audio import read_utterances
from isoword.features.mfcc import Mfcc
from isoword.features.speech import Speech, number_speakers
from isoword.model.forward import forward_scores
from isoword.model.model import Model
from isoword.model.word_hmm import word_hmm
from isoword.parallel import using_threads
from isoword.training.base import train_base
from isoword.training.baum_welch import baum_welch
from isoword.training.data import WordModels, base_models
from isoword.training.examples import Examples

PASSES = 5  # of EM, timed together
SAMPLED = 40  # utterances or words that stock hmmlearn is timed on


def run(bench: Bench) -> None:
    _ = bench.corpus
    _mfccs(bench)
    model, fit, test = _like_kaldis(bench)
    (member,) = model.members
    pool, chains = member.pool, member.tying.chains(model.pronunciations(bench.corpus.choices))
    show(
        "Model",
        f"{pool.states} states, {len(pool.state)} Gaussians, {chains.words} words",
    )

    scoring_s, scoring_gain = _one_core_and_two(lambda: forward_scores(pool, chains, test), bench.repeats)
    passes_s, em_gain = _one_core_and_two(lambda: baum_welch(fit, PASSES), bench.repeats)
    em_s = passes_s / PASSES
    ours_ms = 1e5 * scoring_s / len(test.frames)
    show("Exact scoring, 100 frames", f"{ours_ms:.3f} ms")
    if bench.args.kaldi:
        result, theirs_s = bench.kaldi[0][0], bench.kaldi_cpu_s("tri1_decode")
        theirs_ms = 1e5 * theirs_s / result["test_frames"]
        size = f"{result['tri1']['pdfs']} states, {result['tri1']['gaussians']} Gaussians"
        show("  Kaldi's beam search", f"{theirs_ms:.2f} ms: {theirs_ms / ours_ms:.1f}x ({size})")
    words = np.random.default_rng(0).permutation(chains.words)[:SAMPLED]
    stock, frames = [word_hmm(pool, chains, word) for word in words], test.frames[:100].astype(float)
    theirs_ms = (
        1e3 * seconds(lambda: [hmm.score(frames) for hmm in stock], bench.repeats) * chains.words / len(words)
    )
    show("  hmmlearn", f"{theirs_ms:.0f} ms: {theirs_ms / ours_ms:,.0f}x")

    ours, theirs = len(fit.data.speech.frames) / em_s, _stock_em_rate(fit, bench.repeats)
    show("One EM pass", f"{ours:,.0f} frames/s")
    show("  hmmlearn", f"{theirs:,.0f} frames/s: {ours / theirs:.0f}x")
    show("Two cores against one", f"EM {em_gain:.2f}x, scoring {scoring_gain:.2f}x")
    for stage in (["adapt"], ["score", "--system=sat", "--adaptation=fmllr"]):
        command = [*stage, bench.outputs.out, "--fold=main", "--threads"]
        one, two = (bench.wall_s(*command, n) for n in (1, 2))
        show(f"  the whole {stage[0]} job", f"{one:.1f} s, {two:.1f} s: {one / two:.2f}x")
    show_limits(pool, chains, bench.repeats)


def _one_core_and_two(work: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The seconds on one core, and the gain on two. They take turns, since a machine's speed drifts."""

    def on(threads: int) -> float:
        with using_threads(threads):
            return seconds(work, 1)

    turns = [(on(1), on(2)) for _ in range(5 * repeats)]
    return median(one for one, _ in turns), median(one / two for one, two in turns)


def _like_kaldis(bench: Bench) -> tuple[Model, WordModels, Speech]:
    """One model as large as Kaldi's tri1, with its data. As in Kaldi, no silence is cut off."""
    corpus, (gaussians, states, _) = bench.corpus, bench.args.kaldi_size
    mfcc = replace(Mfcc.design(corpus.sample_rate, bench.config["features"]), cepstra=13)
    if bench.args.kaldi:
        gaussians, states = (bench.kaldi[0][0]["tri1"][key] for key in ("gaussians", "pdfs"))

    def examples(rows: list[int]) -> Examples:
        utterances = [corpus.utterances[u] for u in rows]
        clips = [{mfcc.kind: mfcc(x)} for x in read_utterances(utterances, sample_rate=corpus.sample_rate)]
        ids, words, speakers = zip(*((u.id, u.word, u.speaker) for u in utterances), strict=True)
        return Examples([mfcc], clips, words, speakers, ids, corpus.lexicon)

    def untrimmed(given: Examples) -> Speech:
        speech = Speech.of([clip[mfcc.kind] for clip in given.clips], number_speakers(given.speakers))
        return model.feature_sets[0].normaliser(replace(speech, loudness=mfcc.loudness(speech.frames)))

    train, test = examples(corpus.folds[0].train), examples(corpus.folds[0].test)
    settings = bench.config["model"]
    settings = {**settings, "tied_states": states, "gaussians": -(-gaussians // states), "augment": False}
    settings["states"] = 3 if corpus.lexicon else 12
    model = train_base(train, settings, seed=0)
    fit = base_models(model, train.training_set(warped=False, seed=0).with_features(untrimmed(train)))
    return model, fit, model.members[0].features([untrimmed(test)])


def _stock_em_rate(fit: WordModels, repeats: int) -> float:
    """Frames a second of hmmlearn's own E-step, with each utterance under its word's model."""
    sample = np.random.default_rng(0).permutation(len(fit.data.word))[:SAMPLED].tolist()
    jobs = [
        (word_hmm(fit.pool, fit.chains, fit.data.word[u]), fit.data.speech[u].astype(float)) for u in sample
    ]
    for hmm, _ in jobs:
        hmm._check()
    taken = seconds(lambda: [hmm._do_estep(x, [len(x)]) for hmm, x in jobs], repeats)
    return sum(len(x) for _, x in jobs) / taken


def _mfccs(bench: Bench) -> None:
    def cpu_s(*command: object) -> float:
        return median(spend(*command).cpu_s for _ in range(bench.repeats))

    hours = sum(utterance.duration_s for utterance in bench.corpus.utterances) / 3600
    as_given = cpu_s(*ISOWORD, "features", bench.outputs.out)
    show(f"MFCCs of {hours:.2f} hours, the whole process", f"{as_given:.2f} CPU s")
    if bench.args.kaldi:
        (train, test), out = bench.wav_directories, bench.folder / "from-wav"
        spend(
            *ISOWORD,
            "run",
            "--train",
            train,
            "--test",
            test,
            "--lexicon=letters",
            "--out",
            out,
            "--until=corpus",
        )
        ours = cpu_s(*ISOWORD, "features", out)
        show("  from the WAV copies that Kaldi reads", f"{ours:.2f} CPU s")
        theirs, programs = 0.0, bench.args.kaldi
        for data in bench.wav_directories:
            audio = f"scp:{data}/wav.scp"
            if (data / "segments").exists():
                audio = f"ark:{programs}/extract-segments {audio} {data}/segments ark:- |"
            options = ["--dither=0", f"--sample-frequency={bench.corpus.sample_rate}"]
            theirs += cpu_s(programs / "compute-mfcc-feats", *options, audio, f"ark:{bench.folder}/mfcc.ark")
        show(
            "  compute-mfcc-feats",
            f"{theirs:.2f} CPU s: {theirs / ours:.2f}x; {theirs / as_given:.2f}x as given",
        )
