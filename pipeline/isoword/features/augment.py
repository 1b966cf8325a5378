"""More voices from the same recordings: other vocal tracts and tempos, made from the MFCCs."""

import numpy as np

from isoword.features.front_end import FrontEnd
from isoword.features.projection import project
from isoword.features.speech import Speech, allocate, bounds_of, group

WARPS = ((0.82, 0.91), (1.22, 1.1))  # for each copy, the two factors that its voices take in turn
TWO_VOICES_FROM = 100  # utterances; a speaker with this many gives each copy two voices
TEMPO = 0.2  # the largest change of duration, as a natural logarithm
MIXING, SHIFT = 0.1, 0.1  # deviations of the entries of a random voice's map, in normalised features
RANDOM_VOICES = 1024


def _voices(speech: Speech) -> np.ndarray:
    """(utterances,) the speaker's number, or one of two that a prolific speaker's utterances take in turn."""
    turn = np.zeros(len(speech), int)
    for own in group(speech.speakers):
        turn[own[1::2]] = len(own) >= TWO_VOICES_FROM
    return np.unique(2 * speech.speakers + turn, return_inverse=True)[1]


def augment(speech: Speech, front_end: FrontEnd, seed: int) -> Speech:
    """The speech itself, then a copy with lower voices and one with higher, at random tempos.

    Frames that their front end can't warp change in tempo only.
    """
    voices = _voices(speech)
    stretches = np.exp(np.random.default_rng(seed).uniform(-TEMPO, TEMPO, (len(WARPS), len(speech))))
    lengths = np.vstack([speech.lengths, np.ceil(speech.lengths * stretches).astype(int)])
    bounds = bounds_of(lengths.ravel())
    out = allocate(bounds[-1], speech.dimensions)
    out[: len(speech.frames)] = speech.frames
    speakers = [speech.speakers]
    for copy, factors in enumerate(WARPS, 1):
        speakers.append(voices + speakers[-1].max() + 1)
        source = speech.frames
        warps = [front_end.warp_matrix(factor) for factor in factors]
        if warps[0] is not None:
            source = project(speech, np.array(warps), voices % 2).frames
        own = bounds[copy * len(speech) : (copy + 1) * len(speech) + 1]
        utterance = np.repeat(np.arange(len(speech)), lengths[copy])
        pace = (speech.lengths - 1) / np.maximum(lengths[copy] - 1, 1)
        time = speech.bounds[utterance] + (np.arange(own[0], own[-1]) - own[utterance]) * pace[utterance]
        before = time.astype(int)
        after = np.minimum(before + 1, speech.bounds[utterance + 1] - 1)
        share = (time - before).astype(np.float32)[:, None]
        out[own[0] : own[-1]] = source[before] * (1 - share) + source[after] * share
    return Speech(out, bounds, np.concatenate(speakers), front_end.loudness(out))


def in_random_voices(speech: Speech, which: np.ndarray, seed: int) -> Speech:
    """Put each normalised utterance of the mask `which` through a random affine map near the identity."""
    if not which.any():
        return speech
    rng, dims = np.random.default_rng(seed), speech.dimensions
    maps = rng.standard_normal((1 + RANDOM_VOICES, dims, dims + 1)) * np.append(np.full(dims, MIXING), SHIFT)
    maps[0] = 0
    return project(speech, maps + np.eye(dims, dims + 1), which * rng.integers(1, len(maps), len(speech)))
