"""Which front ends the settings ask for, and running them all."""

from collections.abc import Sequence

import numpy as np

from isoword.features.encoder import Encoder
from isoword.features.front_end import Clip, FrontEnd
from isoword.features.mfcc import Mfcc
from isoword.settings import FeatureSettings


def design_front_ends(settings: FeatureSettings, sample_rate: int) -> list[FrontEnd]:
    """The first one sets the model's clock and its endpoints."""
    front_ends: list[FrontEnd] = [Mfcc.design(sample_rate, settings)]
    if settings["encoder"]:
        front_ends.append(Encoder.design(sample_rate, settings["encoder"]))
    return front_ends


def extract(front_ends: Sequence[FrontEnd], samples: np.ndarray) -> Clip:
    return {front_end.kind: front_end(samples) for front_end in front_ends}
