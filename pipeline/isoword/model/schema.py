"""What model.json holds, key by key. docs/formats.md describes it for users.

The names here are a promise. To change one, or how a value is used, raise FORMAT and add a migration.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from isoword.features.endpoints import EndpointOptions
from isoword.features.normalise import NormaliserOptions
from isoword.model.options import DecodingOptions

FORMAT = 2

ArrayName = str
"""The name of a .npy file in the archive."""
Index = Annotated[int, Meta(ge=0)]


class Record(Struct, forbid_unknown_fields=True):
    pass


class FrontEndRecord(Record):
    kind: str
    settings: dict[str, Any]
    arrays: dict[str, ArrayName]


class NormaliserRecord(Record):
    mean: ArrayName
    variance: ArrayName
    options: NormaliserOptions


class FeatureSetRecord(Record):
    front_end: FrontEndRecord
    reduction: ArrayName | None
    normaliser: NormaliserRecord


class TyingRecord(Record):
    phones: list[str]
    parts: ArrayName
    silence: bool
    questions: ArrayName
    nodes: ArrayName


class PoolRecord(Record):
    state: ArrayName
    weights: ArrayName
    means: ArrayName
    variances: ArrayName
    transitions: ArrayName


class NetworkRecord(Record):
    taps: ArrayName
    weights: list[ArrayName]
    biases: list[ArrayName]


class MemberRecord(Record):
    feature_set: Index
    network: NetworkRecord | None
    matrix: ArrayName
    tying: TyingRecord
    pool: PoolRecord
    adaptive: bool
    weight: Annotated[float, Meta(gt=0)]


class JunkRecord(Record):
    member: Index
    pool: PoolRecord


class VerifierRecord(Record):
    weights: ArrayName
    centre: ArrayName
    adapted_centre: ArrayName
    rivals: list[str]
    decibel: Annotated[float, Meta(gt=0)]
    junk: JunkRecord | None


class ModelRecord(Record):
    format: int
    feature_sets: Annotated[list[FeatureSetRecord], Meta(min_length=1)]
    members: Annotated[list[MemberRecord], Meta(min_length=1)]
    endpoints: EndpointOptions
    decoding: DecodingOptions
    verifier: VerifierRecord | None
    vocabulary: Annotated[list[str], Meta(min_length=1)]
    lexicon: dict[str, list[tuple[str, ...]]] | None
    spelled: bool
    channel: Index | Literal["mix"]
    correction: str
    augmented: bool
