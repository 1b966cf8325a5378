"""Recordings that something explains better than their label: another word, a part of it, or no word.

The evidence is the log-likelihood by which the best such rival beats the label. A training utterance is
scored with Gaussians that were estimated again without it, since a model learns wrong labels by heart.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from isoword.alignment.aligner import aligning_members, label_scores, speaker_batches
from isoword.corpus.manifest import Utterance
from isoword.features.endpoints import has_sound
from isoword.features.front_end import Clip
from isoword.features.speech import Speech, bounds_of
from isoword.model.chains import Chains
from isoword.model.forward import forward_scores
from isoword.model.model import Model
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels
from isoword.model.statistics import Moments, accumulate
from isoword.model.tying import GENERIC
from isoword.report.suspects import ANOTHER_WORD, CAUSES, CUT_SHORT, NO_WORD, Suspects
from isoword.training.variances import TINY, VARIANCE_PRIOR_FRAMES, pooled_variance, smoothed_variance

HELD_OUT_GROUPS = 10  # the training utterances are dealt into these, and each is scored without its own
KEPT_SHARES = (0.3, 0.5, 0.7)  # of a word's states, from its start or its end, in the rivals for "cut short"
STEADY = 0.3  # of the median swing of loudness; a recording with less holds only a steady noise
# Past this many pairs of an utterance and a word, a sample of the words picks the utterances that meet all.
MOST_SCORES = 20_000_000


def find_suspects(
    model: Model,
    utterances: Sequence[Utterance],
    clips: Sequence[Clip],
    *,
    words: Sequence[str],
    learnt_from: Sequence[int] = (),
) -> Suspects:
    """words: the rivals, with every label among them. learnt_from: the model's training utterances."""
    column = {word: n for n, word in enumerate(words)}
    label = np.array([column[utterance.word] for utterance in utterances])
    speakers = [utterance.speaker for utterance in utterances]
    judge = _Judge(model, words, sample=MOST_SCORES // len(utterances))

    def batches() -> Iterator[tuple[np.ndarray, Speech, np.ndarray]]:
        """Some utterances, their features, and how much the loudness of each varies."""
        for rows in speaker_batches(speakers):
            observations = model.observe([clips[u] for u in rows], [speakers[u] for u in rows])
            yield rows, judge.member.features(model.normalise(observations)), _swing(observations.sets[0])

    group = _held_out_groups(label, np.array(learnt_from, int))
    pools = [judge.member.pool]
    if len(learnt_from):
        shares = sum(judge.statistics(speech, label[rows], group[rows]) for rows, speech, _ in batches())
        total = np.sum(shares, axis=0)
        pools += [_estimated_again(judge.member.pool, Moments(total - share)) for share in np.asarray(shares)]

    evidence, heard = np.zeros((len(label), len(CAUSES))), np.zeros(len(label), int)
    swing = np.zeros(len(label))
    for rows, speech, swings in batches():
        swing[rows] = swings
        for n in np.unique(group[rows]):
            (chosen,) = np.nonzero(group[rows] == n)
            own = rows[chosen]
            evidence[own], heard[own] = judge.weigh(pools[n], speech.take(chosen), label[own])

    evidence[swing == 0, NO_WORD] = np.inf
    cause = evidence.argmax(axis=1)
    # Some word often fits a steady noise better than silence does, so loudness names that cause.
    cause[swing <= STEADY * np.median(swing)] = NO_WORD
    heard[(cause == NO_WORD) & (evidence.max(axis=1) > 0)] = -1
    return Suspects(evidence.max(axis=1), cause, np.array([*words, ""])[heard])


def _swing(speech: Speech) -> np.ndarray:
    """(utterances,) how much the loudness of each varies; 0 for digital silence."""
    assert speech.loudness is not None
    return np.array([track.std() for track in np.split(speech.loudness, speech.bounds[1:-1])]) * has_sound(
        speech
    )


class _Judge:
    """One member of a model, with the chains of the words and of their rivals."""

    def __init__(self, model: Model, words: Sequence[str], *, sample: int) -> None:
        self.member = aligning_members(model)[0]
        tying, ways = self.member.tying, model.pronunciations(words)
        self._words = tying.chains(ways)
        self._modelled = np.array([bool(way) for way in ways])
        self._silence = tying.chains([[()]]) if tying.silence else None
        self._parts = _parts_of(self._words, silences=len(tying.chains([[()]]).state) // 2)
        self._sampled = np.sort(np.random.default_rng(0).permutation(len(words))[: max(sample, 2)])
        self._sample = tying.chains([ways[w] for w in self._sampled])

    def statistics(self, speech: Speech, label: np.ndarray, group: np.ndarray) -> np.ndarray:
        """(groups, gaussians, moments) what each group of training utterances gives each Gaussian."""
        labels = Labels.of(label)
        each = (labels.take(group == n + 1) for n in range(HELD_OUT_GROUPS))
        return np.array(
            [accumulate(self.member.pool, self._words, speech, own).gaussians.table for own in each]
        )

    def weigh(self, pool: Pool, speech: Speech, label: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The evidence for each cause, (utterances, causes), and the likeliest word, or -1 for none."""
        own = label_scores(pool, self._words, speech, Labels.of(label))
        rivals = np.full((len(label), len(CAUSES)), -np.inf)
        rivals[:, ANOTHER_WORD], other_word = self._best_other_word(pool, speech, label, own)
        rivals[:, CUT_SHORT] = label_scores(pool, self._parts, speech, Labels.of(label))
        if self._silence:
            rivals[:, NO_WORD] = forward_scores(pool, self._silence, speech)[:, 0]
        heard = np.where(rivals[:, ANOTHER_WORD] > own, other_word, np.where(own > -np.inf, label, -1))

        evidence = np.full(rivals.shape, -np.inf)
        fits = own > -np.inf
        evidence[fits] = rivals[fits] - own[fits, None]
        evidence[~fits, CUT_SHORT] = np.inf  # it has fewer frames than its word needs
        evidence[~self._modelled[label]] = np.nan
        return evidence, heard

    def _best_other_word(
        self, pool: Pool, speech: Speech, label: np.ndarray, own: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        score, word = _best_but(label, forward_scores(pool, self._sample, speech), self._sampled)
        (doubtful,) = np.nonzero(score > own)
        if len(self._sampled) < self._words.words and len(doubtful):
            scores = forward_scores(pool, self._words, speech.take(doubtful))
            score[doubtful], word[doubtful] = _best_but(label[doubtful], scores, np.arange(self._words.words))
        return score, word


def _best_but(label: np.ndarray, scores: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best score and its word, leaving out the row's label. The columns are those of `words`."""
    scores[label[:, None] == words] = -np.inf
    return scores.max(axis=1), words[scores.argmax(axis=1)]


def _parts_of(words: Chains, *, silences: int) -> Chains:
    """Each word as the choice among some beginnings and endings of itself, with no silence at the cut."""
    parts = []
    for first, end in zip(words.bounds[:-1], words.bounds[1:], strict=True):
        before, states, after = np.split(words.state[first:end], [silences, end - first - silences])
        for share in KEPT_SHARES:
            kept = max(round(share * len(states)), 2)
            parts.append(np.concatenate([before, states[:kept]]))
            parts.append(np.concatenate([states[-kept:], after]))
    return replace(
        words,
        state=np.concatenate([words.state[:0], *parts]),
        bounds=bounds_of([len(part) for part in parts]),
        word=np.repeat(words.word, 2 * len(KEPT_SHARES)),
    )


def _held_out_groups(label: np.ndarray, learnt_from: np.ndarray) -> np.ndarray:
    """(utterances,) from 1 for training utterances, with each word's takes dealt out in turn; else 0."""
    group = np.zeros(len(label), int)
    by_word = learnt_from[np.argsort(label[learnt_from], kind="stable")]
    group[by_word] = 1 + np.arange(len(by_word)) % HELD_OUT_GROUPS
    return group


def _estimated_again(pool: Pool, rest: Moments) -> Pool:
    """The words' Gaussians from `rest` alone. One that only the held-out frames fed loses its weight."""
    count = np.maximum(rest.count, 0) + TINY
    weights = count / pool.by_state(count)[pool.state]
    means = (rest.sum + TINY * pool.means) / count[:, None]
    variances = smoothed_variance(rest, pooled_variance(rest), VARIANCE_PRIOR_FRAMES)
    of_words = pool.state > GENERIC  # silence and the generic phone learn no label
    return replace(
        pool,
        weights=np.where(of_words, weights, pool.weights),
        means=np.where(of_words[:, None], means, pool.means),
        variances=np.where(of_words[:, None], variances, pool.variances),
    )
