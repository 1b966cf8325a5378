"""fMLLR: the affine map of a speaker's features that makes them likeliest under a model (Gales, 1998)."""

import itertools
from functools import reduce
from typing import NamedTuple

import numpy as np

from isoword.features.projection import project
from isoword.features.speech import Speech, group
from isoword.model.chains import Chains
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels, Posteriors, over_posteriors
from isoword.model.tying import SILENCE
from isoword.parallel import each
from isoword.simd import LANES, aligned, broadcast, kernel, load, splat, store, whole


class Auxiliary(NamedTuple):
    """Q(W) = frames · log |det A| + Σ_i (w_i · k_i - w_i G_i w_i / 2), for the rows w_i of W = [A b]."""

    frames: float
    k: np.ndarray  # (dimensions, dimensions + 1)
    G: np.ndarray  # (dimensions, dimensions + 1, dimensions + 1)

    def plus(self, other: "Auxiliary") -> "Auxiliary":
        return Auxiliary(self.frames + other.frames, self.k + other.k, self.G + other.G)

    def times(self, factor: float) -> "Auxiliary":
        return Auxiliary(self.frames * factor, self.k * factor, self.G * factor)


def estimate_transforms(
    pool: Pool, chains: Chains, speech: Speech, labels: Labels, *, aligned_on: Speech, prior_frames: float
) -> np.ndarray:
    """(speakers, dimensions, dimensions + 1) what fits each speaker to the pool, given weighted words.

    aligned_on: the same frames as last adapted, which give the posteriors.
    prior_frames: so many frames that the pool itself would give are added to each speaker's. A speaker with
    little speech then gets a transform near the identity. One with a single utterance gets the identity.
    """
    prior, dims = expected(pool), speech.dimensions
    table = np.zeros((len(pool.state), 2, whole(dims, LANES)), np.float32)
    table[:, 0, :dims], table[:, 1, :dims] = 1 / pool.variances, pool.means / pool.variances

    def observed(found: Posteriors) -> Auxiliary:
        keep = found.gaussian >= pool.first[SILENCE + 1]
        frame, row = np.unique(found.frame[keep], return_inverse=True)
        k, G = _gather(speech.frames[frame], row, found.gaussian[keep], found.weight[keep], table)
        return Auxiliary(found.weight[keep].sum(dtype=float), k, G)

    def transform(pairs: np.ndarray) -> np.ndarray:
        parts = over_posteriors(observed, pool, chains, aligned_on, labels.take(pairs))
        return best_transform(reduce(Auxiliary.plus, parts, prior.times(prior_frames / prior.frames)))

    several = np.bincount(speech.speakers) > 1
    pairs = group(speech.speakers[labels.utterance], len(several))
    transforms = identity_transforms(speech)
    for speaker, found in zip(
        np.flatnonzero(several), each(transform, itertools.compress(pairs, several)), strict=True
    ):
        transforms[speaker] = found
    return transforms


def identity_transforms(speech: Speech) -> np.ndarray:
    """For each speaker, the transform that changes nothing."""
    identity = np.eye(speech.dimensions, speech.dimensions + 1, dtype=np.float32)
    return np.tile(identity, (speech.speakers.max() + 1, 1, 1))


def apply_transforms(speech: Speech, transforms: np.ndarray) -> Speech:
    """Put each speaker's frames through that speaker's transform."""
    return project(speech, transforms, speech.speakers)


def expected(pool: Pool) -> Auxiliary:
    """What speech drawn from the model itself would give. Its best transform is the identity."""
    own = slice(pool.first[SILENCE + 1], None)
    weighted = pool.weights[own, None] / pool.variances[own]
    extended = np.pad(pool.means[own], ((0, 0), (0, 1)), constant_values=1)
    G = np.stack([(extended * column[:, None]).T @ extended for column in weighted.T])
    diagonal = np.arange(len(G))
    G[:, diagonal, diagonal] += weighted.T @ pool.variances[own]
    return Auxiliary(pool.weights[own].sum(), (weighted * pool.means[own]).T @ extended, G)


