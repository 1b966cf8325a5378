"""What a profile gains on single utterances, and what naming the speaker costs on odd batches.

The true words label the labelled profiles, draw the batches and count the errors.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

import isoword
from benchmarks.bench import Bench
from benchmarks.measure import seconds, show
from isoword.corpus.audio import read_utterances

ENROLLED = 20  # clips in a profile
MOST_TESTED = 200  # of a speaker's other clips, for each profile
PROFILES = 8  # at least; where the speakers are fewer, each is enrolled again from other clips
BATCHES = 50  # of each kind
MOST_IN_A_BATCH = 60
SURE = 0.9
SECOND_SPEAKERS = 4  # each after a model of one other speaker
TAKES_TO_TRAIN = 3


@dataclass(frozen=True)
class Speaker:
    audio: list[tuple[np.ndarray, int]]
    words: np.ndarray

    def __len__(self) -> int:
        return len(self.words)

    def take(self, rows: np.ndarray) -> "Speaker":
        return Speaker([self.audio[row] for row in rows], self.words[rows])

    def shuffled(self, rng: np.random.Generator) -> "Speaker":
        return self.take(rng.permutation(len(self)))

    def split(self, chosen: np.ndarray) -> tuple["Speaker", "Speaker"]:
        """Those of a mask, and some of the rest."""
        return self.take(np.flatnonzero(chosen)), self.take(np.flatnonzero(~chosen)[:MOST_TESTED])

    def take_numbers(self) -> np.ndarray:
        """For each clip, how many of its word come before it."""
        return np.array([np.sum(self.words[:n] == word) for n, word in enumerate(self.words)])


def errors(recognizer: isoword.Recognizer, clips: Speaker, *, name: str | None = None) -> np.ndarray:
    """The count of errors, and of those with a confidence above SURE."""
    answers = recognizer.recognize(clips.audio, speakers=name)
    wrong = [answer for answer, word in zip(answers, clips.words, strict=True) if answer.word != word]
    return np.array([len(wrong), sum(answer.confidence > SURE for answer in wrong)])


def few_words(count: int) -> Callable[[Speaker, np.random.Generator], np.ndarray]:
    return lambda speaker, rng: np.isin(speaker.words, rng.permutation(np.unique(speaker.words))[:count])


def zipf_counts(speaker: Speaker, rng: np.random.Generator) -> np.ndarray:
    """Half of the clips at most, none twice. The word of a random rank r weighs 1 / r."""
    vocabulary, word = np.unique(speaker.words, return_inverse=True)
    weights = 1 / (1 + rng.permutation(len(vocabulary)))[word]
    size = min(len(speaker) // 2, MOST_IN_A_BATCH)
    drawn = rng.choice(len(speaker), size, replace=False, p=weights / weights.sum())
    return np.isin(np.arange(len(speaker)), drawn)


BATCH_KINDS = {
    "one word": few_words(1),
    "two words": few_words(2),
    "Zipf counts": zipf_counts,
    "2 to 5 clips": lambda speaker, rng: np.arange(len(speaker)) < rng.integers(2, 6),
    "20 clips": lambda speaker, rng: np.arange(len(speaker)) < 20,
}


def in_turn(speakers: list[Speaker], count: int, rng: np.random.Generator) -> Iterator[Speaker]:
    """`count` speakers, again from the first if need be, each with the clips in a new order."""
    for speaker in itertools.islice(itertools.cycle(speakers), count):
        yield speaker.shuffled(rng)


def measure_batches(recognizer: isoword.Recognizer, speakers: list[Speaker]) -> None:
    for kind, choose in BATCH_KINDS.items():
        rng, clips, counts = np.random.default_rng(0), 0, np.zeros((2, 2))
        for speaker in in_turn(speakers, BATCHES, rng):
            batch = speaker.take(np.flatnonzero(choose(speaker, rng))[:MOST_IN_A_BATCH])
            clips += len(batch)
            counts += [errors(recognizer, batch), errors(recognizer, batch, name="one")]
        (alone, sure_alone), (named, sure_named) = counts / clips
        show(
            f"Batches of {kind} ({clips:,} clips), alone; named",
            f"errors {alone:.1%}; {named:.1%}, and above {SURE} {sure_alone:.1%}; {sure_named:.1%}",
        )


def measure_profiles(recognizer: isoword.Recognizer, speakers: list[Speaker]) -> None:
    speakers = [speaker for speaker in speakers if len(speaker) > ENROLLED]
    tested, counts = 0, np.zeros(3, int)
    for speaker in in_turn(speakers, max(len(speakers), PROFILES), np.random.default_rng(0)):
        enrolled, others = speaker.split(np.arange(len(speaker)) < ENROLLED)
        profiles = [
            None,
            recognizer.enroll(enrolled.audio),
            recognizer.enroll(enrolled.audio, enrolled.words),
        ]
        counts += [errors(recognizer.with_profile(profile), others)[0] for profile in profiles]
        tested += len(others)
    show(f"Errors in {tested:,} single utterances", str(counts[0]))
    for kind, count in zip(("unlabelled", "labelled"), counts[1:], strict=True):
        show(f"  with {ENROLLED} {kind} clips", f"{count}, {1 - count / max(counts[0], 1):.0%} fewer")


def measure_second_speakers(speakers: list[Speaker]) -> None:
    """A model of whole words from one speaker, and one take of each word from the next."""
    vocabulary = np.unique(np.concatenate([speaker.words for speaker in speakers]))
    rng, tested, counts = np.random.default_rng(0), 0, np.zeros(2, int)
    speakers = [s.shuffled(rng) for s in speakers if np.isin(vocabulary, s.words[s.take_numbers() > 0]).all()]
    for first, second in itertools.islice(itertools.pairwise(speakers), SECOND_SPEAKERS):
        training, _ = first.split(first.take_numbers() < TAKES_TO_TRAIN)
        recognizer = isoword.train(training.audio, training.words, speakers="first")
        enrolled, others = second.split(second.take_numbers() == 0)
        profile = recognizer.enroll(enrolled.audio, enrolled.words)
        counts += [errors(recognizer, others)[0], errors(recognizer.with_profile(profile), others)[0]]
        tested += len(others)
    figures = "{} errors in {tested:,}; {} with a profile".format(*counts, tested=tested)
    show("A second speaker of a one-speaker model", figures if tested else "no two say every word twice")


def measure_times(recognizer: isoword.Recognizer, speaker: Speaker, repeats: int) -> None:
    enrolled, _ = speaker.split(np.arange(len(speaker)) < ENROLLED)
    taken = seconds(lambda: recognizer.enroll(enrolled.audio, enrolled.words), repeats)
    show(f"Enrolling {len(enrolled)} clips", f"{taken:.2f} s")
    adapted = recognizer.with_profile(recognizer.enroll(enrolled.audio, enrolled.words))
    taken = seconds(lambda: [adapted.recognize([clip]) for clip in enrolled.audio], repeats)
    heard_s = sum(len(samples) / rate for samples, rate in enrolled.audio)
    show(
        f"A second with a profile, against {len(adapted.vocabulary)} words",
        f"{1000 * taken / heard_s:.1f} ms",
    )


def speakers_of(audio: list[tuple[np.ndarray, int]], words: np.ndarray, names: np.ndarray) -> list[Speaker]:
    everyone = Speaker(audio, words)
    return [everyone.take(np.flatnonzero(names == name)) for name in np.unique(names) if name]


def run(bench: Bench) -> None:
    corpus = bench.corpus
    utterances = [corpus.utterances[u] for u in corpus.folds[0].test]
    rate = corpus.sample_rate
    audio = [(samples, rate) for samples in read_utterances(utterances, sample_rate=rate)]
    words, names = np.array([(u.word, u.speaker) for u in utterances]).T
    speakers = speakers_of(audio, words, names)
    recognizer = isoword.load(bench.outputs.model).with_words(corpus.choices)
    measure_profiles(recognizer, speakers)
    measure_second_speakers(speakers)
    measure_batches(recognizer, speakers)
    measure_times(recognizer, max(speakers, key=len), bench.repeats)
