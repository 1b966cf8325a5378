"""The recommended system: several members over different features and trees, some trained adaptively."""

from dataclasses import replace

import numpy as np

from isoword.model.history import Step
from isoword.model.model import Member, Model
from isoword.parallel import each
from isoword.settings import ModelSettings
from isoword.training import network
from isoword.training.background import with_broad_silence
from isoword.training.calibration import calibrate
from isoword.training.examples import Examples
from isoword.training.further import add_front_end
from isoword.training.likelihood import Trainer
from isoword.training.material import Material
from isoword.training.members import MemberRecipe, train_member

MEMBERS = (
    MemberRecipe(context_frames=7),
    MemberRecipe(context_frames=4),
    MemberRecipe(context_frames=5, adaptive=True),
    MemberRecipe(context_frames=8, adaptive=True),
)
NETWORK_MEMBER = 1  # where there are noisy copies to learn from, the network takes this member's place


def train_ensemble(base: Model, examples: Examples, settings: ModelSettings, *, seed: int) -> Model:
    def trainer_for(index: int) -> Trainer:
        return Trainer(settings, np.random.default_rng([seed, index]), whole_words=base.lexicon is None)

    material = Material(base, examples, trainer_for(0), warped=examples.worth_augmenting(settings), seed=seed)
    use_network = examples.has_copies and base.members[0].pool.states <= network.MOST_STATES
    for_first_pass, for_adapting = material.for_first_pass(), material.for_adapting()

    def train(index: int) -> tuple[Member, list[Step]]:
        recipe, trainer = MEMBERS[index], trainer_for(index)
        if use_network and index == NETWORK_MEMBER:
            return _network_member(material, trainer.rng), []
        aligned = for_adapting if recipe.adaptive else for_first_pass
        return train_member(recipe, trainer, aligned, phase=f"member {index}"), trainer.steps

    members, steps = zip(*each(train, range(len(MEMBERS))), strict=True)
    model = replace(base, members=list(members), steps=steps[-1], augmented=material.warped)
    for front_end in examples.front_ends[1:]:
        model = add_front_end(model, front_end, material.originals, examples, settings, seed=seed)
    return calibrate(model, examples, seed=seed)


def _network_member(material: Material, rng: np.random.Generator) -> Member:
    aligned, base = material.for_network(), material.base
    member = network.train_network_member(
        aligned,
        base.members[0],
        front_end=base.clock,
        normaliser=material.normaliser,
        original_frames=len(material.examples.speech.frames),
        rng=rng,
        recipe=network.NETWORK,
    )
    frames = np.bincount(aligned.states, minlength=member.pool.states)
    return replace(member, pool=with_broad_silence(member.pool, frames, rng))
