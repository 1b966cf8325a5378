"""Baum-Welch through hmmlearn: its loop, monitor, priors and M-step, over our batched E-step."""

import numpy as np
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import GMMHMM

from isoword.model.pool import Pool
from isoword.training.data import WordModels
from isoword.training.variances import TINY, VARIANCE_FLOOR, VARIANCE_PRIOR_FRAMES, pooled_variance

WEIGHT_PRIOR_FRAMES = 1.0  # for each Gaussian


class _Monitor(ConvergenceMonitor):
    def report(self, log_prob: float) -> None:
        """Record without a warning: under priors, the likelihood alone may dip once it has converged."""
        self.history.append(log_prob)
        self.iter += 1


class PoolTrainer(GMMHMM):
    """A `GMMHMM` whose states are the whole pool. Row s of `transmat_` holds state s's stay, next and skip.

    hmmlearn gives all states as many Gaussians, and padding them to silence's would fill the memory. So each
    Gaussian has a row of its own, and meets the rest of its state in the total that divides its weight.
    """

    def __init__(self, job: WordModels, n_iter: int, variance_floor: float) -> None:
        self.variance_floor = variance_floor
        self.job, self.start = job, (start := job.pool)
        self.n_features = start.means.shape[1]
        self.weights_, self.means_ = start.weights[:, None], start.means[:, None]
        self.covars_, self.transmat_ = start.variances[:, None], start.transitions
        super().__init__(
            *self.weights_.shape,
            covariance_type="diag",
            params="tmcw",
            init_params="",
            n_iter=n_iter,
            tol=-np.inf,
            transmat_prior=1 + np.array([3.0, 1.0, 0.1]),
            weights_prior=np.full(self.weights_.shape, 1 + WEIGHT_PRIOR_FRAMES),
            means_weight=np.full(self.weights_.shape, TINY),
            covars_prior=np.array((VARIANCE_PRIOR_FRAMES - 3) / 2),
        )
        self.monitor_ = _Monitor(self.tol, n_iter, verbose=False)

    @property
    def pool(self) -> Pool:
        return Pool(
            self.start.state, self.weights_[:, 0], self.means_[:, 0], self.covars_[:, 0], self.transmat_
        )

    def _init(self, X: np.ndarray, lengths: object = None) -> None:
        """hmmlearn's start, by k-means, ignores time. `start` stands in for it."""

    def _check(self) -> None:
        """hmmlearn's checks want a square `transmat_`."""

    def _do_estep(self, X: np.ndarray, lengths: object) -> tuple[dict, float]:
        found = self.job.with_pool(self.pool).statistics()
        gaussians, siblings = found.gaussians, np.diff(self.start.first) - 1
        self.frames_ = max(gaussians.count.sum(), 1)
        self.occupancy_ = self.start.by_state(gaussians.count)
        self.pooled_variance_ = pooled_variance(gaussians)
        self.means_prior, self.covars_weight = self.means_, VARIANCE_PRIOR_FRAMES / 2 * self.pooled_variance_
        stats = {
            "trans": found.transitions,
            "post_sum": (self.occupancy_ + WEIGHT_PRIOR_FRAMES * siblings)[self.start.state],
            "post_mix_sum": gaussians.count[:, None],
            "m_n": gaussians.sum[:, None] + TINY * self.means_,
            "c_n": gaussians.scatter[:, None],  # about the new mean, where hmmlearn's is about the old one
        }
        return stats, found.loglik[np.isfinite(found.loglik)].sum() / self.frames_

    def _do_mstep(self, stats: dict) -> None:
        super()._do_mstep(stats)
        np.maximum(self.covars_, self.variance_floor * self.pooled_variance_, out=self.covars_)


def baum_welch(start: WordModels, passes: int, variance_floor: float = VARIANCE_FLOOR) -> PoolTrainer:
    """Run some passes. The result has `pool`, `occupancy_`, and the log-likelihood a frame in `monitor_`."""
    trainer = PoolTrainer(start, passes, variance_floor)
    return trainer.fit(start.data.speech[0])  # the E-step reads all frames, in place
