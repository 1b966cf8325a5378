"""What the last few sounds of a stream say about the next.

Talk comes in many phrases, a dog barks again, and a user's commands are about equally loud. So a sound is the
likelier a word, the more of the recent sounds of its loudness were words.
"""

from collections import deque

import numpy as np

from isoword.stream.segmenter import Sound

REMEMBERED = 64  # sounds
FADING_S = 15.0  # in this time a sound's weight falls to 1/e
ALIKE_DB = 10.0  # a sound that is so much softer than another is half as likely from the same source
BLUR_DB = 2.5
PRIOR_SOUNDS = 0.3  # a stream starts as if it had held so many words, and as many other sounds


class Context:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, float, float]] = deque(maxlen=REMEMBERED)

    def weigh(self, sound: Sound, presence: float) -> float:
        """The probability that a sound is a word, from `presence`, that probability by the sound alone."""
        ends_s, levels_db, were_words = np.reshape(self._recent, (-1, 3)).T
        self._recent.append((sound.end_s, sound.level_db, presence))

        weights = np.exp((ends_s - sound.start_s) / FADING_S)
        far_softer = _beyond(sound.level_db - levels_db)  # such sounds say nothing about this one
        far_louder = _beyond(levels_db - sound.level_db)  # beside such words, this one is background
        words = PRIOR_SOUNDS + np.sum(weights * (1 - far_softer) * were_words * (1 - far_louder))
        others = PRIOR_SOUNDS + np.sum(weights * (1 - far_softer) * (1 - were_words * (1 - far_louder)))
        return float(presence * words / (presence * words + (1 - presence) * others))


def _beyond(difference_db: np.ndarray) -> np.ndarray:
    """From 0 to 1, as a difference in level goes past `ALIKE_DB`."""
    return (1 + np.tanh((difference_db - ALIKE_DB) / (2 * BLUR_DB))) / 2
