"""Members on a further front end, such as an encoder, whose frames may be wide and have another hop.

LDA first narrows each part of a frame, which for an encoder is a layer. It learns from noisy copies too, and
so drops the directions in which noise moves a frame. Each part then gets a member that trains on clean speech
alone, and one more member reads all parts and trains on the noisy copies as well.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from isoword.features.front_end import Clip, FrontEnd
from isoword.features.normalise import NORMALISING, Normaliser
from isoword.features.observations import FeatureSet, Observations, on_clock
from isoword.features.projection import project
from isoword.features.speech import group
from isoword.model.model import Member, Model
from isoword.model.tying import SILENCE
from isoword.parallel import each
from isoword.settings import ModelSettings
from isoword.training.aligned import AlignedSet
from isoword.training.examples import Examples
from isoword.training.lda import discriminant
from isoword.training.likelihood import Trainer
from isoword.training.members import MemberRecipe, train_member

REDUCED_DIMENSIONS = 64  # of each part
MOST_SAMPLED = 80_000  # frames that LDA looks at
# LDA's ridge, as a share of the mean variance. A few takes can't show how 512 dimensions vary together.
LEAST_RIDGE = 0.1
RIDGE_FRAMES = 1000  # over the number of frames of speech, added to it

SPEECH_IN_SILENCE = 1e-12  # in so many dimensions, more would let silence swallow half a word
# A frame already tells of its neighbours, so context adds nothing. An MFCC member weighs 1.
ON_ONE_PART = MemberRecipe(context_frames=0, dimensions=48, weight=2.5, speech_in_silence=SPEECH_IN_SILENCE)
ON_ALL_PARTS = ON_ONE_PART._replace(dimensions=56)
# Such frames tell a phone's contexts apart, and gain more from further states than from narrower Gaussians.
STATES_PER_ROOT_FRAME = 2.0
VARIANCE_FLOOR = 0.9
# They also vary less with the voice than MFCCs do, so the mean of one utterance says more of its word.
NORMALISING_WIDE = structs.replace(NORMALISING, mean_prior_frames=100.0, variance_prior_frames=3000.0)


class Batch(NamedTuple):
    """The examples, or one copy each of some of them."""

    clips: Sequence[Clip]
    trimmed: Observations
    aligned: AlignedSet


def add_front_end(
    model: Model,
    front_end: FrontEnd,
    originals: AlignedSet,
    examples: Examples,
    settings: ModelSettings,
    *,
    seed: int,
) -> Model:
    """The model with one more feature set, and members on it."""
    clean = [Batch(examples.clips, examples.trimmed, originals)]
    clean += _copies(examples, originals, front_end, dry=True)
    batches = clean + _copies(examples, originals, front_end, dry=False)
    reductions = list(each(lambda part: _reduction(batches, model.clock, front_end, part), front_end.parts))
    feature_set, everything = _reduced(batches, model.clock, front_end, np.vstack(reductions))
    without_noise = everything.first(sum(len(batch.clips) for batch in clean))

    # Each selection is the matrix for `project` that picks one part's reduced frames.
    dimensions = everything.data.speech.dimensions
    selections = np.split(np.eye(dimensions, dimensions + 1), len(reductions))

    def train(index: int) -> Member:
        trainer = Trainer(
            settings,
            np.random.default_rng([seed, len(model.members) + index]),
            whole_words=model.lexicon is None,
            states_per_root_frame=STATES_PER_ROOT_FRAME,
            variance_floor=VARIANCE_FLOOR,
        )
        phase = f"{front_end.kind} member {index}"
        if index == len(selections):
            return train_member(ON_ALL_PARTS, trainer, everything, phase=phase)
        part = without_noise.with_features(project(without_noise.data.speech, selections[index]))
        member = train_member(ON_ONE_PART, trainer, part, phase=phase)
        selection = np.vstack([selections[index], np.eye(1, dimensions + 1, dimensions)])  # keeps the final 1
        return replace(member, matrix=member.matrix @ selection)

    members = [
        replace(member, feature_set=len(model.feature_sets))
        for member in each(train, range(len(selections) + 1))
    ]
    return replace(model, feature_sets=[*model.feature_sets, feature_set], members=model.members + members)


def _copies(examples: Examples, originals: AlignedSet, front_end: FrontEnd, *, dry: bool) -> list[Batch]:
    sets = examples.copy_sets(lambda copy: copy.dry == dry and front_end.kind in copy.clip)
    return [
        Batch([copy.clip for copy in own.copies], own.trimmed, originals.carried_to(own, examples))
        for own in sets
    ]


def _reduction(batches: Sequence[Batch], clock: FrontEnd, front_end: FrontEnd, part: slice) -> np.ndarray:
    """The affine map from a whole frame to the few directions of one part that best tell states apart."""
    total = sum(len(batch.clips) for batch in batches)
    samples = [batch.aligned.sample(1 + MOST_SAMPLED * len(batch.clips) // total) for batch in batches]
    states = np.concatenate([own for _, own in samples])
    frames = np.concatenate(
        [
            _nearest_frames(batch, rows, clock, front_end, part)
            for batch, (rows, _) in zip(batches, samples, strict=True)
        ]
    )
    by_state = np.argsort(states, kind="stable")
    frames = frames[by_state].astype(np.float32)
    speech_frames = np.count_nonzero(batches[0].aligned.states != SILENCE)
    variance = float(frames.var(axis=0).mean())
    ridge = (LEAST_RIDGE + RIDGE_FRAMES / speech_frames) * variance
    matrix = discriminant(frames, states[by_state], REDUCED_DIMENSIONS, ridge)
    whole = np.zeros((len(matrix), front_end.dimensions + 1))
    whole[:, part], whole[:, -1] = matrix[:, :-1], matrix[:, -1]
    return whole


def _nearest_frames(
    batch: Batch, rows: np.ndarray, clock: FrontEnd, front_end: FrontEnd, part: slice
) -> np.ndarray:
    """One part of the front end's frames that lie nearest to some rows of the trimmed speech."""
    bounds = batch.trimmed.sets[0].bounds
    utterance = np.searchsorted(bounds, rows, "right") - 1
    times = clock.times(rows - bounds[utterance] + batch.trimmed.first_frame[utterance])
    nearest = np.round(front_end.frames_at(times)).astype(int)
    frames = np.empty((len(rows), part.stop - part.start), batch.clips[0][front_end.kind].dtype)
    for u, own in enumerate(group(utterance)):
        whole = batch.clips[u][front_end.kind]
        frames[own] = whole[np.clip(nearest[own], 0, len(whole) - 1), part]
    return frames


def _reduced(
    batches: Sequence[Batch], clock: FrontEnd, front_end: FrontEnd, reduction: np.ndarray
) -> tuple[FeatureSet, AlignedSet]:
    """The feature set, and all batches in it, with each utterance normalised on its own."""
    reduced = [
        on_clock(batch.clips, batch.trimmed, clock=clock, front_end=front_end, reduction=reduction)
        for batch in batches
    ]
    normaliser = Normaliser.fit(reduced[0], NORMALISING_WIDE)
    # Each batch's frames are let go as soon as they are normalised.
    parts = [batch.aligned.with_features(normaliser(reduced.pop(0).alone())) for batch in batches]
    return FeatureSet(front_end, normaliser, reduction), AlignedSet.joined(parts)
