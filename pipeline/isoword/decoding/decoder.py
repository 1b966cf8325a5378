"""Scoring speech against a vocabulary, with or without adapting to its speakers."""

import numpy as np

from isoword.decoding.correction import correct
from isoword.features.endpoints import has_sound
from isoword.features.projection import project
from isoword.features.speech import Speech, group
from isoword.model.chains import Chains
from isoword.model.fmllr import adapt
from isoword.model.forward import forward_scores
from isoword.model.model import Model
from isoword.model.posteriors import Labels
from isoword.model.tying import Pronunciations

SCALE = 0.035  # calibrates the posterior: on held-out speakers the best value lay between 0.02 and 0.05
LEAST_POSTERIOR = 0.05  # of a word that adaptation learns from
SCORES_AT_ONCE = 2**24


class Decoder:
    """A model with a vocabulary. A speaker's scores never depend on another speaker's speech."""

    def __init__(self, model: Model, words: Pronunciations) -> None:
        self.model, self._words = model, words
        self._chains: dict[int, Chains] = {}

    def chains(self, member: int) -> Chains:
        if member not in self._chains:
            self._chains[member] = self.model.members[member].tying.chains(self._words)
        return self._chains[member]

    def score(self, speech: Speech, *, adapted: bool) -> np.ndarray:
        """(utterances, words) from MFCCs before normalisation. No word can produce digital silence."""
        scores = np.full((len(speech), len(self._words)), -np.inf, np.float32)
        size, heard = min(SCORES_AT_ONCE // len(self._words), 8192), np.flatnonzero(has_sound(speech))
        batch_of_speaker = np.cumsum(np.bincount(speech.speakers)) // size
        for batch in filter(len, group(batch_of_speaker[speech.speakers[heard]])):
            rows = heard[batch]
            scores[rows] = self._score(self.model.normaliser(speech.take(rows)), adapted)
        return scores

    def _score(self, speech: Speech, adapted: bool) -> np.ndarray:
        members = self.model.members
        first = {m: project(speech, member.matrix) for m, member in enumerate(members) if not member.adaptive}
        scores = self._average(first)
        rows = np.flatnonzero(np.bincount(speech.speakers)[speech.speakers] > 1)
        if adapted and len(rows):
            speech = speech.take(rows)
            plain = {m: project(speech, member.matrix) for m, member in enumerate(members)}
            latest, adaptive = dict(plain), [m for m in plain if members[m].adaptive]
            for chosen in (adaptive or plain, plain):  # the first round only labels the second
                labels = self._labels(scores[rows], speech)
                for m in chosen:
                    latest[m] = adapt(members[m].pool, self.chains(m), latest[m], labels, plain[m])
                scores[rows] = self._average({m: latest[m] for m in chosen})
        return scores

    def _average(self, features: dict[int, Speech]) -> np.ndarray:
        each = (forward_scores(self.model.members[m].pool, self.chains(m), x) for m, x in features.items())
        return sum(each, np.zeros((), np.float32)) / np.float32(len(features))

    def _labels(self, scores: np.ndarray, speech: Speech) -> Labels:
        """Each utterance's likely words, weighted by their posteriors after correcting its speaker."""
        parts = []
        for own in group(speech.speakers):
            decision = correct(scores[own], speakers=["one"] * len(own), bias="auto", scale=SCALE)
            posterior = decision.posteriors()
            row, word = np.nonzero(posterior > LEAST_POSTERIOR)
            parts.append(Labels(own[row], word, posterior[row, word]))
        return Labels.joined(parts)
