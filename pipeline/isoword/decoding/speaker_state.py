"""What adaptation learns of a speaker, as a value: estimated from some utterances, applied to any."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from isoword.features.normalise import Scaling
from isoword.features.observations import Observations
from isoword.features.speech import Speech
from isoword.model.fmllr import apply_transforms
from isoword.model.model import Model


@dataclass(frozen=True)
class SpeakerState:
    scalings: list[Scaling]  # for each feature set: the speaker's mean and deviation, (dimensions,)
    transforms: list[np.ndarray]  # for each member: its fMLLR matrix, (dimensions, dimensions + 1)


def speaker_states(scalings: Sequence[Scaling], transforms: Sequence[np.ndarray]) -> list[SpeakerState]:
    """One state for each speaker, from arrays whose first axis is the speaker."""
    return [
        SpeakerState(
            [Scaling(scaling.mean[speaker], scaling.deviation[speaker]) for scaling in scalings],
            [matrices[speaker] for matrices in transforms],
        )
        for speaker in range(len(transforms[0]))
    ]


def adapted_features(
    model: Model, observations: Observations, states: Sequence[SpeakerState]
) -> Iterable[tuple[int, Speech]]:
    """Each member's number and features, with `states[s]` applied to the utterances of speaker s."""
    normalised = []
    for n, speech in enumerate(observations.sets):
        mean = np.array([state.scalings[n].mean for state in states])
        deviation = np.array([state.scalings[n].deviation for state in states])
        normalised.append(Scaling(mean, deviation).apply(speech))
    for m, member in enumerate(model.members):
        if member.models_its_frames:
            transforms = np.array([state.transforms[m] for state in states])
            yield m, apply_transforms(member.features(normalised), transforms)
        else:  # a network learned from utterances that were each normalised alone
            yield m, member.features(model.normalise(observations.alone()))
