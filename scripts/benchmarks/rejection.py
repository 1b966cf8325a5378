"""Every second test word is taken out of the vocabulary, and each utterance is recognised alone."""

import numpy as np

import isoword
from benchmarks.bench import Bench
from benchmarks.measure import show
from isoword.corpus.audio import read_utterances


def run(bench: Bench) -> None:
    corpus = bench.corpus
    words, utterances = corpus.choices[::2], [corpus.utterances[u] for u in corpus.folds[0].test]
    audio = list(read_utterances(utterances, sample_rate=corpus.sample_rate))
    answers = isoword.load(bench.outputs.model).with_words(words).recognize(audio)
    inside = np.isin([utterance.word for utterance in utterances], words)
    right = np.array([answer.word == u.word for answer, u in zip(answers, utterances, strict=True)])
    confidence = np.array([answer.confidence for answer in answers])
    show(
        f"Inside the {len(words)} words",
        f"{right[inside].mean():.1%} right, mean confidence {confidence[inside].mean():.1%}",
    )
    for threshold in (0.5, 0.9, 0.99):
        rejected = confidence < threshold
        shares = (
            f"{rejected[~inside].mean():.0%} of outside words, {rejected[right].mean():.0%} of right answers"
        )
        show(f"--reject {threshold} rejects", shares)
