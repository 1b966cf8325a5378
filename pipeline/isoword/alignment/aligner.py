"""Forced alignment, from the same posteriors that training uses.

A boundary is the mean of its posterior over all paths, and over the members. So it is not bound to the
edge of a frame.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from isoword.alignment.edges import tighten
from isoword.features.endpoints import has_sound
from isoword.features.front_end import Clip
from isoword.features.observations import Observations
from isoword.features.speech import Speech, bounds_of, group, number_speakers
from isoword.model.chains import Chains
from isoword.model.model import Member, Model
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels, Posteriors, over_posteriors
from isoword.model.tying import Pronunciations, Tying

UTTERANCES_AT_ONCE = 4096

Phones = tuple[str, ...]


class Interval(NamedTuple):
    name: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Alignment:
    """Times count from the start of the audio. A whole-word model has one phone, named as the word."""

    word: Interval
    phones: list[Interval]
    states: list[Interval]  # each named as its phone and its number in it, such as AH.2


def align(
    model: Model, clips: Sequence[Clip], words: Sequence[str], speakers: Sequence[str]
) -> list[Alignment | None]:
    """Each clip with its word. None for digital silence, and for a clip too short for the word's states."""
    ways = model.required_pronunciations(words)
    alignments: list[Alignment | None] = [None] * len(clips)
    for rows in speaker_batches(speakers):
        observations = model.observe([clips[u] for u in rows], [speakers[u] for u in rows])
        for n, phones, times in _state_times(model, observations, [ways[u] for u in rows]):
            alignments[rows[n]] = _named(words[rows[n]], phones, aligning_members(model)[0].tying, times)
    return alignments


def _state_times(
    model: Model, observations: Observations, words: Pronunciations
) -> Iterator[tuple[int, Phones, np.ndarray]]:
    """The number and phones of each utterance that aligns, and the times between its word's states."""
    normalised = model.normalise(observations)
    members = aligning_members(model)
    features = [member.features(normalised) for member in members]

    ways, way_of_clip = likeliest_ways(members[0], features[0], words)
    way_of_clip[~has_sound(observations.sets[0])] = -1
    (rows,) = np.nonzero(way_of_clip >= 0)
    labels = Labels(rows, way_of_clip[rows], np.ones(len(rows)))

    chains = [member.tying.chains([[way] for way in ways]) for member in members]
    pools = [member.pool for member in members]
    durations = np.mean(list(map(partial(_expected_frames, labels), pools, chains, features)), axis=0)

    slots = bounds_of(np.diff(chains[0].bounds)[labels.word])
    for n, (row, way) in enumerate(zip(rows.tolist(), labels.word.tolist(), strict=True)):
        edges = np.append(0, np.cumsum(durations[slots[n] : slots[n + 1]]))
        edges *= features[0].lengths[row] / edges[-1]  # makes up for the negligible posteriors
        sizes = states_of_phones(members[0].tying, ways[way])
        silences = (len(edges) - 1 - sum(sizes)) // 2
        edges = edges[silences : len(edges) - silences]
        edges = tighten(edges, observations.sets[0][row], sizes=sizes, hop_s=model.clock.hop_s)
        # A frame's time is its middle, so it begins half a frame before.
        times = model.clock.times(observations.first_frame[row] + edges - 0.5)
        yield row, ways[way], np.maximum(times, 0)


def speaker_batches(speakers: Sequence[str]) -> list[np.ndarray]:
    """The utterances in batches that keep the memory flat. A speaker is never cut in two."""
    numbers = number_speakers(speakers)
    batch_of_speaker = np.cumsum(np.bincount(numbers)) // UTTERANCES_AT_ONCE
    return [batch for batch in group(batch_of_speaker[numbers]) if len(batch)]


def aligning_members(model: Model) -> list[Member]:
    """Those that need no adaptation and read one front end, the one with the finest clock if any does."""
    members = [member for member in model.members if not member.adaptive]
    first_set = min(member.feature_set for member in members)
    return [member for member in members if member.feature_set == first_set]


def likeliest_ways(member: Member, speech: Speech, words: Pronunciations) -> tuple[list[Phones], np.ndarray]:
    """The distinct pronunciations, and which of its word's fits each utterance best; -1 where none can."""
    ways = list(dict.fromkeys(way for word in words for way in word))
    number = {way: n for n, way in enumerate(ways)}
    counts = [len(word) for word in words]
    tried = np.array([number[way] for word in words for way in word])
    pairs = Labels(np.repeat(np.arange(len(words)), counts), tried, np.ones(len(tried)))
    loglik = label_scores(member.pool, member.tying.chains([[way] for way in ways]), speech, pairs)
    best = np.lexsort((-loglik, pairs.utterance))[bounds_of(counts)[:-1]]
    return ways, np.where(np.isfinite(loglik[best]), tried[best], -1)


def label_scores(pool: Pool, chains: Chains, speech: Speech, labels: Labels) -> np.ndarray:
    """(pairs,) the log-likelihood of each utterance under its word alone."""
    return np.concatenate([[], *over_posteriors(lambda found: found.loglik, pool, chains, speech, labels)])


def _expected_frames(labels: Labels, pool: Pool, chains: Chains, speech: Speech) -> np.ndarray:
    """How long each position of each label's chain lasts, one label after another. A word has one chain."""
    slots = bounds_of(np.diff(chains.bounds)[labels.word])
    first_slot = np.zeros(len(speech), np.int64)
    first_slot[labels.utterance] = slots[:-1]

    def count(found: Posteriors) -> np.ndarray:
        utterance = np.searchsorted(speech.bounds, found.frame, side="right") - 1
        slot = first_slot[utterance] + chains.positions.depth[found.position]
        return np.bincount(slot, found.weight, minlength=slots[-1])

    return sum(over_posteriors(count, pool, chains, speech, labels), np.zeros(slots[-1]))


def states_of_phones(tying: Tying, phones: Phones) -> list[int]:
    """How many positions of a chain each phone has."""
    known = tying.phones
    return [int(tying.parts[known.index(phone) if phone in known else -1]) for phone in phones]


def _named(word: str, phones: Phones, tying: Tying, times: np.ndarray) -> Alignment:
    """From the start of each state and the end of the last."""
    sizes, edges = states_of_phones(tying, phones), times.tolist()
    phone_intervals, state_intervals, first = [], [], 0
    for phone, size in zip(phones, sizes, strict=True):
        phone_intervals.append(Interval(phone, edges[first], edges[first + size]))
        for n in range(size):
            state_intervals.append(Interval(f"{phone}.{n + 1}", edges[first + n], edges[first + n + 1]))
        first += size
    return Alignment(Interval(word, edges[0], edges[-1]), phone_intervals, state_intervals)
