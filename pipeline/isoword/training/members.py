"""Training one member of the recommended system, from another model's alignment."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from isoword.features.projection import project
from isoword.features.speech import Speech
from isoword.model.fmllr import apply_transforms, estimate_transforms
from isoword.model.model import Member
from isoword.model.options import DECODING
from isoword.training.data import WordModels
from isoword.training.lda import DIMENSIONS, discriminant_matrix, sample_states
from isoword.training.likelihood import Trainer

GAUSSIANS_BEFORE_ADAPTING = 2  # a small model leaves more of a speaker's voice for the transform to explain


class MemberRecipe(NamedTuple):
    context_frames: int  # on either side of a frame, for LDA
    adaptive: bool = False  # trained on features that fMLLR has adapted to each speaker
    dimensions: int = DIMENSIONS
    weight: float = 1.0


class Guide(NamedTuple):
    """The models whose alignment the members start from, and a sample of frames with their states."""

    models: WordModels
    rows: np.ndarray
    states: np.ndarray

    @classmethod
    def of(cls, models: WordModels) -> "Guide":
        return cls(models, *sample_states(models))


def train_member(
    recipe: MemberRecipe, trainer: Trainer, guide: Guide, speech: Speech, *, phase: str, feature_set: int = 0
) -> Member:
    """speech: the guide's utterances, normalised, in the member's feature set."""
    matrix = discriminant_matrix(speech, guide.rows, guide.states, recipe.context_frames, recipe.dimensions)
    models = trainer.restart(guide.models, project(speech, matrix), vary=True)
    if recipe.adaptive:
        models = _adapted_to_speakers(trainer.mix_up(models, phase, at_most=GAUSSIANS_BEFORE_ADAPTING))
    models = trainer.mix_up(models, phase)
    return Member(matrix, models.tying, models.pool, recipe.adaptive, feature_set, recipe.weight)


def _adapted_to_speakers(models: WordModels) -> WordModels:
    data, prior_frames = models.data, DECODING.transform_prior_frames
    transforms = estimate_transforms(
        models.pool,
        models.chains,
        data.speech,
        data.labels,
        aligned_on=data.speech,
        prior_frames=prior_frames,
    )
    return replace(models, data=data.with_features(apply_transforms(data.speech, transforms)))
