"""The recommended system: several members over different features and trees, some trained adaptively."""

from dataclasses import replace

import numpy as np

from isoword.model.history import Step
from isoword.model.model import Member, Model
from isoword.parallel import each
from isoword.settings import ModelSettings
from isoword.training.calibration import calibrate
from isoword.training.data import base_models
from isoword.training.examples import Examples
from isoword.training.further import add_front_end
from isoword.training.likelihood import Trainer
from isoword.training.members import Guide, MemberRecipe, train_member

MEMBERS = (
    MemberRecipe(context_frames=7),
    MemberRecipe(context_frames=4),
    MemberRecipe(context_frames=5, adaptive=True),
    MemberRecipe(context_frames=8, adaptive=True),
)
SHARE_ALONE = 0.5  # a first pass also meets single utterances, so this share of its data is normalised alone


def train_ensemble(base: Model, examples: Examples, settings: ModelSettings, *, seed: int) -> Model:
    warped, normaliser = examples.worth_augmenting(settings), base.feature_sets[0].normaliser
    data = examples.training_set(warped=warped, seed=seed)
    alone = np.random.default_rng(seed).random(len(data.word)) < SHARE_ALONE
    partly_alone = data.with_features(normaliser(data.speech.alone(alone)))
    if warped:
        partly_alone = examples.with_random_voices(partly_alone, seed=seed)
    by_speaker = data.with_features(normaliser(data.speech))

    def trainer_for(index: int) -> Trainer:
        return Trainer(settings, np.random.default_rng([seed, index]), whole_words=base.lexicon is None)

    guide = Guide.of(trainer_for(0).passes(base_models(base, by_speaker), 1, "augmented"))

    def train(index: int) -> tuple[Member, list[Step]]:
        recipe, trainer = MEMBERS[index], trainer_for(index)
        speech = by_speaker.speech if recipe.adaptive else partly_alone.speech
        return train_member(recipe, trainer, guide, speech, phase=f"member {index}"), trainer.steps

    members, steps = zip(*each(train, range(len(MEMBERS))), strict=True)
    model = replace(base, members=list(members), steps=steps[-1], augmented=warped)
    for front_end in examples.front_ends[1:]:
        model = add_front_end(model, front_end, base, examples, trainer_for(len(model.members)))
    return calibrate(model, examples)
