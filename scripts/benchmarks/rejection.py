"""How much junk passes as a word, with each utterance recognised alone. See docs/confidence.md."""

import numpy as np

import isoword
from benchmarks.bench import Bench
from benchmarks.junk import Sound, coloured_noise, random_seconds, several_words, sounds_of, whole_files
from benchmarks.measure import show
from isoword.corpus.prepare import prepare_corpus

LOST = 0.05  # the share of right answers that the first threshold loses
SECONDS = 400  # of talk, and of noise
STRINGS = COLOURED_NOISES = 100


def run(bench: Bench) -> None:
    args, rng = bench.args, np.random.default_rng(0)
    corpus = prepare_corpus(bench.config["corpus"], seed=0)
    fold, rate = corpus.folds[0], corpus.sample_rate

    left_out = set() if args.other_words else set(sorted(corpus.choices)[::4])
    train = [u for n in fold.train if (u := corpus.utterances[n]).word not in left_out]
    test = [u for n in fold.test if (u := corpus.utterances[n]).word not in left_out]
    others = [u for n in fold.test if (u := corpus.utterances[n]).word in left_out]
    spoken = sounds_of(test, rate)
    junk = {"other words": whole_files(args.other_words) if args.other_words else sounds_of(others, rate)}
    for kind in ("talk", "noise") if args.sounds else ():
        junk[f"seconds of {kind}"] = random_seconds(whole_files(args.sounds / kind), SECONDS, rng)
    junk["2 to 5 words"] = [several_words(spoken, rng) for _ in range(STRINGS)]
    junk["coloured noise"] = [coloured_noise(rate, rng) for _ in range(COLOURED_NOISES)]

    for encoder in dict.fromkeys([None, args.encoder]):
        recognizer = isoword.train(
            sounds_of(train, rate),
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
