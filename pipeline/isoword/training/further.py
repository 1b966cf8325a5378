"""Members on a further front end, whose frames may be wide and have another hop."""

from dataclasses import replace

import numpy as np

from isoword.features.front_end import FrontEnd
from isoword.features.normalise import Normaliser
from isoword.features.observations import FeatureSet, on_clock
from isoword.features.speech import Speech, group
from isoword.model.model import Member, Model
from isoword.training.alignment import Alignment
from isoword.training.examples import Examples
from isoword.training.lda import discriminant
from isoword.training.likelihood import Trainer
from isoword.training.members import MemberRecipe, train_member

REDUCED_DIMENSIONS = 64  # of each part of a frame
RIDGE = 0.1  # of the mean variance; wide frames have more directions than a small corpus can estimate
MEMBERS = (MemberRecipe(context_frames=0, dimensions=48, weight=2.0),)  # on each part


def add_front_end(
    model: Model, front_end: FrontEnd, originals: Alignment, examples: Examples, trainer: Trainer
) -> Model:
    """The model with one more feature set, and members on each of the front end's parts."""
    reductions = [_reduction(examples, front_end, part, originals) for part in front_end.parts]
    reduction = np.vstack(reductions)
    speech = on_clock(
        examples.clips, examples.trimmed, clock=model.clock, front_end=front_end, reduction=reduction
    )
    normaliser, number = Normaliser.fit(speech), len(model.feature_sets)
    normalised, members = normaliser(speech.alone()), []
    for columns in np.split(np.arange(len(reduction)), len(reductions)):
        own = Speech(normalised.frames.take(columns, axis=1), normalised.bounds, normalised.speakers)
        for recipe in MEMBERS:
            member = train_member(
                recipe,
                trainer,
                originals.with_features(own),
                phase=f"{front_end.kind} member",
                feature_set=number,
            )
            members.append(_reading_all(member, columns, len(reduction)))
    return replace(
        model,
        feature_sets=[*model.feature_sets, FeatureSet(front_end, normaliser, reduction)],
        members=[*model.members, *members],
    )


def _reduction(examples: Examples, front_end: FrontEnd, part: slice, aligned: Alignment) -> np.ndarray:
    rows, states = aligned.sample()
    sample = _wide_frames(examples, front_end, rows)[:, part].copy()
    matrix = discriminant(sample, states, REDUCED_DIMENSIONS, RIDGE * float(sample.var(axis=0).mean()))
    return _widened(matrix, np.arange(front_end.dimensions)[part], front_end.dimensions)


def _reading_all(member: Member, columns: np.ndarray, dimensions: int) -> Member:
    return replace(member, matrix=_widened(member.matrix, columns, dimensions))


def _widened(matrix: np.ndarray, columns: np.ndarray, dimensions: int) -> np.ndarray:
    """A matrix for `project` that reads some columns of each frame, as one that takes whole frames."""
    taps = matrix[:, :-1].reshape(len(matrix), -1, len(columns))
    wide = np.zeros((*taps.shape[:2], dimensions))
    wide[:, :, columns] = taps
    return np.column_stack([wide.reshape(len(matrix), -1), matrix[:, -1]])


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
