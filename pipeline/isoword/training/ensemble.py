"""The recommended system: several models over different features and trees, most trained adaptively."""

from dataclasses import replace

import numpy as np

from isoword.features.projection import project
from isoword.model.fmllr import adapt
from isoword.model.history import Step
from isoword.model.model import Member, Model
from isoword.parallel import each
from isoword.settings import ModelSettings
from isoword.training.data import Examples, fit_of
from isoword.training.lda import discriminant_matrix, sample_states
from isoword.training.likelihood import Trainer

# Each member's frames of context on either side, and whether it is trained adaptively.
MEMBERS = ((7, False), (4, False), (5, True), (8, True))


def train_ensemble(base: Model, examples: Examples, settings: ModelSettings, *, seed: int) -> Model:
    augmented = examples.worth_augmenting(settings)
    data = examples.labelled(base.lexicon, base.mfcc, augmented=augmented)
    # A first pass also meets single utterances, which are normalised on their own. So is half its data.
    mixed = base.normaliser(data.speech.alone(np.random.default_rng(seed).random(len(data.word)) < 0.5))
    mixed = examples.varied(data.seen_as(mixed)).speech
    data = data.seen_as(base.normaliser(data.speech))

    def trainer_for(index: int) -> Trainer:
        return Trainer(settings, np.random.default_rng([seed, index]), whole_words=base.lexicon is None)

    guide = trainer_for(0).passes(fit_of(base, data), 1, "augmented")
    rows, states = sample_states(guide)

    def train(index: int) -> tuple[Member, list[Step]]:
        (reach, adaptive), trainer = MEMBERS[index], trainer_for(index)
        speech = data.speech if adaptive else mixed
        matrix = discriminant_matrix(speech, rows, states, reach)
        features = project(speech, matrix)
        fit = trainer.restart(guide, features, vary=True)
        phase = f"member {index}"
        if adaptive:
            fit = trainer.mix_up(fit, phase, at_most=2)
            fit = replace(
                fit, data=data.seen_as(adapt(fit.pool, fit.chains, features, data.labels, features))
            )
        fit = trainer.mix_up(fit, phase)
        return Member(matrix, fit.tying, fit.pool, adaptive), trainer.steps

    members, steps = zip(*each(train, range(len(MEMBERS))), strict=True)
    return replace(base, members=list(members), steps=steps[-1], augmented=augmented)
