"""Each training frame's place in its word, from which all members start.

A noisy copy takes the places of its clean original, which are far surer than any found in the noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains
from isoword.model.posteriors import Posteriors
from isoword.model.statistics import Moments, Part, moments
from isoword.model.tying import SILENCE, Tying
from isoword.training.data import TrainingSet, WordModels
from isoword.training.examples import Examples, NoisySet

NOWHERE = -1  # in place of a position: the background beyond an utterance, or one too short for its word
MOST_SAMPLED = 100_000  # frames that LDA looks at


@dataclass(frozen=True)
class AlignedSet:
    tying: Tying
    chains: Chains  # of the data's words
    data: TrainingSet
    position: np.ndarray  # (frames,) in `chains.state`, or NOWHERE

    @classmethod
    def by(cls, models: WordModels) -> "AlignedSet":
        """Each frame at the position of its likeliest Gaussian."""
        position = np.full(len(models.data.speech.frames), NOWHERE, np.int32)

        def mark(found: Posteriors) -> None:
            rising = np.argsort(found.weight, kind="stable")
            position[found.frame[rising]] = found.position[rising]

        list(models.align(mark))
        return cls(models.tying, models.chains, models.data, position)

    @classmethod
    def joined(cls, parts: Sequence["AlignedSet"]) -> "AlignedSet":
        """One after another. Each part's speakers stay apart from the others'."""
        speech = Speech.joined([part.data.speech for part in parts])
        data = replace(parts[0].data, speech=speech, word=np.concatenate([part.data.word for part in parts]))
        return replace(parts[0], data=data, position=np.concatenate([part.position for part in parts]))

    @property
    def states(self) -> np.ndarray:
        """(frames,) in the pool of the models that aligned them."""
        return np.append(self.chains.state, SILENCE).astype(np.int32)[self.position]

    def with_features(self, speech: Speech) -> "AlignedSet":
        """The same utterances in other features."""
        return replace(self, data=self.data.with_features(speech))

    def first(self, utterances: int) -> "AlignedSet":
        """Only so many utterances, without copying them."""
        speech = self.data.speech.first(utterances)
        data = replace(self.data, speech=speech, word=self.data.word[:utterances])
        return replace(self, data=data, position=self.position[: len(speech.frames)])

    def carried_to(self, noisy: NoisySet, examples: Examples) -> "AlignedSet":
        """The alignment of noisy copies. This one must start with the examples themselves."""
        clock, bounds, copies = examples.front_ends[0], self.data.speech.bounds, noisy.trimmed.sets[0]
        position = np.full(len(copies.frames), NOWHERE, np.int32)
        for c, (u, copy) in enumerate(zip(noisy.original.tolist(), noisy.copies, strict=True)):
            times = clock.times(noisy.trimmed.first_frame[c] + np.arange(copies.lengths[c]))
            frames = np.round(clock.frames_at(copy.timing.in_original(times))).astype(int)
            rows = bounds[u] + frames - examples.trimmed.first_frame[u]
            inside = (bounds[u] <= rows) & (rows < bounds[u + 1])
            position[copies.bounds[c] : copies.bounds[c + 1]][inside] = self.position[rows[inside]]
        data = replace(self.data, speech=copies, word=self.data.word[noisy.original])
        return replace(self, data=data, position=position)

    def sample(self, most: int = MOST_SAMPLED) -> tuple[np.ndarray, np.ndarray]:
        """The rows of evenly spaced frames of speech, and their states, in order of state."""
        states = self.states
        rows = np.flatnonzero(states != SILENCE)
        rows = rows[:: 1 + len(rows) // most]
        rows = rows[np.argsort(states[rows], kind="stable")]
        return rows, states[rows]

    def moments(self) -> Moments:
        """Of the frames at each position."""
        speech, size = self.data.speech, len(self.chains.state)

        def of_block(block: slice) -> Part:  # few enough frames to add up in float32
            rows = np.arange(speech.bounds[block.start], speech.bounds[block.stop], dtype=np.int32)
            rows = rows[self.position[rows] != NOWHERE]
            return moments(speech.frames, rows, self.position[rows], np.ones(len(rows), np.float32), size)

        return Moments.total(map(of_block, speech.blocks(np.arange(len(speech)))), size, speech.dimensions)
