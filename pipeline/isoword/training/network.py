"""The member whose features come from a network.

Each state has one Gaussian of unit variance. The network and those means are trained together, to raise the
posterior of each frame's own state: MMI, frame by frame.
"""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from isoword.features.front_end import FrontEnd
from isoword.features.network import Distortions, Layer, Network, activations, distortion_maps, windows
from isoword.features.normalise import Normaliser
from isoword.features.products import WIDTH_STEP, aligned_copy, product, transposed_copy
from isoword.features.speech import BLOCK_FRAMES
from isoword.model.model import Member
from isoword.model.pool import Pool
from isoword.model.tying import GENERIC, SILENCE
from isoword.training.aligned import AlignedSet
from isoword.training.descent import Descent
from isoword.training.gradients import column_sums, pass_rectifier, softmax_errors

log = logging.getLogger(__name__)


class NetworkRecipe(NamedTuple):
    # It looks further back than ahead, since the echo of what came before lies over a frame.
    taps_ms: tuple[int, ...] = (-160, -110, -70, -50, -30, -20, -10, 0, 10, 20, 30, 50, 70)
    widths: tuple[int, ...] = (192, 192, 48)  # of the layers; the last gives the features
    windows_a_frame: float = 8.0  # it trains on so many, for each frame of the original utterances
    windows: tuple[int, int] = (60_000, 2_000_000)  # at least and at most
    batch: int = 256
    step_size: float = 0.0015
    warm_up_steps: int = 30
    silence_share: float = 0.3  # of its frames are used; they are many, and alike
    generic_share: float = 0.002  # of the speech teaches the state that stands for any unheard phone
    tempo: float = 0.15  # the largest change, as a natural logarithm
    warp: float = 0.2  # the same for frequencies
    mixing: float = 0.03  # the deviation of random entries in a window's map, which stand for other voices
    shift: float = 0.1  # and that of its offset, in normalised features
    sharpness: float = 3.75  # its scores vary less than other members', so its variances are divided by this


NETWORK = NetworkRecipe()
LARGE_NETWORK = NETWORK._replace(widths=(240, 240, 240, 48), windows_a_frame=12.0)
MANY_SPEAKERS = 30  # with fewer, the large network would mostly learn their voices by heart
MOST_STATES = 4000  # beyond this, as with many untied words, a softmax over the states takes too long
WARPS, MAPS = 17, 2048
LEAST_FRAMES = 3  # a state with fewer takes the generic state's mean


def train_network_member(
    aligned: AlignedSet,
    base: Member,
    *,
    front_end: FrontEnd,
    normaliser: Normaliser,
    original_frames: int,
    rng: np.random.Generator,
    recipe: NetworkRecipe = NETWORK,
) -> Member:
    """aligned: normalised speech, as `base` aligns it. The member keeps that one's tying and transitions."""
    speech, states = aligned.data.speech, aligned.states
    used = (states != SILENCE) | _by_chance(len(states), recipe.silence_share, rng)
    states[(states != SILENCE) & _by_chance(len(states), recipe.generic_share, rng)] = GENERIC
    frames = np.zeros(base.pool.states, np.int64)
    np.add.at(frames, states[used], 1)  # np.bincount would copy them all to 64 bits

    taps = np.round(np.array(recipe.taps_ms) / 1000 / front_end.hop_s).astype(np.int64)
    learner = Learner([len(taps) * speech.dimensions, *recipe.widths], frames, rng)
    maps = _voices(front_end, normaliser, recipe, rng)
    steps = int(np.clip(recipe.windows_a_frame * original_frames, *recipe.windows)) // recipe.batch
    for step, batch in enumerate(_batches(used, steps, recipe.batch, rng)):
        tempo = np.exp(rng.uniform(-recipe.tempo, recipe.tempo, len(batch)))
        inputs = windows(speech, batch, taps, Distortions(tempo, maps, rng.integers(MAPS, size=len(batch))))
        share = min((step + 1) / recipe.warm_up_steps, 1 - step / steps)  # it rises quickly, and falls to 0
        loss = learner.learn(inputs, states[batch], recipe.step_size * share)
    log.info("network: %d steps, %.2f nats a frame from its own state", steps, loss)

    means = learner.means.weights.T[: len(frames)].astype(float)
    means[frames < LEAST_FRAMES] = means[GENERIC]
    variances = np.full(means.shape, 1 / recipe.sharpness)
    pool = Pool(np.arange(len(means)), np.ones(len(means)), means, variances, base.pool.transitions)
    identity = np.eye(means.shape[1], means.shape[1] + 1)
    return replace(base, matrix=identity, pool=pool, network=Network(taps, learner.layers))


