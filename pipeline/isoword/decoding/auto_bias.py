"""The `auto` bias: `kl` for each speaker, with what makes it safe at any word frequencies and error rate.

Each utterance gets a bias among its own few best words, from the other utterances alone. All is in units
of the scores' own spread, not in nats. docs/correction.md has the formula.
"""

from dataclasses import dataclass, field

import numpy as np

from isoword.decoding.batch import Batch
from isoword.decoding.classes import Classes, Others
from isoword.decoding.contest import Contest
from isoword.decoding.evidence import (
    EvidenceOptions,
    Margins,
    asymmetry_strength,
    ends_in_a_valley,
    overlap_strength,
    tightness_strength,
)
from isoword.decoding.patterns import measure_patterns
from isoword.decoding.shortlist import Shortlists
from isoword.decoding.support import Support, SupportOptions
from isoword.decoding.variety import shows_voice
from isoword.model.options import VarietyOptions


@dataclass(frozen=True)
class AutoOptions:
    passes: int = 4  # of soft labels; more change little
    sharpness: float = 2.5  # of the soft labels, in nats for each unit
    passes_for_strangers: int = 12  # kl alone moves a boundary in small steps
    kl_shrink: float = 2.5  # imagined utterances of each word that show no bias
    support: SupportOptions = field(default_factory=SupportOptions)
    evidence: EvidenceOptions = field(default_factory=EvidenceOptions)
    variety: VarietyOptions = field(default_factory=VarietyOptions)


DEFAULTS = AutoOptions()


def auto(batch: Batch, labels: np.ndarray, options: AutoOptions = DEFAULTS) -> Contest:
    if min(batch.scores.shape) < 2 or (patterns := measure_patterns(batch)) is None:
        return Contest.unbiased(batch.scores)
    lists = Shortlists.of(batch, patterns, labels)
    size = lists.words.shape[1]
    alpha = np.zeros((len(lists), size, size), np.float32)
    known, unknown = np.flatnonzero(batch.known), np.flatnonzero(~batch.known)
    if len(known) > 1:
        alpha[known] = _bias_of_speakers(lists.take(known), batch.speakers[known], options)
        varied = shows_voice(labels, batch.speakers, batch.scores.shape[1], options.variety)
        alpha[~varied] = 0
    if len(unknown) > 1:
        alpha[unknown] = _bias_of_strangers(lists.take(unknown), options)
    return Contest.of(batch.scores, lists.words, alpha / patterns.units[:, :, None])


def _bias_of_speakers(lists: Shortlists, speakers: np.ndarray, options: AutoOptions) -> np.ndarray:
    """α_ij = asymmetry × tightness × (kl_ij + tightness × overlap_ij × (support_i - support_j))."""
    classes = Classes(lists.patterns, lists.words, speakers)
    support_for = Support(lists, speakers, options.support)
    beliefs = lists.first_beliefs(options.sharpness)
    own = classes.of_others(beliefs)
    asymmetry = asymmetry_strength(lists, own, beliefs, options.evidence)
    tightness = tightness_strength(lists, own, options.evidence)
    overlap = overlap_strength(lists, Margins.of(lists), options.evidence)

    for _ in range(options.passes):
        own = classes.of_others(beliefs)
        support = support_for(own, beliefs)
        advantage = support[:, :, None] - support[:, None, :]
        alpha = asymmetry * tightness * (_kl(own, options.kl_shrink) + tightness * overlap * advantage)
        beliefs = lists.next_beliefs(alpha, beliefs, options.sharpness)
    return alpha


def _bias_of_strangers(lists: Shortlists, options: AutoOptions) -> np.ndarray:
    """α_ij = kl_ij, if the scores prove it right. They may be any classifier's, so nothing is assumed."""
    classes = Classes(lists.patterns, lists.words, np.zeros(len(lists), dtype=np.intp))
    beliefs = lists.first_beliefs(options.sharpness)
    for _ in range(options.passes_for_strangers):
        alpha = _kl(classes.of_others(beliefs), options.kl_shrink)
        beliefs = lists.next_beliefs(alpha, beliefs, options.sharpness)
    return alpha if ends_in_a_valley(lists, alpha, options.evidence) else np.zeros_like(alpha)


def _kl(others: Others, shrink: float) -> np.ndarray:
    """Equation 5, shrunk where the two counts are small or unequal.

    A word that was never said is chosen only by a few near misses. Unshrunk, it would claim many more.
    """
    count_i, count_j = others.counts[:, :, None], others.counts[:, None, :]
    fewer, more = np.minimum(count_i, count_j), np.maximum(count_i, count_j)
    enough = fewer / (fewer + shrink)
    even = np.sqrt((fewer + 1) / (more + 1))
    ratios = others.ratios
    return enough * even * (ratios - ratios.transpose(0, 2, 1)) / 2
