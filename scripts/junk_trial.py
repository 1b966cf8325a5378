"""Measure words and junk on held-out training speakers, for fit_junk_weights.py.

    python scripts/junk_trial.py --train DIR --sounds DIR --encoder whisper-base --out TRIAL.npz

It trains one model with the encoder and one without. --sounds has the folders noise and talk, which must not
be those that the benchmark tests on.
"""

import argparse
from collections import Counter
from pathlib import Path

from isoword import process

process.set_up()  # before NumPy loads, so that BLAS keeps to one thread

# ruff: noqa: E402
import numpy as np
from benchmarks.junk import Sound, coloured_noise, random_seconds, several_words, sounds_of, whole_files

import isoword
from isoword.api.inputs import clips_of
from isoword.config import load_config
from isoword.corpus.manifest import Utterance
from isoword.corpus.prepare import prepare_corpus, read_whole
from isoword.features.copies import Scenery
from isoword.stream.segmenter import find_sounds
from isoword.training.hearing import Hearing

FOLDS = 4
LEFT_OUT = 5  # one word in so many
MOST_WORDS = 300  # in the vocabulary
MOST = 300  # sounds of each sort
RARE = 50  # of a sort that is easy to reject
LONGEST_S = 1.5  # of a sound that `listen` would ask the model about
HISS = 0.01  # of a recording's peak


def split(
    utterances: list[Utterance], fold: int, takes: int | None
) -> tuple[list[Utterance], list[Utterance]]:
    """By speaker. With `takes`, one speaker's first takes of each word stand against the later ones."""
    speakers = sorted({u.speaker for u in utterances})
    if takes is None:
        held_out = set(speakers[fold::FOLDS])
        return [u for u in utterances if u.speaker not in held_out], [
            u for u in utterances if u.speaker in held_out
        ]
    train, test, said = [], [], Counter()
    for utterance in (u for u in utterances if u.speaker == speakers[fold]):
        said[utterance.word] += 1
        (train if said[utterance.word] <= takes else test).append(utterance)
    return train, test


def some(items: list, rng: np.random.Generator) -> list:
    return [items[n] for n in np.sort(rng.permutation(len(items))[:MOST])]


def between_pauses(recordings: list[Sound], rng: np.random.Generator) -> list[Sound]:
    """Barks, knocks and short phrases, as `listen` would cut them out of a quiet room."""
    found = []
    for samples, rate in recordings:
        stream = np.pad(samples, rate)
        stream += rng.normal(0, HISS * rng.random() * np.abs(samples).max(), len(stream))
        sounds = find_sounds([stream], rate, longest_s=LONGEST_S)
        found += [(sound.samples, rate) for sound in sounds if sound.samples is not None]
    return some(found, rng)


def junk_sounds(folder: Path, spoken: list[Sound], rng: np.random.Generator) -> dict[str, list[Sound]]:
    junk = {
        "several words": [several_words(spoken, rng) for _ in range(RARE)],
        "coloured noise": [coloured_noise(spoken[0][1], rng) for _ in range(RARE)],
    }
    for kind in ("talk", "noise"):
        recordings = whole_files(folder / kind)
        junk[kind] = random_seconds(recordings, MOST, rng)
        junk[f"{kind} between pauses"] = between_pauses(recordings, rng)
    return junk


def measure(
    recognizers: dict[str, isoword.Recognizer], sounds: dict[str, list[Sound]], words: list[str]
) -> dict[str, np.ndarray]:
    """The centred measures, under "RECIPE/SORT". Of words, only those that were recognised count."""
    tables, richest = {}, recognizers["encoder"].model
    for sort, own in sounds.items():
        clips = clips_of(own, richest.front_ends, "mix")
        for recipe, recognizer in recognizers.items():
            model, vocabulary = recognizer.model, recognizer.vocabulary
            assert model.verifier is not None
            hearing = Hearing(model, vocabulary, clips, model.verifier.decibel)
            counted = hearing.has_word
            if sort in ("words", "noisy words"):
                counted = np.array(vocabulary)[hearing.loglik.argmax(axis=1)] == words
            tables[f"{recipe}/{sort}"] = (
                hearing.measures(model.decoding.scale)[counted] - model.verifier.centre
            )
    return tables


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--train", type=Path, required=True, help="a corpus's training set")
    add("--lexicon", type=Path)
    add("--fold", type=int, default=0, choices=range(FOLDS), help="which speakers and words to hold out")
    add("--takes", type=int, help="train on so many takes of each word by one speaker")
    add("--other-words", type=Path, metavar="DIR", help="another corpus's training set")
    add("--sounds", type=Path, required=True, metavar="DIR")
    add("--encoder", required=True, metavar="NAME")
    add("--out", type=Path, required=True, metavar="FILE")
    return parser.parse_args()


def main() -> None:
    args = arguments()
    settings = load_config(None, {"corpus.train": args.train, "corpus.lexicon": args.lexicon})["corpus"]
    corpus, rng = prepare_corpus(settings, seed=0), np.random.default_rng(args.fold)
    rate = corpus.sample_rate

    train, held_out = split(corpus.utterances, args.fold, args.takes)
    said = sorted({u.word for u in held_out})
    left_out = set(said[args.fold + 1 :: LEFT_OUT])
    vocabulary = [word for word in said if word not in left_out][:MOST_WORDS]
    train = [u for u in train if u.word not in left_out]
    test = some([u for u in held_out if u.word in vocabulary], rng)

    spoken, scenery = sounds_of(test, rate), Scenery(rate, seed=2)  # training and calibration use 0 and 1
    sounds = {"words": spoken, "noisy words": [(scenery.copy(x, 0)[0], rate) for x, _ in spoken]}
    sounds["other words"] = sounds_of(some([u for u in held_out if u.word in left_out], rng), rate)
    if args.other_words:
        foreign = [u for u in read_whole(args.other_words).utterances if u.word not in vocabulary]
        sounds["foreign words"] = sounds_of(some(foreign, rng), rate)
    sounds |= junk_sounds(args.sounds, spoken, rng)

    examples = sounds_of(train, rate), [u.word for u in train]
    options = {"speakers": [u.speaker for u in train], "lexicon": args.lexicon}
    recognizers = {
        recipe: isoword.train(*examples, encoder=encoder, **options).with_words(vocabulary)
        for recipe, encoder in {"default": None, "encoder": args.encoder}.items()
    }
    np.savez(args.out, **measure(recognizers, sounds, [u.word for u in test]))


if __name__ == "__main__":
    main()
