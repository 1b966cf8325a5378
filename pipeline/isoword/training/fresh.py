"""Speech that a model has not learned by heart: new copies of its training utterances.

A model does about as well on these as on speakers that it never heard. On the copies that it was trained on,
it does far better.
"""

from functools import lru_cache

import numpy as np

from isoword.features.choice import extract
from isoword.features.copies import CONDITIONS, Conditions, Scenery
from isoword.features.front_end import Clip
from isoword.parallel import each
from isoword.training.examples import Examples

COPIES = 200  # whatever the size of the corpus
# For a model that has met no room, and is not meant for one.
QUIET = CONDITIONS._replace(echo_share=0, noise_db=(30, 50), sudden_share=0, talk_share=0, telephone_share=0)
# For the user's own frames: the deviations of random changes, in those of the frames themselves.
FRAME_NOISE, FRAME_SHIFT = 0.4, 0.3


def fresh_copies(examples: Examples, *, seed: int) -> tuple[list[Clip], list[str]]:
    """Clips of a sample of the utterances, and their words. In a small corpus, each has several copies."""
    rng = np.random.default_rng(seed)
    chosen = np.sort(rng.permutation(len(examples.words))[:COPIES]).tolist()
    originals = [chosen[number % len(chosen)] for number in range(COPIES)]
    words, clock = [examples.words[u] for u in originals], examples.front_ends[0]
    if examples.recordings is None:
        return [_disturbed(examples.clips[u], rng) for u in originals], words

    recordings = dict(zip(chosen, examples.recordings(chosen), strict=True))
    scenery = _scenery(clock.sample_rate, seed, CONDITIONS if examples.has_copies else QUIET)

    def copy(number: int) -> Clip:
        u = originals[number]
        first, frames = examples.trimmed.first_frame[u], examples.speech.lengths[u]
        samples, _ = scenery.copy(clock.samples_of_frames(recordings[u], first, first + frames), number)
        return extract(examples.front_ends, samples)

    return list(each(copy, range(COPIES))), words


@lru_cache(maxsize=2)  # a worker calibrates every system of every fold
def _scenery(rate: int, seed: int, conditions: Conditions) -> Scenery:
    return Scenery(rate, seed + 1, conditions=conditions)  # other rooms than training's


def _disturbed(clip: Clip, rng: np.random.Generator) -> Clip:
    def changed(frames: np.ndarray) -> np.ndarray:
        change = rng.normal(0, FRAME_NOISE, frames.shape) + rng.normal(0, FRAME_SHIFT, frames.shape[1])
        return (frames + change * frames.std(axis=0)).astype(np.float32)

    return {kind: changed(frames) for kind, frames in clip.items()}
