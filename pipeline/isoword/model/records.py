"""Between a model in memory and the records of its file."""

from collections.abc import Callable

import numpy as np

from isoword.features.front_end import front_end_of
from isoword.features.network import Layer, Network
from isoword.features.normalise import Normaliser
from isoword.features.observations import FeatureSet
from isoword.model import schema
from isoword.model.history import Summary
from isoword.model.model import Member, Model
from isoword.model.pool import Pool
from isoword.model.tying import Tying
from isoword.model.verifier import JunkModel, Verifier

Keep = Callable[[str, np.ndarray], schema.ArrayName]
"""Puts an array into the archive under a path, and gives the name that stands for it."""
Fetch = Callable[[schema.ArrayName], np.ndarray]


def _under(folder: str, keep: Keep) -> Keep:
    return lambda path, array: keep(f"{folder}/{path}", array)


def model_record(model: Model, keep: Keep) -> schema.ModelRecord:
    return schema.ModelRecord(
        format=schema.FORMAT,
        feature_sets=[
            _feature_set_record(feature_set, _under(f"feature_sets/{n}", keep))
            for n, feature_set in enumerate(model.feature_sets)
        ],
        members=[
            _member_record(member, _under(f"members/{n}", keep)) for n, member in enumerate(model.members)
        ],
        endpoints=model.endpoints,
        decoding=model.decoding,
        verifier=None
        if model.verifier is None
        else _verifier_record(model.verifier, _under("verifier", keep)),
        vocabulary=model.vocabulary,
        lexicon=model.lexicon,
        spelled=model.spelled,
        channel=model.channel,
        correction=model.correction,
        augmented=model.augmented,
    )


def model_from(record: schema.ModelRecord, summary: Summary, fetch: Fetch) -> Model:
    return Model(
        feature_sets=[_feature_set_from(feature_set, fetch) for feature_set in record.feature_sets],
        members=[_member_from(member, fetch) for member in record.members],
        endpoints=record.endpoints,
        decoding=record.decoding,
        verifier=None if record.verifier is None else _verifier_from(record.verifier, fetch),
        vocabulary=record.vocabulary,
        lexicon=record.lexicon,
        spelled=record.spelled,
        channel=record.channel,
        correction=record.correction,
        augmented=record.augmented,
        steps=summary["steps"],
        unused=summary["unused"],
    )


def _feature_set_record(feature_set: FeatureSet, keep: Keep) -> schema.FeatureSetRecord:
    fields, normaliser, reduction = (
        feature_set.front_end.fields(),
        feature_set.normaliser,
        feature_set.reduction,
    )
    arrays = {key: keep(key, value) for key, value in fields.items() if isinstance(value, np.ndarray)}
    settings = {key: value for key, value in fields.items() if key not in arrays}
    return schema.FeatureSetRecord(
        front_end=schema.FrontEndRecord(feature_set.front_end.kind, settings, arrays),
        reduction=None if reduction is None else keep("reduction", reduction),
        normaliser=schema.NormaliserRecord(
            keep("mean", normaliser.mean), keep("variance", normaliser.variance), normaliser.options
        ),
    )


def _feature_set_from(record: schema.FeatureSetRecord, fetch: Fetch) -> FeatureSet:
    front_end, normaliser = record.front_end, record.normaliser
    arrays = {key: fetch(name) for key, name in front_end.arrays.items()}
    return FeatureSet(
        front_end=front_end_of(front_end.kind, front_end.settings | arrays),
        normaliser=Normaliser(fetch(normaliser.mean), fetch(normaliser.variance), normaliser.options),
        reduction=None if record.reduction is None else fetch(record.reduction),
    )


def _member_record(member: Member, keep: Keep) -> schema.MemberRecord:
    tying = member.tying
    return schema.MemberRecord(
        feature_set=member.feature_set,
        network=_network_record(member.network, _under("network", keep)) if member.network else None,
        matrix=keep("matrix", member.matrix),
        tying=schema.TyingRecord(
            phones=tying.phones,
            parts=keep("tying/parts", tying.parts),
            silence=tying.silence,
            questions=keep("tying/questions", tying.questions),
            nodes=keep("tying/nodes", tying.nodes),
        ),
        pool=_pool_record(member.pool, keep),
        adaptive=member.adaptive,
        weight=member.weight,
    )


def _member_from(record: schema.MemberRecord, fetch: Fetch) -> Member:
    tying = record.tying
    return Member(
        feature_set=record.feature_set,
        network=_network_from(record.network, fetch) if record.network else None,
        matrix=fetch(record.matrix),
        tying=Tying(
            phones=tying.phones,
            parts=fetch(tying.parts),
            silence=tying.silence,
            questions=fetch(tying.questions),
            nodes=fetch(tying.nodes),
        ),
        pool=_pool_from(record.pool, fetch),
        adaptive=record.adaptive,
        weight=record.weight,
    )


def _pool_record(pool: Pool, keep: Keep) -> schema.PoolRecord:
    return schema.PoolRecord(
        state=keep("pool/state", pool.state),
        weights=keep("pool/weights", pool.weights),
        means=keep("pool/means", pool.means),
        variances=keep("pool/variances", pool.variances),
        transitions=keep("pool/transitions", pool.transitions),
    )


def _pool_from(record: schema.PoolRecord, fetch: Fetch) -> Pool:
    return Pool(
        state=fetch(record.state),
        weights=fetch(record.weights),
        means=fetch(record.means),
        variances=fetch(record.variances),
        transitions=fetch(record.transitions),
    )


def _verifier_record(verifier: Verifier, keep: Keep) -> schema.VerifierRecord:
    junk = verifier.junk
    return schema.VerifierRecord(
        weights=keep("weights", verifier.weights),
        centre=keep("centre", verifier.centre),
        adapted_centre=keep("adapted_centre", verifier.adapted_centre),
        rivals=verifier.rivals,
        decibel=verifier.decibel,
        junk=None if junk is None else schema.JunkRecord(junk.member, _pool_record(junk.pool, keep)),
    )


def _verifier_from(record: schema.VerifierRecord, fetch: Fetch) -> Verifier:
    junk = record.junk
    return Verifier(
        weights=fetch(record.weights),
        centre=fetch(record.centre),
        adapted_centre=fetch(record.adapted_centre),
        rivals=record.rivals,
        decibel=record.decibel,
        junk=None if junk is None else JunkModel(junk.member, _pool_from(junk.pool, fetch)),
    )


def _network_record(network: Network, keep: Keep) -> schema.NetworkRecord:
    return schema.NetworkRecord(
        taps=keep("taps", network.taps),
        weights=[keep(f"weights/{n}", layer.weights) for n, layer in enumerate(network.layers)],
        biases=[keep(f"biases/{n}", layer.bias) for n, layer in enumerate(network.layers)],
    )


def _network_from(record: schema.NetworkRecord, fetch: Fetch) -> Network:
    pairs = zip(record.weights, record.biases, strict=True)
    return Network(fetch(record.taps), [Layer(fetch(weights), fetch(bias)) for weights, bias in pairs])
