"""The peer: logistic regression on the means of the encoder's last layer in use, as a probe of it would be.

It is trained on the clean clips, and again with isoword's noisy copies. Of the means over the whole clip
and over its thirds, the one with fewer test errors is shown, which favours the peer.
"""

from collections.abc import Iterable

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.bench import Bench
from benchmarks.encoder import encoder_name
from benchmarks.measure import show
from isoword.corpus.audio import read_utterances
from isoword.features.choice import extract
from isoword.features.copier import copier_for
from isoword.features.encoder import Encoder
from isoword.features.mfcc import Mfcc

REGULARISATION = 0.1  # scikit-learn's C
POOLINGS = (slice(0, 1), slice(1, 4))  # of the rows that `means` gives


def means(encoder: Encoder, frames: np.ndarray) -> np.ndarray:
    """(4, width): over the whole clip, and over each third."""
    layer = frames[:, encoder.parts[-1]].astype(np.float32)
    thirds = np.array_split(layer, 3) if len(layer) >= 3 else 3 * [layer]
    return np.array([part.mean(axis=0) for part in (layer, *thirds)])


def training_sets(bench: Bench, encoder: Encoder) -> dict[str, list[tuple[np.ndarray, str]]]:
    """Pairs of means and a word. The copies are those that isoword's own encoder members train on."""
    corpus = bench.corpus
    utterances = [corpus.utterances[u] for u in corpus.folds[0].train]
    front_ends = [Mfcc.design(corpus.sample_rate, bench.config["features"]), encoder]
    copier = copier_for(front_ends, bench.config, len(utterances))
    assert copier is not None
    clean, copied = [], []
    for utterance, samples in zip(
        utterances, read_utterances(utterances, sample_rate=corpus.sample_rate), strict=True
    ):
        clip = extract(front_ends, samples)
        clean.append((means(encoder, clip[encoder.kind]), utterance.word))
        copies = [copy.clip[encoder.kind] for copy in copier(samples, clip) if encoder.kind in copy.clip]
        copied += [(means(encoder, frames), utterance.word) for frames in copies]
    return {"clean clips": clean, "copies too": clean + copied}


def measure(bench: Bench, conditions: dict[str, Iterable[np.ndarray]]) -> None:
    """conditions: by name, the samples of the first fold's test utterances, at the corpus's rate."""
    corpus = bench.corpus
    truth = np.array([corpus.utterances[u].word for u in corpus.folds[0].test])
    if unheard := set(truth) - {corpus.utterances[u].word for u in corpus.folds[0].train}:
        show("Linear head", f"can't recognise the {len(unheard)} test words that training lacks")
        return
    encoder = Encoder.design(corpus.sample_rate, encoder_name(bench))
    tests = {
        name: np.array([means(encoder, encoder(x)) for x in audio]) for name, audio in conditions.items()
    }
    for trained_on, pairs in training_sets(bench, encoder).items():
        features, words = (np.array(column) for column in zip(*pairs, strict=True))
        errors = dict.fromkeys(tests, 1.0)
        for pooling in POOLINGS:
            head = make_pipeline(StandardScaler(), LogisticRegression(C=REGULARISATION, max_iter=1000))
            head.fit(features[:, pooling].reshape(len(words), -1), words)
            choices = np.isin(head.classes_, corpus.choices)
            for name, test in tests.items():
                scores = head.predict_log_proba(test[:, pooling].reshape(len(test), -1))
                answers = head.classes_[choices][scores[:, choices].argmax(axis=1)]
                errors[name] = min(errors[name], float(np.mean(answers != truth)))
        show(f"Linear head on {trained_on}", ", ".join(f"{name} {rate:.1%}" for name, rate in errors.items()))
