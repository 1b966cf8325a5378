"""How many copies each training utterance gets, and their frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isoword.corpus.noise import read_noise
from isoword.features.copies import Scenery, Timing, dry_copy, random_for
from isoword.features.endpoints import ENDPOINTS, speech_span
from isoword.features.front_end import Clip, FrontEnd
from isoword.settings import Config

COPIES_IN_ALL = 5000  # about as many as the network has time to learn from
MOST_COPIES = 8  # of one utterance; more show little that is new
MOST_COPIED = 15_000  # utterances; a larger corpus has a sample of this many copied once
# Up to so many utterances, so many dry copies of each. A larger corpus has voices enough.
DRY_COPIES = {500: 4, 2000: 2}


class Copy(NamedTuple):
    number: int  # among the copies of its utterance, from 0
    timing: Timing
    clip: Clip  # of the front ends that take so many copies
    dry: bool = False  # in another voice, but with no noise or echo


def copies_each(utterances: int) -> float:
    """The mean number of copies of an utterance, where so many are trained on."""
    if utterances > COPIES_IN_ALL:
        return min(MOST_COPIED / utterances, 1)
    return min(COPIES_IN_ALL / utterances, MOST_COPIES)


def dry_copies_each(front_ends: Sequence[FrontEnd], utterances: int) -> int:
    """Only a front end that can't warp its own frames needs other voices made from the samples."""
    if all(front_end.warp_matrix(1.0) is not None for front_end in front_ends):
        return 0
    return next((count for most, count in DRY_COPIES.items() if utterances <= most), 0)


@dataclass(frozen=True)
class Copier:
    front_ends: Sequence[FrontEnd]
    scenery: Scenery
    mean_count: float  # from `copies_each`
    dry_count: int = 0  # they follow the noisy ones

    def __call__(self, samples: np.ndarray, clip: Clip) -> list[Copy]:
        """The copies of an utterance's speech, without the silence far from it. Digital silence gets none."""
        clock = self.front_ends[0]
        first, end = speech_span(clip[clock.kind], clock, ENDPOINTS)
        start = round(first * clock.hop_s * clock.sample_rate)
        speech = samples[start : round((clock.times(np.array(end)) + clock.first_s) * clock.sample_rate)]
        if not np.ptp(speech):
            return []
        copies, seed = [], self.scenery.seed
        noisy_count = int(self.mean_count + random_for(speech, seed).random())
        for number in range(noisy_count + self.dry_count):
            dry = number >= noisy_count
            sound, (delay_s, speed) = (
                dry_copy(speech, number, seed) if dry else self.scenery.copy(speech, number)
            )
            frames = {each.kind: each(sound) for each in self.front_ends if dry or number < each.most_copies}
            timing = Timing(delay_s - start / clock.sample_rate / speed, speed)
            copies.append(Copy(number, timing, frames, dry))
        return copies


def copier_for(front_ends: Sequence[FrontEnd], config: Config, utterances: int) -> Copier | None:
    """For so many training utterances. None without augmentation, and for the user's own frames."""
    rate, corpus = front_ends[0].sample_rate, config["corpus"]
    if not (config["model"]["augment"] and rate):
        return None
    recorded = read_noise(corpus["noise"], sample_rate=rate, channel="mix") if corpus["noise"] else []
    scenery = Scenery(rate, config["seed"], recorded)
    return Copier(front_ends, scenery, copies_each(utterances), dry_copies_each(front_ends, utterances))
