"""The kernels trust their indexes, so a file's arrays must agree with each other before any is used."""

import numpy as np

from isoword.features.network import Network
from isoword.features.observations import FeatureSet
from isoword.features.products import WIDTH_STEP
from isoword.model.model import Member, Model
from isoword.model.pool import Pool
from isoword.model.tying import NEIGHBOURS, Tying
from isoword.model.verifier import MEASURES, JunkModel, Verifier

SUM_TOLERANCE = 1e-3  # of probabilities that should add up to 1


def validate(model: Model) -> None:
    """Raises ValueError, which names the part that is damaged."""
    for feature_set in model.feature_sets:
        _require(_sound_feature_set(feature_set), "feature set")
    _require(model.feature_sets[0].reduction is None, "feature set")
    _require(not all(member.adaptive for member in model.members), "list of members")
    _require(model.decoding.scale > 0, "scale")
    if model.verifier is not None:
        _require(_sound_verifier(model.verifier, model.members), "verifier")
    for member in model.members:
        _require(member.feature_set < len(model.feature_sets), "list of members")
        _require(_sound_pool(member.pool), "pool of states")
        _require(_sound_tying(member.tying, member.pool.states), "tying of states")
        inputs = len(model.feature_sets[member.feature_set].normaliser.mean)
        if member.network:
            _require(_sound_network(member.network, inputs), "network")
            inputs = member.network.dimensions
        _require(_sound_matrix(member, inputs), "matrix")


def _require(sound: bool | np.bool_, part: str) -> None:
    if not sound:
        raise ValueError(f"its {part} is inconsistent")


def _sound_feature_set(feature_set: FeatureSet) -> bool:
    width, normaliser = feature_set.front_end.dimensions, feature_set.normaliser
    if feature_set.reduction is not None:
        if feature_set.reduction.shape[1:] != (width + 1,):
            return False
        width = len(feature_set.reduction)
    return normaliser.mean.shape == normaliser.variance.shape == (width,) and bool(
        normaliser.variance.min() > 0
    )


def _sound_network(network: Network, inputs: int) -> bool:
    width = network.taps.size * inputs
    for weights, bias in network.layers:
        if weights.shape != (width, *bias.shape) or bias.size % WIDTH_STEP:
            return False
        width = bias.size
    return network.taps.ndim == 1 and network.taps.dtype.kind == "i" and len(network.layers) > 0


def _sound_matrix(member: Member, inputs: int) -> bool:
    if member.matrix.ndim != 2 or len(member.matrix) != member.pool.means.shape[1]:
        return False
    span, spare = divmod(member.matrix.shape[1] - 1, inputs)
    return span % 2 == 1 and spare == 0


def _sound_pool(pool: Pool) -> bool:
    gaussians = pool.state.size
    return bool(
        pool.state.dtype.kind == "i"
        and pool.state.shape == pool.weights.shape == (gaussians,)
        and pool.means.ndim == 2
        and pool.means.shape == pool.variances.shape == (gaussians, pool.means.shape[1])
        and pool.transitions.shape[1:] == (3,)
        and np.array_equal(np.unique(pool.state), np.arange(pool.states))
        and (np.diff(pool.state) >= 0).all()
        and all((values > 0).all() for values in (pool.weights, pool.variances, pool.transitions))
        and np.allclose(pool.by_state(pool.weights), 1, atol=SUM_TOLERANCE)
        and np.allclose(pool.transitions.sum(axis=1), 1, atol=SUM_TOLERANCE)
    )


def _sound_tying(tying: Tying, states: int) -> bool:
    nodes, phones = tying.nodes, len(tying.phones)
    if not (
        nodes.dtype.kind == tying.parts.dtype.kind == "i"
        and nodes.shape[1:] == (4,)
        and tying.parts.shape == (phones + 1,)
        and tying.questions.shape[1:] == (phones + 2,)
        and len(set(tying.phones)) == phones
        and (tying.parts > 0).all()
        and tying.parts.max() <= len(nodes)
        and 2 + tying.parts[:-1].sum() <= len(nodes)
    ):
        return False
    is_leaf = nodes[:, 0] < 0
    leaves, asking = nodes[is_leaf], nodes[~is_leaf]
    children = asking[:, 2:]
    return bool(
        np.isin(leaves[:, 1], np.arange(states)).all()
        and (asking[:, 0] < len(NEIGHBOURS)).all()
        and np.isin(asking[:, 1], np.arange(len(tying.questions))).all()
        and (children > np.flatnonzero(~is_leaf)[:, None]).all()  # so that every walk ends
        and (children < len(nodes)).all()
    )


def _sound_verifier(verifier: Verifier, members: list[Member]) -> bool:
    return (
        verifier.weights.shape[1:] == (len(MEASURES) + 1,)
        and len(verifier.weights) > 0
        and verifier.centre.shape == verifier.adapted_centre.shape == (len(MEASURES),)
        and (verifier.junk is None or _sound_junk(verifier.junk, members))
    )


def _sound_junk(junk: JunkModel, members: list[Member]) -> bool:
    if junk.member >= len(members):
        return False
    member = members[junk.member]
    same_features = junk.pool.means.shape[1:] == member.pool.means.shape[1:]
    return member.models_its_frames and not member.adaptive and same_features and _sound_pool(junk.pool)
