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

LINEAR_MEMBERS = (
    MemberRecipe(context_frames=7, noisy=True),
    MemberRecipe(context_frames=4),
    # On held-out speakers, neither more passes nor a second adaptive member removed errors.
    MemberRecipe(context_frames=5, adaptive=True, weight=1.5, passes_after_split=1),
)
NETWORK_NUMBER = len(LINEAR_MEMBERS)  # it follows them, where there are noisy copies to learn from
NETWORK_STREAM = 4  # of random numbers; a linear member's is its own number
NETWORK_SPEECH_IN_SILENCE = 1e-3  # its own silence has learned most other sounds


def train_ensemble(base: Model, examples: Examples, settings: ModelSettings, *, seed: int) -> Model:
    def trainer_for(number: int) -> Trainer:
        return Trainer(settings, np.random.default_rng([seed, number]), whole_words=base.lexicon is None)

    material = Material(base, examples, trainer_for(0), warped=examples.worth_augmenting(settings), seed=seed)
    for_first_pass, for_adapting = material.for_first_pass(), material.for_adapting()

    def train(number: int) -> tuple[Member, list[Step]]:
        if number == NETWORK_NUMBER:
            return _network_member(material, np.random.default_rng([seed, NETWORK_STREAM])), []
        trainer, recipe = trainer_for(number), LINEAR_MEMBERS[number]
        aligned = for_adapting if recipe.adaptive else for_first_pass
        member = train_member(
            recipe, trainer, aligned, phase=f"member {number}", clean=material.clean_utterances
        )
        return member, trainer.steps

    numbers = list(range(len(LINEAR_MEMBERS)))
    if examples.has_copies and base.members[0].pool.states <= network.MOST_STATES:
        numbers.insert(0, NETWORK_NUMBER)  # it takes longest, so it starts first
    trained = dict(zip(numbers, each(train, numbers), strict=True))
    members = [trained[number][0] for number in sorted(trained)]
    model = replace(base, members=members, steps=trained[numbers[-1]][1], augmented=material.warped)
    for front_end in examples.front_ends[1:]:
        model = add_front_end(model, front_end, material.originals, examples, settings, seed=seed)
    return calibrate(model, examples, seed=seed)


def _network_member(material: Material, rng: np.random.Generator) -> Member:
    aligned, base = material.for_network(), material.base
    has_many_speakers = material.examples.speaker_count >= network.MANY_SPEAKERS
    member = network.train_network_member(
        aligned,
        base.members[0],
        front_end=base.clock,
        normaliser=material.normaliser,
        original_frames=len(material.examples.speech.frames),
        rng=rng,
        recipe=network.LARGE_NETWORK if has_many_speakers else network.NETWORK,
    )
    frames = np.bincount(aligned.states, minlength=member.pool.states)
    return replace(member, pool=with_broad_silence(member.pool, frames, rng, NETWORK_SPEECH_IN_SILENCE))
