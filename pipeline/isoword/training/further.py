"""Members on a further front end, whose frames may be wide and have another hop."""

from dataclasses import replace

import numpy as np

from isoword.features.front_end import FrontEnd
from isoword.features.normalise import Normaliser
from isoword.features.observations import FeatureSet, on_clock
from isoword.features.speech import group
from isoword.model.model import Model
from isoword.training.data import base_models
from isoword.training.examples import Examples
from isoword.training.lda import discriminant
from isoword.training.likelihood import Trainer
from isoword.training.members import Guide, MemberRecipe, train_member

REDUCED_DIMENSIONS = 64
RIDGE = 0.05  # of the mean variance; wide frames have more directions than a small corpus can estimate
MEMBERS = (MemberRecipe(context_frames=0, dimensions=48, weight=2.0),)


def add_front_end(
    model: Model, front_end: FrontEnd, base: Model, examples: Examples, trainer: Trainer
) -> Model:
    """The model with one more feature set, and members on it."""
    data = examples.training_set(warped=False, seed=0)
    guide = Guide.of(base_models(base, data.with_features(base.feature_sets[0].normaliser(data.speech))))
    sample = _wide_frames(examples, front_end, guide.rows)
    reduction = discriminant(
        sample, guide.states, REDUCED_DIMENSIONS, RIDGE * float(sample.var(axis=0).mean())
    )
    speech = on_clock(
        examples.clips, examples.trimmed, clock=base.clock, front_end=front_end, reduction=reduction
    )
    normaliser, number = Normaliser.fit(speech), len(model.feature_sets)
    normalised = normaliser(speech.alone())
    members = [
        train_member(recipe, trainer, guide, normalised, phase=f"{front_end.kind} member", feature_set=number)
        for recipe in MEMBERS
    ]
    return replace(
        model,
        feature_sets=[*model.feature_sets, FeatureSet(front_end, normaliser, reduction)],
        members=[*model.members, *members],
    )


def _wide_frames(examples: Examples, front_end: FrontEnd, rows: np.ndarray) -> np.ndarray:
    """The front end's nearest frames to some rows of the trimmed speech."""
    bounds, clock = examples.speech.bounds, examples.front_ends[0]
    utterance = np.searchsorted(bounds, rows, "right") - 1
    times = clock.times(rows - bounds[utterance] + examples.trimmed.first_frame[utterance])
    nearest = np.round(front_end.frames_at(times)).astype(int)
    sample = np.empty((len(rows), front_end.dimensions), np.float32)
    for u, own in enumerate(group(utterance)):
        sample[own] = examples.clips[u][front_end.kind].take(nearest[own], axis=0, mode="clip")
    return sample
