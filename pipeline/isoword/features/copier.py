"""How many noisy copies each training utterance gets, and their frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isoword.corpus.noise import read_noise
from isoword.features.copies import Scenery, Timing, random_for
from isoword.features.endpoints import ENDPOINTS, speech_span
from isoword.features.front_end import Clip, FrontEnd
from isoword.settings import Config

COPIES_IN_ALL = 5000  # about as many as the network has time to learn from
MOST_COPIES = 8  # of one utterance; more show little that is new
MOST_COPIED = 15_000  # utterances; a larger corpus has a sample of this many copied once


class Copy(NamedTuple):
    number: int  # among the copies of its utterance, from 0
    timing: Timing
    clip: Clip  # of the front ends that take so many copies


def copies_each(utterances: int) -> float:
    """The mean number of copies of an utterance, where so many are trained on."""
    if utterances > COPIES_IN_ALL:
        return min(MOST_COPIED / utterances, 1)
    return min(COPIES_IN_ALL / utterances, MOST_COPIES)


@dataclass(frozen=True)
class Copier:
    front_ends: Sequence[FrontEnd]
    scenery: Scenery
    mean_count: float  # from `copies_each`

    def __call__(self, samples: np.ndarray, clip: Clip) -> list[Copy]:
        """The copies of an utterance's speech, without the silence far from it. Digital silence gets none."""
        clock = self.front_ends[0]
        first, end = speech_span(clip[clock.kind], clock, ENDPOINTS)
        start = round(first * clock.hop_s * clock.sample_rate)
        speech = samples[start : round((clock.times(np.array(end)) + clock.first_s) * clock.sample_rate)]
        if not np.ptp(speech):
            return []
        copies = []
        for number in range(int(self.mean_count + random_for(speech, self.scenery.seed).random())):
            sound, (delay_s, speed) = self.scenery.copy(speech, number)
            frames = {each.kind: each(sound) for each in self.front_ends if number < each.most_copies}
            copies.append(Copy(number, Timing(delay_s - start / clock.sample_rate / speed, speed), frames))
        return copies


def copier_for(front_ends: Sequence[FrontEnd], config: Config, utterances: int) -> Copier | None:
    """For so many training utterances. None without augmentation, and for the user's own frames."""
    rate, corpus = front_ends[0].sample_rate, config["corpus"]
    if not (config["model"]["augment"] and rate):
        return None
    recorded = read_noise(corpus["noise"], sample_rate=rate, channel="mix") if corpus["noise"] else []
    return Copier(front_ends, Scenery(rate, config["seed"], recorded), copies_each(utterances))
