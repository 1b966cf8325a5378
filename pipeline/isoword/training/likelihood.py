"""Maximum-likelihood training: from a flat start to tied states with mixtures."""

import logging

import numpy as np

from isoword.model.history import Step
from isoword.model.statistics import Moments
from isoword.model.tying import SILENCE, Tying
from isoword.settings import ModelSettings
from isoword.training.aligned import AlignedSet
from isoword.training.baum_welch import baum_welch
from isoword.training.clusters import cluster_states
from isoword.training.data import TrainingSet, WordModels
from isoword.training.mixtures import MOST_GAUSSIANS, share_out, single_gaussians, split
from isoword.training.start import flat_start, untied_states
from isoword.training.tree import grow_tree
from isoword.training.variances import VARIANCE_FLOOR

log = logging.getLogger(__name__)

# Sizes grow with the square root of the data, as the error of an estimate falls.
STATES_PER_ROOT_FRAME = 1.0  # tied states, against the number of training frames
GAUSSIANS_PER_ROOT_FRAME = 0.25  # of a state, against the number of its frames
LEAST_CLUSTERS = 300  # of whole words' states; a small vocabulary has few sounds to share, and loses by it

# With few speakers, further Gaussians in a state of the base model would only learn their voices by heart.
BASE_GAUSSIANS = 4
BASE_GAUSSIANS_PER_SPEAKER = 0.5

GAUSSIANS_BEFORE_TYING = 2  # enough for an alignment to tie states on
FLAT_START_PASSES = 3
PASSES_AFTER_SPLIT = 2
LAST_SPLIT_RATIO = 2.5  # this near to the goal, one split goes all the way and saves a round of passes


class Trainer:
    """The steps of a recipe. Each takes word models and gives better ones."""

    def __init__(
        self,
        settings: ModelSettings,
        rng: np.random.Generator,
        *,
        whole_words: bool,
        states_per_root_frame: float = STATES_PER_ROOT_FRAME,
        variance_floor: float = VARIANCE_FLOOR,
    ) -> None:
        self.settings, self.rng, self.whole_words = settings, rng, whole_words
        self.states_per_root_frame, self.variance_floor = states_per_root_frame, variance_floor
        self.steps: list[Step] = []
        self.occupancy = np.zeros(0)  # of each state, in the latest pass

    def from_flat_start(self, data: TrainingSet, speakers: int) -> WordModels:
        """The base model's recipe."""
        phase = "whole words" if self.whole_words else "phones"
        tying = untied_states(data, self.settings, whole_words=self.whole_words)
        if self.whole_words and self._tied_states(tying, data):
            tying = untied_states(data, self.settings, whole_words=True, to_be_tied=True)
        models = self._grow_silence(flat_start(data, tying), phase)
        models = self.passes(models, FLAT_START_PASSES, phase)
        if self._tied_states(tying, data):
            models = self.mix_up(models, phase, at_most=GAUSSIANS_BEFORE_TYING)
            models = self.restart(tying, data, AlignedSet.by(models).moments())
            phase = "tied states"
        if self.settings["gaussians"] == "auto":
            return self.mix_up(models, phase, at_most=BASE_GAUSSIANS + BASE_GAUSSIANS_PER_SPEAKER * speakers)
        return self.mix_up(models, phase)

    def passes(self, models: WordModels, count: int, phase: str) -> WordModels:
        """Baum-Welch."""
        done = baum_welch(models, count, self.variance_floor)
        self.steps += [Step(phase=phase, objective=float(value)) for value in done.monitor_.history]
        self.occupancy = done.occupancy_
        return models.with_pool(done.pool)

    def mix_up(
        self, models: WordModels, phase: str, *, at_most: float = np.inf, passes: int = PASSES_AFTER_SPLIT
    ) -> WordModels:
        """Double the Gaussians, with so many passes between, until the states have their number."""
        models = self.passes(models, 1, phase)
        sized_by_data = self.settings["gaussians"] == "auto"
        goal = min(at_most, self._most_gaussians)
        if sized_by_data:
            frames_a_state = self.occupancy[SILENCE + 1 :].mean()
            goal = min(goal, GAUSSIANS_PER_ROOT_FRAME * np.sqrt(frames_a_state))
        size = float(np.median(np.diff(models.pool.first)))
        while size < goal:
            if sized_by_data:
                size = 2 * size if LAST_SPLIT_RATIO * size < goal else goal
                targets = share_out(self.occupancy, size)
            else:
                size = min(2 * size, goal)
                targets = np.full(models.pool.states, int(size))
            models = self.passes(self._split(models, targets), passes, phase)
        models = self.passes(models, 1, phase)
        log.info(
            "%s: %d states, %d Gaussians, log-likelihood %.2f a frame",
            *(phase, models.pool.states, len(models.pool.state), self.steps[-1]["objective"]),
        )
        return models

    def restart(
        self, tying: Tying, data: TrainingSet, positions: Moments, *, vary: bool = False
    ) -> WordModels:
        """One Gaussian a state, from the frames at each position of the words' chains.

        States are tied anew: whole words by clustering, and phones by a tree, partly random with `vary`.
        """
        tying = self._tie(tying, data, positions, vary)
        chains = tying.chains(data.words)
        return WordModels(tying, chains, single_gaussians(positions.merged(chains.state, tying.states)), data)

    def _tie(self, tying: Tying, data: TrainingSet, positions: Moments, vary: bool) -> Tying:
        states = self._tied_states(tying, data)
        if not states:
            return tying.roots() if self.whole_words else tying
        if self.whole_words:
            return cluster_states(tying, data.words, positions, states, self.rng)
        return grow_tree(tying, data.words, positions, states, self.rng if vary else None)

    def _tied_states(self, tying: Tying, data: TrainingSet) -> int:
        """How many states tying should leave; 0 for no tying, as for whole words with frames enough."""
        states = self.settings["tied_states"]
        if states == "auto":
            states = round(self.states_per_root_frame * np.sqrt(len(data.speech.frames)))
            if self.whole_words:
                states = max(states, LEAST_CLUSTERS)
        if self.whole_words and states >= tying.parts[:-1].sum():
            return 0
        return states

    def _grow_silence(self, models: WordModels, phase: str) -> WordModels:
        """Silence gets its Gaussians first. Else the words' states would learn the kinds of background."""
        if not self.settings["silence"]:
            return models
        targets = np.ones(models.pool.states, int)
        while 2 * targets[SILENCE] <= min(self._most_gaussians, len(models.data.speech)):
            targets[SILENCE] *= 2
            models = self.passes(self._split(models, targets), 1, phase)
        return models

    def _split(self, models: WordModels, targets: np.ndarray) -> WordModels:
        return models.with_pool(split(models.pool, targets, self.rng))

    @property
    def _most_gaussians(self) -> int:
        wanted = self.settings["gaussians"]
        return MOST_GAUSSIANS if wanted == "auto" else wanted
