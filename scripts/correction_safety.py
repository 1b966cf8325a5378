"""Measure what a correction costs when the test set is skewed or small.

    python scripts/correction_safety.py OUT

OUT is a finished run. Each seeded subset of its test set is corrected on its own, against the whole
vocabulary. The true words only draw the subsets and count the errors.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np

from isoword.config import load_config
from isoword.corpus.manifest import Corpus
from isoword.decoding.correction import correct
from isoword.decoding.scores import Scores
from isoword.errors import IsowordError
from isoword.outputs import Outputs, recommended

Fold = tuple[Scores, np.ndarray]
"""A fold's scores, and the true column of each row."""

Subset = Callable[[np.random.Generator, Scores, np.ndarray], np.ndarray]


def zipf_weights(rng: np.random.Generator, scores: Scores, truth: np.ndarray) -> np.ndarray:
    """Each utterance's weight, such that the word of a random rank r weighs 1 / r in all."""
    ranks = 1 + rng.permutation(len(scores.words))
    weights = 1 / (ranks[truth] * np.bincount(truth)[truth])
    return weights / weights.sum()


def zipf(rng: np.random.Generator, scores: Scores, truth: np.ndarray) -> np.ndarray:
    """A third of the utterances, each at most once. A word with few recordings can't become frequent."""
    return rng.choice(len(truth), -(-len(truth) // 3), replace=False, p=zipf_weights(rng, scores, truth))


def zipf_with_repeats(rng: np.random.Generator, scores: Scores, truth: np.ndarray) -> np.ndarray:
    return rng.choice(len(truth), len(truth), p=zipf_weights(rng, scores, truth))


def half_the_words(rng: np.random.Generator, scores: Scores, truth: np.ndarray) -> np.ndarray:
    said = rng.permutation(np.unique(truth))
    return np.flatnonzero(np.isin(truth, said[len(said) // 2 :]))


def twenty_of_one_speaker(rng: np.random.Generator, scores: Scores, truth: np.ndarray) -> np.ndarray:
    return rng.permutation(np.flatnonzero(scores.speakers == rng.choice(scores.speakers)))[:20]


SUBSETS: dict[str, Subset] = {
    "Zipf counts": zipf,
    "Zipf counts, with repeats": zipf_with_repeats,
    "half the words never said": half_the_words,
    "20 utterances": lambda rng, scores, truth: rng.permutation(len(truth))[:20],
    "20 of one speaker": twenty_of_one_speaker,
    "1 utterance": lambda rng, scores, truth: rng.permutation(len(truth))[:1],
}


def error_rates(folds: list[Fold], subset: Subset, *, bias: str, subsets: int) -> np.ndarray:
    """(subsets, 2) the errors in % of the first pass and of `bias`, each pooled over the folds."""
    rates = []
    for seed in range(subsets):
        rng, wrong = np.random.default_rng(seed), []
        for scores, truth in folds:
            rows = subset(rng, scores, truth)
            loglik, speakers, scale = scores.loglik[rows], scores.speakers[rows], scores.scale[rows]
            passes = [correct(loglik, speakers=speakers, scale=scale, bias=name) for name in ("none", bias)]
            wrong.append([decision.labels != truth[rows] for decision in passes])
        rates.append(100 * np.hstack(wrong).mean(axis=1))
    return np.array(rates)


def read_folds(outputs: Outputs, system: str, adaptation: str, *, shards: int) -> list[Fold]:
    corpus = Corpus.load(outputs.corpus)
    word_of = {utterance.id: utterance.word for utterance in corpus.utterances}
    folds = []
    for fold in corpus.test_folds:
        scores = Scores.load([outputs.scores(fold.name, system, adaptation, n) for n in range(shards)])
        column = {word: k for k, word in enumerate(scores.words)}
        folds.append((scores, np.array([column[word_of[name]] for name in scores.utterances])))
    return folds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--bias", default="auto")
    parser.add_argument("--subsets", type=int, default=100, help="of each kind (default: %(default)s)")
    args = parser.parse_args()
    outputs = Outputs(args.out)
    config = load_config(outputs.config)
    unadapted = [(system, "none") for system in config["refine"]["systems"][:1]]
    print(f"| System | Adaptation | Subset | First pass, % | `{args.bias}`, % | Change | Standard error |")
    print("|---|---|---|---|---|---|---|")
    for system, adaptation in dict.fromkeys([*unadapted, recommended(config)]):
        folds = read_folds(outputs, system, adaptation, shards=config["shards"])
        kinds = [("all", lambda rng, scores, truth: np.arange(len(truth)), 1)]
        for name, subset, count in [*kinds, *((*kind, args.subsets) for kind in SUBSETS.items())]:
            first, second = error_rates(folds, subset, bias=args.bias, subsets=count).T
            change = second - first
            print(
                f"| {system} | {adaptation} | {name} | {first.mean():.2f} | {second.mean():.2f} "
                f"| {change.mean():+.2f} | {change.std() / count**0.5:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    try:
        main()
    except (IsowordError, OSError) as error:
        raise SystemExit(error) from None