@kernel
def _gather(
    frames: np.ndarray, row: np.ndarray, gaussian: np.ndarray, weight: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    count, dims = frames.shape
    width, tile = table.shape[2], 64
    sums = aligned(count * 2 * width)  # for each frame, Σ γ/σ² and then Σ γμ/σ²
    for e in range(len(row)):
        for d in range(0, 2 * width, LANES):
            at = row[e] * 2 * width + d
            store(sums, at, load(sums, at) + broadcast(weight, e) * load(table, gaussian[e] * 2 * width + d))
    size = whole(dims + 1, 4)
    x = np.zeros((tile, size), np.float32)
    x[:, dims] = 1
    linear, quadratic = aligned(size * width), aligned(size * size * width)
    for first in range(0, count, tile):
        length = min(tile, count - first)
        for t in range(length):
            for d in range(dims):
                x[t, d] = frames[first + t, d]
        for i in range(0, width, LANES):  # lanes are the rows of W
            at = first * 2 * width + i
            for a in range(dims + 1):
                total = load(linear, a * width + i)
                for t in range(length):
                    total += load(sums, at + (2 * t + 1) * width) * broadcast(x, t * size + a)
                store(linear, a * width + i, total)
                for b in range(0, a + 1, 4):
                    p = q = r = s = splat(0.0)
                    for t in range(length):
                        scaled = load(sums, at + 2 * t * width) * broadcast(x, t * size + a)
                        p += scaled * broadcast(x, t * size + b)
                        q += scaled * broadcast(x, t * size + b + 1)
                        r += scaled * broadcast(x, t * size + b + 2)
                        s += scaled * broadcast(x, t * size + b + 3)
                    for c, value in enumerate((p, q, r, s)):
                        cell = (a * size + b + c) * width + i
                        store(quadratic, cell, load(quadratic, cell) + value)
    k, G = np.empty((dims, dims + 1)), np.empty((dims, dims + 1, dims + 1))
    for i in range(dims):
        for a in range(dims + 1):
            k[i, a] = linear[a * width + i]
            for b in range(a + 1):
                G[i, a, b] = G[i, b, a] = quadratic[(a * size + b) * width + i]
    return k, G


def best_transform(auxiliary: Auxiliary, sweeps: int = 10) -> np.ndarray:
    """Maximise Q one row at a time, from the identity."""
    return _sweep(auxiliary.frames, auxiliary.k, np.linalg.inv(auxiliary.G), sweeps)


@kernel
def _sweep(count: float, k: np.ndarray, G_inverse: np.ndarray, sweeps: int) -> np.ndarray:
    dims, size = k.shape
    W, cofactors = np.zeros((dims, size)), np.zeros((dims, dims))  # the transpose of A's inverse
    pull, centre = np.zeros(size), np.zeros((dims, size))
    for i in range(dims):
        W[i, i] = cofactors[i, i] = 1
        for a in range(size):
            for b in range(size):
                centre[i, b] += k[i, a] * G_inverse[i, a, b]
    for _ in range(sweeps):
        for i in range(dims):
            c = cofactors[i]
            pull[:] = 0
            for a in range(dims):
                for b in range(size):
                    pull[b] += c[a] * G_inverse[i, a, b]
            e1 = e2 = 0.0
            for a in range(dims):
                e1 += c[a] * pull[a]
                e2 += c[a] * centre[i, a]
            step = (np.sqrt(e2 * e2 + 4 * e1 * count) - e2) / (2 * e1)  # the root that keeps det A positive
            for b in range(size):
                W[i, b] = centre[i, b] + step * pull[b]
            for a in range(dims):
                c[a] /= step * e1 + e2
            for j in range(dims):  # Sherman-Morrison
                if j != i:
                    overlap = 0.0
                    for a in range(dims):
                        overlap += W[i, a] * cofactors[j, a]
                    for a in range(dims):
                        cofactors[j, a] -= overlap * c[a]
    return W
