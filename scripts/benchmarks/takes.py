"""Models from a few takes of each word by one test speaker, with and without the encoder.

Each is tried on that speaker's other takes, and on other speakers. Every utterance is recognised alone.
"""

import numpy as np

import isoword
from benchmarks.bench import Bench
from benchmarks.encoder import encoder_name
from benchmarks.measure import show
from benchmarks.profiles import Speaker, errors, speakers_of
from isoword.corpus.audio import read_utterances

TAKES = (1, 3, 10)
MODELS = 6  # for each number of takes, each from another speaker
OTHERS_CLIPS = 200  # for each model, from all other speakers evenly


def others_of(speakers: list[Speaker], own: Speaker, rng: np.random.Generator) -> Speaker:
    others = [speaker for speaker in speakers if speaker is not own]
    audio = [clip for speaker in others for clip in speaker.audio]
    joined = Speaker(audio, np.concatenate([speaker.words for speaker in others]))
    return joined.take(rng.permutation(len(joined))[:OTHERS_CLIPS])


def measure(speakers: list[Speaker], takes: int, encoder: str | None) -> str:
    vocabulary = np.unique(np.concatenate([speaker.words for speaker in speakers]))
    able = [s for s in speakers if np.isin(vocabulary, s.words[s.take_numbers() >= takes]).all()]
    if not able or len(speakers) < 2:
        return f"needs two test speakers, and one who says every word {takes + 1} times"
    rng, wrong, tested = np.random.default_rng(0), np.zeros(2), np.zeros(2)
    for speaker in able[:MODELS]:
        shuffled = speaker.shuffled(rng)
        training, own = shuffled.split(shuffled.take_numbers() < takes)
        recognizer = isoword.train(training.audio, training.words, speakers="one", encoder=encoder)
        tests = own, others_of(speakers, speaker, rng)
        wrong += [errors(recognizer, clips)[0] for clips in tests]
        tested += [len(clips) for clips in tests]
    return "; ".join(
        f"{count / clips:.1%} of {clips:,.0f}" for count, clips in zip(wrong, tested, strict=True)
    )


def run(bench: Bench) -> None:
    corpus, rate = bench.corpus, bench.corpus.sample_rate
    utterances = [corpus.utterances[u] for u in sorted(u for fold in corpus.folds for u in fold.test)]
    audio = [(samples, rate) for samples in read_utterances(utterances, sample_rate=rate)]
    speakers = speakers_of(audio, *np.array([(u.word, u.speaker) for u in utterances]).T)
    show("Takes of each word", "errors for that speaker; for others")
    for takes in TAKES:
        for encoder in (None, encoder_name(bench)):
            show(f"{takes}, {encoder or 'MFCCs'}", measure(speakers, takes, encoder))
