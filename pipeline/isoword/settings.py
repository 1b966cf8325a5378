"""The types of the settings. Their defaults and meanings are in config/default.yaml."""

from typing import Annotated, Literal, TypedDict

Auto = Literal["auto"]
Objective = Literal["mle", "mce", "mmi", "bmmi", "mer"]
# A range in an annotation gives the valid integers.
Count = Annotated[int, range(1, 1_000_001)]


class CorpusSettings(TypedDict):
    train: str | None
    test: str | None
    data: str | None
    lexicon: str | None
    words: str | None
    audio_folder: str | None
    tier: str | None
    noise: str | None
    junk: str | None
    pattern: str | None
    ignore: list[str]
    test_list: str | None
    exclude_list: str | None
    url: str | None
    sha256: str | None
    folder: str | None
    split: Literal["auto", "holdout", "leave-one-out", "folds"]
    folds: Annotated[int, range(2, 1001)]
    holdout: float
    sample_rate: Annotated[int, range(4000, 48_001)] | Auto
    channel: Annotated[int, range(256)] | Literal["mix"]
    kaldi_features: bool
    allow_commands: bool
    skip_bad: bool
    synthetic: bool


class FeatureSettings(TypedDict):
    window_ms: Annotated[int, range(5, 101)]
    hop_ms: Annotated[int, range(2, 51)]
    cepstra: Annotated[int, range(2, 41)] | Auto
    mel_bands: Annotated[int, range(8, 129)] | Auto
    encoder: str | None


class ModelSettings(TypedDict):
    states: Annotated[int, range(1, 101)] | Auto
    gaussians: Annotated[int, range(1, 129)] | Auto
    tied_states: Annotated[int, range(20_001)] | Auto
    silence: bool
    augment: bool


class RefineSettings(TypedDict):
    systems: list[Objective]
    update: Literal["ebw", "gpd"]
    iterations: Annotated[int, range(101)]


class RecommendedSettings(TypedDict):
    system: Literal["sat"] | Objective
    correction: str


class CorrectionSettings(TypedDict):
    biases: list[Literal["sign", "tanh", "atan", "sigmoid", "kl", "pooled", "auto"]]
    betas: list[float]
    balanced: bool
    games: Count
    iterations: Annotated[int, range(1, 101)]
    priors: str | None


class ReportSettings(TypedDict):
    sizes: list[Count] | Auto
    audio_examples: Annotated[int, range(101)]
    spectrograms: Annotated[int, range(101)]


class Config(TypedDict):
    out: str
    seed: Annotated[int, range(2**32)]
    shards: Annotated[int, range(1, 1001)]
    corpus: CorpusSettings
    features: FeatureSettings
    model: ModelSettings
    refine: RefineSettings
    recommended: RecommendedSettings
    correction: CorrectionSettings
    report: ReportSettings
