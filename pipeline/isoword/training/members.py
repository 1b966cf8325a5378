"""Training one member of the recommended system on linear features, from another model's alignment."""

from dataclasses import replace
from typing import NamedTuple

from isoword.features.projection import project
from isoword.model.fmllr import apply_transforms, estimate_transforms
from isoword.model.model import Member
from isoword.model.options import DECODING
from isoword.training.aligned import AlignedSet
from isoword.training.background import WEIGHT, with_broad_silence
from isoword.training.data import WordModels
from isoword.training.lda import DIMENSIONS, discriminant_matrix
from isoword.training.likelihood import PASSES_AFTER_SPLIT, Trainer

GAUSSIANS_BEFORE_ADAPTING = 2  # a small model leaves more of a speaker's voice for the transform to explain


class MemberRecipe(NamedTuple):
    context_frames: int  # on either side of a frame, for LDA
    adaptive: bool = False  # trained on features that fMLLR has adapted to each speaker
    noisy: bool = False  # its Gaussians train on noisy copies too, and not only its LDA
    dimensions: int = DIMENSIONS
    passes_after_split: int = PASSES_AFTER_SPLIT
    weight: float = 1.0
    speech_in_silence: float = WEIGHT  # the weight of the Gaussians that silence borrows


def train_member(
    recipe: MemberRecipe, trainer: Trainer, aligned: AlignedSet, *, phase: str, clean: int | None = None
) -> Member:
    """aligned: normalised speech, in the member's feature set.

    clean: how many utterances come before the noisy copies, if any are among them.
    """
    matrix = discriminant_matrix(
        aligned.data.speech, *aligned.sample(), recipe.context_frames, recipe.dimensions
    )
    if clean is not None and not recipe.noisy:
        aligned = aligned.first(clean)
    aligned = aligned.with_features(project(aligned.data.speech, matrix))
    models = trainer.restart(aligned.tying, aligned.data, aligned.moments(), vary=True)
    passes = recipe.passes_after_split
    if recipe.adaptive:
        models = trainer.mix_up(models, phase, at_most=GAUSSIANS_BEFORE_ADAPTING, passes=passes)
        models = _adapted_to_speakers(models)
    models = trainer.mix_up(models, phase, passes=passes)
    pool = with_broad_silence(models.pool, trainer.occupancy, trainer.rng, recipe.speech_in_silence)
    return Member(matrix, models.tying, pool, recipe.adaptive, weight=recipe.weight)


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
