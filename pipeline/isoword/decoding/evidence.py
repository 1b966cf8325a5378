"""Whether the scores show any need of a correction. Any change harms a classifier that is right."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isoword.decoding.classes import Classes, Others
from isoword.decoding.shortlist import Shortlists

TINY = 1e-6  # keeps an empty sum from dividing by zero


@dataclass(frozen=True)
class EvidenceOptions:
    # Asymmetry is the paper's bias, squared and over the variance within a word. A true model has none.
    full_asymmetry: float = 0.08  # from here up, the bias has its full strength
    usual_asymmetry: float = 0.2  # of speech, which is assumed until enough pairs of words say otherwise
    asymmetry_pairs: float = 1000.0
    asymmetry_shrink: float = 2.5  # utterances of a word, with which its pairs count for half

    # Overlap is the variance of two words' ratio over its mean: the margin that is worth 2 nats.
    full_overlap: float = 2.5  # units, at which the support has the weights that its options give
    most_overlap: float = 1.3  # times that; words that overlap more get no more support
    unrepeated_overlap: float = 1.2  # times that, assumed where no word is said twice
    overlap_shrink: float = 10.0  # utterances that pull a pair's overlap toward the typical one
    overlap_count: float = 3.0  # utterances of a pair, with which it counts for half in the typical one

    # The usual misfit of an utterance to its speaker's other takes of the word. Speech has 1 to 2 units.
    tight_misfit: float = 2.0  # up to here, the other takes are trusted in full
    loose_misfit: float = 4.0  # from here up, they form no clusters, as with naive Bayes

    valley_width: float = 0.25  # of the median margin: an utterance this near a boundary is borderline
    valley_deviations: float = 3.0  # by which a valley must lie under both of its sides


def asymmetry_strength(
    lists: Shortlists, own: Others, beliefs: np.ndarray, options: EvidenceOptions
) -> float:
    """From 0 to 1: how clearly equation 5 exceeds chance, over the pairs of a first answer and a rival."""
    ratios, counts = own.ratios, own.counts
    fewer = np.minimum(counts[:, :1], counts[:, 1:])
    weights = beliefs[:, :1] * fewer / (fewer + options.asymmetry_shrink)
    over_answer, over_rival = ratios[:, 0, 1:], ratios[:, 1:, 0]
    bias = (over_answer - over_rival) / 2

    # The utterance's own distance from its word's mean estimates the variance.
    inverse = 1 / np.maximum(counts, 1)
    residuals = lists.listed[:, 1:] - lists.listed[:, :1] - over_answer
    variance = residuals**2 / (1 + inverse[:, :1])
    by_chance = variance * (inverse[:, :1] + inverse[:, 1:]) / 4

    measured = np.sum(weights * (bias**2 - by_chance)) / (np.sum(weights * variance) + TINY)
    doubt = np.exp(-((weights.sum() / options.asymmetry_pairs) ** 2))
    asymmetry = doubt * options.usual_asymmetry + (1 - doubt) * measured
    return float(np.clip(asymmetry / options.full_asymmetry, 0, 1))


class Margins(NamedTuple):
    """[u, i, j] the winner's margin over the other word, in the other utterances that i or j won."""

    mean: np.ndarray
    variance: np.ndarray
    freedom: np.ndarray  # degrees of it

    @classmethod
    def of(cls, lists: Shortlists) -> "Margins":
        won = np.zeros_like(lists.scores)
        won[:, 0] = 1
        everyone = np.zeros(len(lists), dtype=np.intp)
        margins = lists.listed[:, :1] - lists.patterns
        counts, means = Classes(margins, lists.words, everyone).of_others(won)
        _, squares = Classes(np.square(margins, out=margins), lists.words, everyone).of_others(won)

        counts = counts[:, :, None]
        mean = _both_ways(counts * means) / np.maximum(_both_ways(counts), 1)
        scatter = _both_ways(counts * squares) - _both_ways(counts) * mean**2
        freedom = _both_ways(np.maximum(counts - 1, 0))
        return cls(mean, np.maximum(scatter, 0) / np.maximum(freedom, 1), freedom)


def overlap_strength(lists: Shortlists, margins: Margins, options: EvidenceOptions) -> np.ndarray:
    """[u, i, j] the weight of the support, which falls to 0 where the scores alone tell i from j.

    Under a good model even a small margin is sure, since margins vary little. So it takes more to overturn.
    """
    overlap = margins.variance / np.maximum(margins.mean, TINY) / options.full_overlap
    of_best_pair = np.minimum(overlap[:, 0, 1], 2)  # no one pair may dominate
    weights = margins.freedom[:, 0, 1] / (margins.freedom[:, 0, 1] + options.overlap_count)
    typical = _mean_or_assumed(lists, of_best_pair, weights, assumed=options.unrepeated_overlap)

    shrink = options.overlap_shrink
    overlap = (margins.freedom * overlap + shrink * typical) / (margins.freedom + shrink)
    return np.minimum(overlap, options.most_overlap) ** 2


def tightness_strength(lists: Shortlists, own: Others, options: EvidenceOptions) -> float:
    """From 0 to 1: how closely a speaker's takes of a word agree. If they don't, they can't settle one."""
    counts = own.counts[:, 0]
    weights = np.minimum(counts, 1)
    # The mean of a few takes has an error of its own.
    misfits = lists.misfit(own)[:, 0] / np.sqrt(1 + 1 / np.maximum(counts, 1))
    usual = _mean_or_assumed(lists, misfits, weights, assumed=options.tight_misfit)
    return float(np.interp(usual, [options.tight_misfit, options.loose_misfit], [1, 0]))


def ends_in_a_valley(lists: Shortlists, alpha: np.ndarray, options: EvidenceOptions) -> bool:
    """Whether `alpha` moves the boundaries between words out of clusters, and into the gaps between them.

    Then clearly fewer utterances are borderline than with no bias, and than with twice the bias.
    """
    differences = lists.scores[:, :, None] - lists.scores[:, None, :]
    margins = [_winning_margins(differences + times * alpha) for times in (0, 1, 2)]
    width = options.valley_width * np.median(margins[1])
    before, within, beyond = (np.count_nonzero(margin < width) for margin in margins)
    side = min(before, beyond)
    return bool(side - within > options.valley_deviations * np.sqrt(side + within))


def _winning_margins(margins: np.ndarray) -> np.ndarray:
    """From [u, i, j] the margin of i over j, the best word's margin over its nearest rival."""
    rivals = ~np.eye(margins.shape[1], dtype=bool)
    return margins.min(axis=2, where=rivals, initial=np.inf).max(axis=1)


def _mean_or_assumed(lists: Shortlists, values: np.ndarray, weights: np.ndarray, *, assumed: float) -> float:
    """The weighted mean of what repeated words show.

    Where words are hardly ever repeated, the few that seem to be are errors, so `assumed` takes over.
    """
    answers = lists.words[:, 0]
    unrepeated_share = np.mean(np.bincount(answers)[answers] == 1)
    doubt = len(lists) * unrepeated_share**4 + TINY
    return float((np.sum(weights * values) + doubt * assumed) / (weights.sum() + doubt))


def _both_ways(values: np.ndarray) -> np.ndarray:
    return values + values.transpose(0, 2, 1)
