"""Every setting of a run, with its type, default and meaning.

config/default.yaml shows them to users. After a change here, run scripts/write_default_config.py.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, TypedDict, get_args, is_typeddict

from msgspec import Meta

# The names of the systems and the biases. The command line, the Snakefile and the checks take them from here.
Objective = Literal["mle", "mce", "mmi", "bmmi", "mer"]
System = Literal["sat", Objective]
Adaptation = Literal["none", "fmllr", "single"]
Bias = Literal["sign", "tanh", "atan", "sigmoid", "kl", "pooled", "auto"]

OBJECTIVES: tuple[str, ...] = get_args(Objective)
SYSTEMS: tuple[str, ...] = get_args(System)
ADAPTATIONS: tuple[str, ...] = get_args(Adaptation)
BIASES: tuple[str, ...] = get_args(Bias)

Auto = Literal["auto"]
Text = str | None


@dataclass(eq=False)  # typing hashes its annotations, and a default may be a list
class Setting:
    default: Any
    meaning: str
    is_input: bool = False  # the path of a file or folder that the run reads


def input_path(meaning: str) -> Setting:
    return Setting(None, meaning, is_input=True)


def between(least: int, most: int) -> Meta:
    return Meta(ge=least, le=most)


class CorpusSettings(TypedDict):
    """With no train, data or url, the corpus is the synthetic demo."""

    train: Annotated[Text, input_path("a Kaldi directory, a folder of audio, a table or a label file")]
    test: Annotated[Text, input_path("the same; leave it out to make a model only")]
    data: Annotated[Text, input_path("one corpus to be split (--corpus)")]
    lexicon: Annotated[Text, input_path('a file, or "letters" for spellings; without one, whole-word models')]
    words: Annotated[Text, input_path("a file with the closed list of words that the test chooses among")]
    audio_folder: Annotated[Text, input_path("where the recordings lie, if not beside their labels")]
    tier: Annotated[Text, Setting(None, "the tier that holds the words, in TextGrids and ELAN files")]
    noise: Annotated[Text, input_path("a file or folder of your own noise, for the noisy training copies")]
    junk: Annotated[Text, input_path("a folder of recordings that are no word of the vocabulary")]
    pattern: Annotated[Text, Setting(None, 'how files are named, such as "{word}_{speaker}_{take}.wav"')]
    ignore: Annotated[list[str], Setting([], "glob patterns of files and folders to leave out")]
    test_list: Annotated[Text, Setting(None, "a file in the corpus that lists its test recordings")]
    exclude_list: Annotated[Text, Setting(None, "a file in the corpus that lists recordings to leave out")]
    url: Annotated[Text, Setting(None, "an archive to download when no local corpus is given")]
    sha256: Annotated[Text, Setting(None, "its checksum")]
    folder: Annotated[Text, Setting(None, "the corpus's folder inside the archive")]
    split: Annotated[
        Literal["auto", "holdout", "leave-one-out", "folds"],
        Setting("auto", "auto, holdout, leave-one-out or folds; always by speaker"),
    ]
    folds: Annotated[int, between(2, 1000), Setting(5, "for split: folds")]
    holdout: Annotated[float, Setting(0.2, "the share of speakers to test on, for split: holdout")]
    sample_rate: Annotated[
        Annotated[int, between(4000, 48_000)] | Auto, Setting("auto", "in Hz; all audio is resampled to it")
    ]
    channel: Annotated[
        Annotated[int, between(0, 255)] | Literal["mix"],
        Setting("mix", "mix, or the number of a channel from 0"),
    ]
    kaldi_features: Annotated[bool, Setting(False, "read feats.scp in place of audio")]
    allow_commands: Annotated[bool, Setting(False, 'run the "... |" commands in wav.scp')]
    skip_bad: Annotated[bool, Setting(False, "leave out utterances with problems, and list them")]
    synthetic: Annotated[bool, Setting(False, "label the speech as synthetic in the report")]


class FeatureSettings(TypedDict):
    window_ms: Annotated[int, between(5, 100), Setting(25, "the audio that one frame of MFCCs covers")]
    hop_ms: Annotated[int, between(2, 50), Setting(10, "from one frame to the next")]
    cepstra: Annotated[
        Annotated[int, between(2, 40)] | Auto,
        Setting("auto", "MFCCs a frame, before deltas; auto follows the bands"),
    ]
    mel_bands: Annotated[
        Annotated[int, between(8, 128)] | Auto, Setting("auto", "auto follows the sample rate")
    ]
    encoder: Annotated[
        Text, Setting(None, "whisper-tiny, whisper-base, whisper-small, a hub name or a folder")
    ]


class ModelSettings(TypedDict):
    states: Annotated[
        Annotated[int, between(1, 100)] | Auto,
        Setting("auto", "for each phone, or for each word without a lexicon"),
    ]
    gaussians: Annotated[Annotated[int, between(1, 128)] | Auto, Setting("auto", "for each state")]
    tied_states: Annotated[
        Annotated[int, between(0, 20_000)] | Auto,
        Setting("auto", "states in all; 0 keeps phones context-independent and whole words unshared"),
    ]
    silence: Annotated[bool, Setting(True, "optional silence before and after each word")]
    pitch: Annotated[
        bool | Auto, Setting("auto", "use pitch; auto does if it tells the words apart, as tones do")
    ]
    augment: Annotated[bool, Setting(True, "also train on copies with other voices, noise and echo")]


class RefineSettings(TypedDict):
    systems: Annotated[
        list[Objective], Setting(["mle", "mce", "mmi", "mer"], f"any of {', '.join(OBJECTIVES)}")
    ]
    update: Annotated[
        Literal["ebw", "gpd"], Setting("ebw", "ebw (extended Baum-Welch) or gpd (gradient descent)")
    ]
    iterations: Annotated[int, between(0, 100), Setting(4, "updates of each system")]


class RecommendedSettings(TypedDict):
    system: Annotated[
        System, Setting("sat", f"sat (speaker-adaptive training), or one of {', '.join(OBJECTIVES)}")
    ]
    correction: Annotated[str, Setting("auto", "any bias, or none")]


class CorrectionSettings(TypedDict):
    biases: Annotated[list[Bias], Setting(list(BIASES), "to report beside none")]
    betas: Annotated[list[float], Setting([0.1, 1.0, 10.0, 100.0], "one sigmoid bias for each")]
    balanced: Annotated[
        bool, Setting(False, "declares that the words are equally frequent, and adds that bias")
    ]
    games: Annotated[
        int, between(1, 1_000_000), Setting(1000, "in the tournament of an utterance with a cycle")
    ]
    iterations: Annotated[int, between(1, 100), Setting(4, "of iterated correction, for the report's plot")]
    priors: Annotated[Text, input_path("a table of words and their prior weights; uniform without one")]


class ReportSettings(TypedDict):
    sizes: Annotated[
        list[Annotated[int, between(1, 1_000_000)]] | Auto,
        Setting("auto", "vocabulary sizes, such as [75, 150]"),
    ]
    audio_examples: Annotated[
        int, between(0, 100), Setting(0, "errors to make playable in the page; 0 keeps voices out of it")
    ]
    spectrograms: Annotated[
        int, between(0, 100), Setting(0, "confusions to show as spectrograms in the page")
    ]


class Config(TypedDict):
    out: Annotated[str, Setting("out", "the folder for results")]
    seed: Annotated[int, between(0, 2**32 - 1), Setting(0, "of splits, training, word lists and tournaments")]
    shards: Annotated[
        int,
        between(1, 1000),
        Setting(1, "jobs that features, copies and scoring scatter over; no result depends on it"),
    ]
    corpus: CorpusSettings
    features: FeatureSettings
    model: ModelSettings
    refine: RefineSettings
    recommended: RecommendedSettings
    correction: CorrectionSettings
    report: ReportSettings


@cache
def setting_types() -> dict[str, Any]:
    """The annotation of each dotted key, such as model.gaussians."""
    return dict(_annotations(Config))


@cache
def declared() -> dict[str, Setting]:
    """The default and meaning of each dotted key."""
    return {key: get_args(annotation)[-1] for key, annotation in setting_types().items()}


def value_of(config: Config, key: str) -> Any:
    """The value of a dotted key, or a whole section."""
    value: Any = config
    for name in key.split("."):
        value = value[name]
    return value


def _annotations(section: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, annotation in section.__annotations__.items():
        if is_typeddict(annotation):
            yield from _annotations(annotation, f"{name}.")
        else:
            yield prefix + name, annotation