def _by_chance(count: int, share: float, rng: np.random.Generator) -> np.ndarray:
    """A random mask. It is drawn in parts, since a large corpus has little memory to spare."""
    mask = np.empty(count, bool)
    for first in range(0, count, BLOCK_FRAMES):
        part = mask[first : first + BLOCK_FRAMES]
        part[:] = rng.random(len(part)) < share
    return mask


def _batches(used: np.ndarray, steps: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """(steps, size) the rows of a mask in random order, which starts again when all have had their turn."""
    rows = np.arange(len(used), dtype=np.min_scalar_type(len(used)))[used]
    rng.shuffle(rows)
    return np.resize(rows[: steps * size], (steps, size)).astype(np.int64)


def _voices(
    front_end: FrontEnd, normaliser: Normaliser, recipe: NetworkRecipe, rng: np.random.Generator
) -> np.ndarray:
    """Random maps of normalised frames: another length of vocal tract, and a little of any other change."""
    deviation = np.sqrt(normaliser.variance)
    size = len(deviation)
    warps = np.tile(np.eye(size, size + 1), (WARPS, 1, 1))
    for warp, factor in zip(warps, np.exp(np.linspace(-recipe.warp, recipe.warp, WARPS)), strict=True):
        if (matrix := front_end.warp_matrix(factor)) is not None:
            warp[:, :-1] = matrix[:, :-1] * deviation / deviation[:, None]
    changes = rng.standard_normal((MAPS, size, size + 1)) * np.append(
        np.full(size, recipe.mixing), recipe.shift
    )
    return distortion_maps(warps[np.arange(MAPS) % WARPS] + changes)


class Learner:
    """A network and the states' means, in training."""

    def __init__(self, widths: list[int], frames: np.ndarray, rng: np.random.Generator) -> None:
        """widths: of the input and of each layer. frames: (states,) how many each has."""
        spare = -len(frames) % WIDTH_STEP  # states that only fill the product's width
        self._log_priors = np.log(np.append(frames + 0.5, np.full(spare, 1e-20))).astype(np.float32)
        widths = [*widths, len(self._log_priors)]
        gains = [2] * (len(widths) - 3) + [1, 1]  # a rectifier halves the variance
        *self.layers, self.means = [
            Layer(aligned_copy(rng.normal(0, np.sqrt(gain / n), (n, m))), np.zeros(m, np.float32))
            for n, m, gain in zip(widths, widths[1:], gains, strict=False)
        ]
        self._descents = [Descent(layer) for layer in (*self.layers, self.means)]

    def learn(self, inputs: np.ndarray, states: np.ndarray, step_size: float) -> float:
        """One step of descent. Returns the loss before it."""
        loss, values, gradients = self.gradients(inputs, states)
        for descent, own_inputs, gradient in zip(self._descents, values, gradients, strict=True):
            descent.step(own_inputs, gradient, step_size)
        return loss / len(states)

    def gradients(
        self, inputs: np.ndarray, states: np.ndarray
    ) -> tuple[float, list[np.ndarray], list[Layer]]:
        """-Σ log P(state | window); and the inputs and the gradient of each layer, and last of the means."""
        values, means = activations(inputs, self.layers), self.means.weights
        # -|z - mean|² / 2 is z · mean - |mean|² / 2, less a term that all states share.
        bias = self._log_priors - np.einsum("ds,ds->s", means, means) / 2
        errors = product(values[-1], means, bias=bias)
        loss = softmax_errors(errors, states)

        by_means = product(values[-1], errors, transposed=True)
        by_means -= means * column_sums(errors)
        gradients = [Layer(by_means, self.means.bias)]  # that bias is unused, and stays 0
        errors = product(errors, transposed_copy(means))
        for depth in reversed(range(len(self.layers))):
            gradients.insert(0, Layer(product(values[depth], errors, transposed=True), column_sums(errors)))
            if depth:
                errors = product(errors, transposed_copy(self.layers[depth].weights))
                pass_rectifier(errors, values[depth])
        return loss, values, gradients
