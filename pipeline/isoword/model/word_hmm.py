"""One word as an hmmlearn model of its own."""

import numpy as np
from hmmlearn.hmm import GMMHMM

from isoword.model.chains import Chains
from isoword.model.pool import NEXT, SKIP, STAY, Pool


class WordHMM(GMMHMM):
    """hmmlearn's `GMMHMM`, but an utterance must end in one of the states `final_`.

    The last state is an absorbing exit that takes the probability of moving past the end of the word. It
    is never final, so `score` and `decode` never use it, and a `sample` has ended once it gets there.
    """

    final_: np.ndarray

    def _compute_log_likelihood(self, X: np.ndarray) -> np.ndarray:
        loglik = super()._compute_log_likelihood(X)
        loglik[-1, ~self.final_] = -np.inf
        return loglik

    def _compute_log_weighted_gaussian_densities(self, X: np.ndarray, i_comp: int) -> np.ndarray:
        with np.errstate(divide="ignore"):  # states with fewer Gaussians are padded with weight 0
            return super()._compute_log_weighted_gaussian_densities(X, i_comp)


def word_hmm(pool: Pool, chains: Chains, word: int) -> WordHMM:
    words, state, depth, start, final = chains.positions
    own = slice(words[word], words[word + 1])
    state, depth, size = state[own], depth[own], own.stop - own.start
    transitions = np.zeros((size + 1, size + 1))
    transitions[size, size] = 1
    for n in range(size):
        for move in (STAY, NEXT, SKIP):
            inside = n + move < size and depth[n + move] >= move
            transitions[n, n + move if inside else size] += pool.transitions[state[n], move]

    state = np.append(state, state[-1])
    mixtures = np.diff(pool.first)[state].max()
    hmm = WordHMM(n_components=size + 1, n_mix=mixtures, covariance_type="diag", init_params="")
    hmm.n_features = pool.means.shape[1]
    hmm.startprob_ = np.append(np.exp2(start[own].astype(float)), 0)
    hmm.startprob_ /= hmm.startprob_.sum()
    hmm.transmat_, hmm.final_ = transitions, np.append(final[own], False)
    hmm.weights_ = pool.padded(pool.weights)[state, :mixtures]
    hmm.means_ = pool.padded(pool.means)[state, :mixtures]
    hmm.covars_ = pool.padded(pool.variances, 1.0)[state, :mixtures]
    return hmm
