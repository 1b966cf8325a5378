"""The forward-backward algorithm: which Gaussians made each frame of an utterance, given its word."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from isoword.features.speech import Speech
from isoword.model.chains import Chains, Positions
from isoword.model.densities import PANEL, evaluate
from isoword.model.pool import BITS, Packed, Pool
from isoword.model.trellis import Occupancy, backward, forward
from isoword.parallel import each
from isoword.simd import (
    LANES,
    NEVER,
    inline,
    kernel,
    load,
    make_mitchell,
    matrix,
    room_for,
    store,
    transpose,
    whole,
)

NEGLIGIBLE = 1e-3  # smaller posteriors of a Gaussian on a frame are left out
USUAL_ENTRIES = 6  # that are left for a frame; the list grows if there are more

Result = TypeVar("Result")


class Labels(NamedTuple):
    """Weighted pairs of an utterance and a word. An utterance may have several, or none."""

    utterance: np.ndarray
    word: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, words: np.ndarray) -> "Labels":
        """One word for each utterance."""
        return cls(np.arange(len(words)), words, np.ones(len(words)))

    @classmethod
    def joined(cls, parts: Iterable["Labels"]) -> "Labels":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, pairs: slice | np.ndarray) -> "Labels":
        return Labels(self.utterance[pairs], self.word[pairs], self.weight[pairs])


class Posteriors(NamedTuple):
    """A sparse list of weighted posteriors, with totals."""

    frame: np.ndarray  # (entries,) a row of Speech.frames
    position: np.ndarray  # (entries,) in Chains.state
    gaussian: np.ndarray  # (entries,)
    weight: np.ndarray  # (entries,) the posterior times the label's weight
    transitions: np.ndarray  # (states, 3) weighted expected counts
    loglik: np.ndarray  # (pairs,) -inf where the word can't produce the utterance


def posteriors(pool: Pool, chains: Chains, speech: Speech, labels: Labels) -> Posteriors:
    arrays = (
        np.ascontiguousarray(x, kind) for x, kind in zip(labels, (np.int64, np.int64, float), strict=True)
    )
    index, *rest = _posteriors(
        pool.packed, chains.positions, speech.frames, speech.bounds, NEGLIGIBLE, *arrays
    )
    return Posteriors(*index[:, : len(rest[0])], *rest)


def over_posteriors(
    use: Callable[[Posteriors], Result], pool: Pool, chains: Chains, speech: Speech, labels: Labels
) -> Iterator[Result]:
    """Apply `use` to the posteriors of one block of labels after another."""
    _ = pool.packed, chains.positions  # made once, before the threads want them
    blocks = speech.blocks(labels.utterance)
    return each(lambda block: use(posteriors(pool, chains, speech, labels.take(block))), blocks)


class Pair(NamedTuple):
    """One utterance with one word."""

    first_frame: int
    first_position: int
    weight: float


class Mixtures(NamedTuple):
    """The states of one word, each of them once, as `evaluate` takes them."""

    states: np.ndarray
    gaussians: np.ndarray
    density_at: np.ndarray  # (width,) for each position, where its state's row begins in a panel's densities
    begin: np.ndarray  # (positions,) its state's first place in `gaussians`
    end: np.ndarray  # (positions,) and one past the last


@kernel
def _posteriors(
    pool: Packed,
    chains: Positions,
    frames: np.ndarray,
    bounds: np.ndarray,
    negligible: float,
    utterances: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    transitions, loglik = np.zeros((len(pool.stay), 3)), np.full(len(words), -np.inf)
    room = 0
    for u in utterances:
        room += USUAL_ENTRIES * (bounds[u + 1] - bounds[u])
    index, weight, entries = np.empty((3, room), np.int32), np.empty(room, np.float32), 0
    seen_at = np.empty(len(pool.stay), np.intp)

    for k, word in enumerate(words):
        pair = Pair(bounds[utterances[k]], chains.words[word], weights[k])
        own_frames = frames[pair.first_frame : bounds[utterances[k] + 1]]
        chain = chains.state[pair.first_position : chains.words[word + 1]]
        if len(chain) == 0:
            continue
        mixtures = _mixtures_of(pool.first, chain, seen_at)
        densities, shares, offset = _evaluate_word(pool, mixtures, own_frames)
        total, arrivals, endings = forward(pool, chains, pair.first_position, len(chain), densities)
        if total < NEVER / 2:
            continue
        loglik[k] = (total + offset) / BITS
        occupancy = backward(arrivals, endings, negligible)
        _add_moves(transitions, chain, occupancy.moves, pair.weight)
        most = entries + _most_entries(mixtures, occupancy)
        if most > len(weight):
            index, weight = _grown(index, weight, entries, 2 * most)
        entries = _add_entries(index, weight, entries, pair, mixtures, occupancy, shares, negligible)
    return index, weight[:entries], transitions, loglik


@inline
def _mixtures_of(first: np.ndarray, chain: np.ndarray, seen_at: np.ndarray) -> Mixtures:
    """first: each state's first Gaussian. seen_at: (states,) room for each one's first position."""
    size, most = len(chain), 0
    for state in chain:
        seen_at[state] = -1
        most += first[state + 1] - first[state]
    states, gaussians = np.empty(size, np.intp), np.empty(most, np.intp)
    density_at = np.zeros(whole(size, LANES), np.intp)
    begin, end = np.empty(size, np.intp), np.empty(size, np.intp)
    state_count = gaussian_count = 0
    for n, state in enumerate(chain):
        earlier = seen_at[state]
        if earlier >= 0:
            density_at[n], begin[n], end[n] = density_at[earlier], begin[earlier], end[earlier]
            continue
        seen_at[state], density_at[n], begin[n] = n, state_count * PANEL, gaussian_count
        states[state_count] = state
        state_count += 1
        for gaussian in range(first[state], first[state + 1]):
            gaussians[gaussian_count] = gaussian
            gaussian_count += 1
        end[n] = gaussian_count
    return Mixtures(states[:state_count], gaussians[:gaussian_count], density_at, begin, end)


@inline
def _evaluate_word(
    pool: Packed, mixtures: Mixtures, frames: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """A word's states on an utterance's frames, one panel at a time.

    Returns the (frames, width) densities, each over its frame's largest, as Mitchell logarithms; the shares
    that `evaluate` gives, with a row for each panel; and the summed logarithms of those largest densities.
    """
    length, dims = frames.shape
    panels, width, states = whole(length, PANEL) // PANEL, len(mixtures.density_at), len(mixtures.states)
    densities, shares = matrix(panels * PANEL, width), matrix(panels, (len(mixtures.gaussians) + 3) * PANEL)
    panel, by_state = room_for(whole(dims, LANES) * PANEL), room_for((states + 1) * PANEL)
    offset = 0.0
    for p in range(panels):
        own = frames[p * PANEL : (p + 1) * PANEL]
        _fill_panel(panel, own)
        evaluate(pool, mixtures.states, mixtures.gaussians, panel, shares[p], by_state)
        make_mitchell(by_state, states * PANEL)
        for t in range(0, len(own), LANES):  # the lanes were frames, and become positions
            for n in range(0, width, LANES):
                transpose(by_state, mixtures.density_at[n:], t, densities, (p * PANEL + t) * width + n, width)
        for t in range(len(own)):
            offset += by_state[states * PANEL + t]
    return densities[:length], shares, offset


@inline
def _fill_panel(panel: np.ndarray, frames: np.ndarray) -> None:
    """Lay out up to PANEL frames for `evaluate`, repeating the last."""
    count, dims = frames.shape
    padded = matrix(count, dims)  # a load must not pass the end of `frames`
    for at in range(0, count * dims - LANES + 1, LANES):
        store(padded, at, load(frames, at))
    for at in range(count * dims // LANES * LANES, count * dims):
        padded.flat[at] = frames.flat[at]
    starts = np.empty(PANEL, np.intp)
    for t in range(PANEL):
        starts[t] = min(t, count - 1) * dims
    for t in range(0, PANEL, LANES):
        for d in range(0, dims, LANES):
            transpose(padded, starts[t:], d, panel, d * PANEL + t, PANEL)


@inline
def _add_moves(transitions: np.ndarray, chain: np.ndarray, moves: np.ndarray, weight: float) -> None:
    """Count each move for the state that it leaves. STAY, NEXT and SKIP lead 0, 1 and 2 positions on."""
    for move in range(3):
        for n in range(move, len(chain)):
            transitions[chain[n - move], move] += weight * moves[move, n]


@inline
def _most_entries(mixtures: Mixtures, occupancy: Occupancy) -> int:
    most = 0
    for n in range(len(mixtures.begin)):
        most += (occupancy.end[n] - occupancy.begin[n]) * (mixtures.end[n] - mixtures.begin[n])
    return most


@inline
def _add_entries(
    index: np.ndarray,
    weight: np.ndarray,
    entries: int,
    pair: Pair,
    mixtures: Mixtures,
    occupancy: Occupancy,
    shares: np.ndarray,
    negligible: float,
) -> int:
    """List the posteriors that aren't negligible, after so many `entries`, and return their new number.

    Unsigned indexes spare Numba its test for negative ones.
    """
    for n in range(len(mixtures.begin)):
        begin, count = mixtures.begin[n], mixtures.end[n] - mixtures.begin[n]
        first_gaussian = mixtures.gaussians[begin]
        for t in range(occupancy.begin[n], occupancy.end[n]):
            here, panel = occupancy.table[np.uintp(t), np.uintp(n)], np.uintp(t // PANEL)
            for m in range(count):  # write each, and keep those that count: no branch to guess
                posterior = here * shares[panel, np.uintp((begin + m) * PANEL + t % PANEL)]
                e = np.uintp(entries)
                index[0, e], index[1, e] = pair.first_frame + t, pair.first_position + n
                index[2, e], weight[e] = first_gaussian + m, pair.weight * posterior
                entries += posterior > negligible
    return entries


@inline
def _grown(index: np.ndarray, weight: np.ndarray, entries: int, room: int) -> tuple[np.ndarray, np.ndarray]:
    new_index, new_weight = np.empty((3, room), np.int32), np.empty(room, np.float32)
    for e in range(entries):
        new_index[0, e], new_index[1, e], new_index[2, e] = index[0, e], index[1, e], index[2, e]
        new_weight[e] = weight[e]
    return new_index, new_weight
