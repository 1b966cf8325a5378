"""Maximum-likelihood training: from a flat start to tied states with mixtures."""

import logging

import numpy as np

from isoword.features.speech import Speech
from isoword.model.history import Step
from isoword.model.statistics import Moments, moments
from isoword.model.tying import SILENCE
from isoword.settings import ModelSettings
from isoword.training.baum_welch import baum_welch
from isoword.training.clusters import cluster_states
from isoword.training.data import Data, Fit
from isoword.training.mixtures import MOST_GAUSSIANS, share_out, single_gaussians, split
from isoword.training.start import flat_start
from isoword.training.tree import grow_tree

log = logging.getLogger(__name__)

LEAVES = 1.0  # times the square root of the number of frames
LEAST_CLUSTERS = 300  # of whole words' states; a small vocabulary has few sounds to share, and loses by it
GAUSSIANS = 0.25  # a state, times the square root of its number of frames
PASSES = 2  # after each split


class Trainer:
    """The steps of a recipe. Each takes a `Fit` and gives a better one."""

    def __init__(self, settings: ModelSettings, rng: np.random.Generator, *, whole_words: bool) -> None:
        self.settings, self.rng, self.whole_words = settings, rng, whole_words
        self.steps: list[Step] = []
        self._occupancy = np.zeros(0)

    def _tied_states(self, fit: Fit) -> int:
        """How many states tying should leave; 0 for no tying, as for whole words with frames enough."""
        states = self.settings["tied_states"]
        if states == "auto":
            states = round(LEAVES * np.sqrt(len(fit.data.speech.frames)))
            states = max(states, LEAST_CLUSTERS) if self.whole_words else states
        return 0 if self.whole_words and states >= fit.tying.parts[:-1].sum() else states

    def train(self, data: Data, speakers: int) -> Fit:
        phase = "whole words" if self.whole_words else "phones"
        fit = flat_start(data, self.settings, whole_words=self.whole_words)
        if self.whole_words and self._tied_states(fit):
            fit = flat_start(data, self.settings, whole_words=True, tied=True)
        # Silence gets its Gaussians first. Else the words' states would learn the kinds of background.
        targets = np.ones(fit.pool.states, int)
        while 2 * targets[SILENCE] <= min(self._most, len(data.speech)) and self.settings["silence"]:
            targets[SILENCE] *= 2
            fit = self.passes(fit.having(split(fit.pool, targets, self.rng)), 1, phase)
        fit = self.passes(fit, 3, phase)
        if self._tied_states(fit):
            fit = self.restart(self.mix_up(fit, phase, at_most=2), data.speech)
            phase = "tied states"
        # With few speakers, further Gaussians would only learn their voices by heart.
        return self.mix_up(
            fit, phase, at_most=4 + speakers / 2 if self.settings["gaussians"] == "auto" else np.inf
        )

    def passes(self, fit: Fit, count: int, phase: str) -> Fit:
        """Baum-Welch."""
        done = baum_welch(fit, count)
        self.steps += [Step(phase=phase, objective=float(value)) for value in done.monitor_.history]
        self._occupancy = done.occupancy_
        return fit.having(done.pool)

    def mix_up(self, fit: Fit, phase: str, *, at_most: float = np.inf) -> Fit:
        """Double the Gaussians, with some passes between, until the states have their number."""
        fit = self.passes(fit, 1, phase)
        wanted = self.settings["gaussians"]
        speech = self._occupancy[SILENCE + 1 :]
        goal = min(GAUSSIANS * np.sqrt(speech.mean()) if wanted == "auto" else wanted, at_most, self._most)
        size = float(np.median(np.diff(fit.pool.first)))
        while size < goal:
            size = min(2 * size, goal) if 2.5 * size < goal or wanted != "auto" else goal
            targets = (
                share_out(self._occupancy, size) if wanted == "auto" else np.full(fit.pool.states, int(size))
            )
            fit = self.passes(fit.having(split(fit.pool, targets, self.rng)), PASSES, phase)
        fit = self.passes(fit, 1, phase)
        log.info(
            "%s: %d states, %d Gaussians, log-likelihood %.2f a frame",
            *(phase, fit.pool.states, len(fit.pool.state), self.steps[-1]["objective"]),
        )
        return fit

    def restart(self, fit: Fit, speech: Speech, *, vary: bool = False) -> Fit:
        """One Gaussian a state over `speech`, the same frames in any features, from the alignment of `fit`.

        States are tied anew: whole words by clustering, and phones by a tree, partly random with `vary`.
        """
        size, data = len(fit.chains.state), fit.data.seen_as(speech)
        parts = fit.align(
            lambda found: moments(speech.frames, found.frame, found.position, found.weight, size)
        )
        positions, tying = Moments.total(parts, size, speech.dimensions), fit.tying
        if (states := self._tied_states(fit)) and self.whole_words:
            tying = cluster_states(tying, data.words, positions, states, self.rng)
        elif states:
            tying = grow_tree(tying, data.words, positions, states, self.rng if vary else None)
        elif self.whole_words:
            tying = tying.roots()
        chains = tying.chains(data.words)
        return Fit(tying, chains, single_gaussians(positions.merged(chains.state, tying.states)), data)

    @property
    def _most(self) -> int:
        wanted = self.settings["gaussians"]
        return MOST_GAUSSIANS if wanted == "auto" else wanted
