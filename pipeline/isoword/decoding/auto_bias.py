"""The `auto` bias. For now it is kl, shrunk where counts are small."""

import numpy as np

from isoword.decoding.batch import Batch
from isoword.decoding.bias import printed
from isoword.decoding.contest import Contest


def auto(batch: Batch, labels: np.ndarray) -> Contest:
    contest = printed(np.positive)(batch, labels)
    counts = np.unique(labels, return_counts=True)[1]
    least = np.minimum.outer(counts, counts)
    contest.alpha[0, :-1, :-1] *= least / (least + 5)
    return contest
