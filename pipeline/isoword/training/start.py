"""The flat start: each utterance's loud part is spread evenly over its word's states."""

import numpy as np

from isoword.features.endpoints import loud_frames
from isoword.features.speech import Speech, ranges
from isoword.model.statistics import Moments, moments
from isoword.model.tying import SILENCE, Tying
from isoword.settings import ModelSettings
from isoword.training.data import TrainingSet, WordModels
from isoword.training.mixtures import single_gaussians

FRAMES_A_PHONE_STATE = 1.9
FRAMES_A_WORD_STATE = 3.2
FRAMES_A_TIED_WORD_STATE = 2.2  # shared states have frames enough to be shorter
MOST_PHONE_STATES, MOST_WORD_STATES = 6, 60


def _spoken(speech: Speech, silence: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each utterance's first loud frame, and the frames from there to its last. Without silence, all."""
    if not silence:
        return speech.bounds[:-1], speech.lengths
    loud = np.flatnonzero(loud_frames(speech))
    edges = np.searchsorted(loud, speech.bounds)
    return loud[edges[:-1]], loud[edges[1:] - 1] + 1 - loud[edges[:-1]]


def _parts(data: TrainingSet, spoken: np.ndarray, phones: int, whole_words: bool, tied: bool) -> np.ndarray:
    """How many states each phone gets, from how long it takes to say."""
    if whole_words:  # a word with few examples is drawn toward the typical length
        total = np.bincount(data.word, np.log(spoken)) + 2 * np.log(np.median(spoken))
        frames = np.exp(total / (np.bincount(data.word) + 2))
        states = frames / (FRAMES_A_TIED_WORD_STATE if tied else FRAMES_A_WORD_STATE)
        return np.clip(np.round(states), 3, MOST_WORD_STATES).astype(int)
    frames = np.median(spoken / np.array([len(ways[0]) for ways in data.words])[data.word])
    return np.full(phones, np.clip(round(frames / FRAMES_A_PHONE_STATE), 2, MOST_PHONE_STATES))


def untied_states(
    data: TrainingSet, settings: ModelSettings, *, whole_words: bool, to_be_tied: bool = False
) -> Tying:
    """The phones or whole words of the data, each with its number of states."""
    _, spoken = _spoken(data.speech, settings["silence"])
    phones = list(dict.fromkeys(phone for ways in data.words for way in ways for phone in way))
    states = settings["states"]
    parts = (
        _parts(data, spoken, len(phones), whole_words, to_be_tied)
        if states == "auto"
        else np.full(len(phones), states)
    )
    return Tying.untied(phones, parts, silence=settings["silence"])


def flat_start(data: TrainingSet, tying: Tying) -> WordModels:
    speech = data.speech
    first, spoken = _spoken(speech, tying.silence)
    chains = tying.chains(data.words)
    ways = np.bincount(chains.word)[data.word]  # utterances take turns among a word's pronunciations
    chain = np.searchsorted(chains.word, data.word) + np.arange(len(speech)) % ways
    begin, size = chains.bounds[chain] + tying.silence, np.diff(chains.bounds)[chain] - 2 * tying.silence
    rows, utterance = ranges(first, spoken), np.repeat(np.arange(len(speech)), spoken)
    state = np.full(len(speech.frames), SILENCE, np.int32)
    state[rows] = chains.state[
        begin[utterance] + (rows - first[utterance]) * size[utterance] // spoken[utterance]
    ]
    everything = np.arange(len(state), dtype=np.int32)
    spread = moments(speech.frames, everything, state, np.ones(len(state), np.float32), tying.states)
    return WordModels(
        tying, chains, single_gaussians(Moments.total([spread], tying.states, speech.dimensions)), data
    )
