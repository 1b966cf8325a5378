"""Making a speaker's profile from utterances, with or without their words."""

from dataclasses import replace

import numpy as np

from isoword.decoding.decoder import UNKNOWN, Decoder
from isoword.decoding.profile import Profile, fingerprint
from isoword.decoding.speaker_state import SpeakerState, adapted_features
from isoword.decoding.variety import enough_variety, variety
from isoword.errors import IsowordError
from isoword.features.endpoints import has_sound
from isoword.features.observations import Observations
from isoword.model.fmllr import estimate_transforms
from isoword.model.pool import Pool
from isoword.model.posteriors import Labels
from isoword.model.statistics import Moments, accumulate
from isoword.model.tying import GENERIC

SHIFT_PRIOR_FRAMES = 4.0  # imagined at the model's own means; one take gives a state about as many
HEARD_FRAMES = 0.5  # a state with fewer was not heard
TRUST_IN_GUESSES = 0.5  # the share of a shift that unlabelled clips earn; a whole one learns errors by heart
# A batch must not confirm its own first answers. A profile is for other utterances, so may fit more freely.
LEAST_PRIOR_FRAMES = 100.0  # for fMLLR
FREE_FROM_UTTERANCES = 20  # with fewer, the prior grows toward the model's own
MOST_OLD_FRAMES = 3000  # an older profile counts for no more, so that new speech can still move it
MOST_UTTERANCES = 5000  # all are held in memory, and a profile gains little past 100


def check_count(utterances: int) -> None:
    if not 1 <= utterances <= MOST_UTTERANCES:
        raise IsowordError(
            f"a profile is made from 1 to {MOST_UTTERANCES:,} utterances, not {utterances:,}; "
            "about 20 make a good one"
        )


def enroll(decoder: Decoder, observations: Observations, said: np.ndarray, *, shift_means: bool) -> Profile:
    """said: (utterances,) each one's place in the decoder's words, or UNKNOWN.

    shift_means: move the model's means too. Turn it off where `said` holds only the model's own answers.
    """
    heard = np.flatnonzero(has_sound(observations.sets[0]))
    if len(heard):
        alone = decoder.first_pass(observations.take(heard).alone())
        long_enough = np.isfinite(alone).any(axis=1)
        heard, alone = heard[long_enough], alone[long_enough]
    if not len(heard):
        raise IsowordError(
            "there is no speech to enroll: each clip is digital silence, or too short for a word"
        )
    observations, said = observations.take(heard).together(), said[heard]
    decoder = decoder.with_transform_prior(_prior_frames(decoder, len(observations)))
    (state,) = decoder.estimate_speakers(observations, alone, said)

    model = decoder.model
    shifts = [np.zeros((m.pool.states, m.pool.means.shape[1]), np.float32) for m in model.members]
    if shift_means:
        features = dict(adapted_features(model, observations, [state]))
        labels = decoder.likely_words(decoder.mean_scores(features.items()), observations.speakers, said)
        trust = np.where(said == UNKNOWN, TRUST_IN_GUESSES, 1).mean()
        for m, member in enumerate(model.members):
            if member.models_its_frames:
                seen = accumulate(member.pool, decoder.chains(m), features[m], labels).gaussians
                shifts[m][:] = trust * _state_shifts(member.pool, seen)

    words = np.where(said == UNKNOWN, alone.argmax(axis=1), said)
    return Profile(
        utterances=len(observations),
        labelled=int(np.sum(said != UNKNOWN)) if shift_means else 0,
        frames=len(observations.sets[0].frames),
        weight=profile_weight(decoder, words),
        model=fingerprint(model),
        state=state,
        shifts=shifts,
    )


def profile_weight(decoder: Decoder, words: np.ndarray) -> float:
    """From 0 to 1: how far utterances of these `words` show a voice."""
    (different,) = variety(words, np.zeros_like(words))
    return min(float(different) / enough_variety(decoder.own_words, decoder.model.decoding.variety), 1.0)


def update(decoder: Decoder, profile: Profile, observations: Observations, said: np.ndarray) -> Profile:
    """The profile after further utterances. Its old speech holds the transforms back, as a prior."""
    model, observations = profile.adapt(decoder.model), observations.together()
    prior_frames = model.decoding.transform_prior_frames + min(profile.frames, MOST_OLD_FRAMES)
    transforms = []
    for m, speech in adapted_features(model, observations, [profile.state]):
        if not model.members[m].models_its_frames:
            transforms.append(profile.state.transforms[m])
            continue
        pool, chains = model.members[m].pool, decoder.chains(m)
        (further,) = estimate_transforms(
            pool, chains, speech, Labels.of(said), aligned_on=speech, prior_frames=prior_frames
        )
        both = further[:, :-1] @ profile.state.transforms[m]
        both[:, -1] += further[:, -1]
        transforms.append(both)
    return replace(
        profile,
        utterances=profile.utterances + len(observations),
        frames=profile.frames + len(observations.sets[0].frames),
        state=SpeakerState(profile.state.scalings, transforms),
    )


def _prior_frames(decoder: Decoder, utterances: int) -> float:
    frames = LEAST_PRIOR_FRAMES * max(FREE_FROM_UTTERANCES / utterances, 1)
    return min(frames, decoder.model.decoding.transform_prior_frames)


def _state_shifts(pool: Pool, seen: Moments) -> np.ndarray:
    """(states, dimensions) the MAP estimate of one shift for all the Gaussians of each state.

    A word that has moved toward the speaker draws utterances from the words that haven't. So the shifts
    are scaled by the share of the states that were heard.
    """
    frames = pool.by_state(seen.count)
    residuals = pool.by_state(seen.sum - seen.count[:, None] * pool.means)
    shifts = residuals / (frames + SHIFT_PRIOR_FRAMES)[:, None]
    shifts[: GENERIC + 1] = 0  # the background belongs to the room of that day
    share_heard = np.mean(frames[GENERIC + 1 :] > HEARD_FRAMES)
    return share_heard * shifts
