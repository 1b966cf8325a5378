"""The settings of a run: the defaults, then a recipe, then overrides, checked in one place."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast, get_args, get_type_hints, is_typeddict

import yaml

from isoword import shipped
from isoword.coercion import coerce, describe, nearest
from isoword.errors import IsowordError
from isoword.files import replacing
from isoword.settings import Config

LOCAL_CORPUS = ("corpus.train", "corpus.data")
ARCHIVE = ("corpus.url", "corpus.sha256", "corpus.folder")
PATHS = (
    *LOCAL_CORPUS,
    "corpus.test",
    "corpus.lexicon",
    "corpus.words",
    "corpus.audio_folder",
    "corpus.noise",
    "corpus.junk",
    "correction.priors",
)
HEADER = "# The settings of the last isoword run in this folder. Each run writes this file anew.\n"


class Entry(NamedTuple):
    key: str
    value: object
    origin: str = ""  # "file:line: ", for messages


def load_config(recipe: Path | None = None, overrides: Mapping[str, object] | None = None) -> Config:
    """The defaults, changed by `recipe` and then by `overrides`, with absolute paths.

    `overrides` has dotted keys, such as {"model.gaussians": 8}, or nested ones. Values may be text.
    With no corpus, the settings are the demo's.
    """
    chosen = _read(shipped.find(recipe)) if recipe else {}
    given = _checked(_flatten(overrides or {}), folder=Path.cwd())
    if any(given.get(key) for key in (*LOCAL_CORPUS, "corpus.url")):
        replaced = [*LOCAL_CORPUS, *ARCHIVE, "corpus.split" if given.get("corpus.train") else "corpus.test"]
        chosen = {key: value for key, value in chosen.items() if key not in replaced}
    chosen |= given
    if not any(chosen.get(key) for key in (*LOCAL_CORPUS, "corpus.url", "corpus.test")):
        chosen = _read(shipped.CONFIG / "demo.yaml", folder=shipped.PACKAGE) | chosen
    values = _read(shipped.CONFIG / "default.yaml") | chosen
    _check_together(values)
    config: dict[str, Any] = {}
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        (config.setdefault(section, {}) if section else config)[name] = value
    return cast(Config, config)


def save_config(config: Config, path: Path) -> None:
    """Write `config` as a recipe that gives it back."""
    text = HEADER + yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")


@cache
def setting_types() -> dict[str, Any]:
    """The annotation of each dotted key."""
    types: dict[str, Any] = {}
    for name, kind in get_type_hints(Config, include_extras=True).items():
        if is_typeddict(kind):
            members = get_type_hints(kind, include_extras=True)
            types |= {f"{name}.{member}": members[member] for member in members}
        else:
            types[name] = kind
    return types


def _read(recipe: Path, *, folder: Path | None = None) -> dict[str, Any]:
    """The settings in a YAML file. Values are read as text, so YAML never guesses a type."""
    try:
        root = yaml.compose(recipe.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except IsADirectoryError:
        raise IsowordError(f"{recipe} is a folder, not a recipe; did you mean --corpus {recipe}?") from None
    except OSError as error:
        raise IsowordError(f"{recipe}: can't read this recipe: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "Indent with spaces, and put quotes around a value that starts with {, [ or *."
        raise IsowordError(f"{recipe}:{line}: this isn't valid YAML: {error.problem}. {hint}") from None
    except yaml.YAMLError:
        raise IsowordError(f"{recipe}: a recipe must be YAML text, saved as UTF-8") from None
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise IsowordError(f"{recipe}:{root.start_mark.line + 1}: a recipe's lines read 'setting: value'")
    return _checked(_entries(root, recipe), folder=folder or recipe.parent)


def _entries(mapping: yaml.MappingNode, recipe: Path, prefix: str = "") -> Iterator[Entry]:
    for name, node in mapping.value:
        key, origin = f"{prefix}{name.value}", f"{recipe}:{name.start_mark.line + 1}: "
        if isinstance(node, yaml.MappingNode) and not prefix and key not in setting_types():
            yield from _entries(node, recipe, f"{key}.")
        elif node.value != "" or key in setting_types():  # else a section with nothing in it
            yield Entry(key, yaml.BaseLoader("").construct_object(node), origin)


def _flatten(mapping: Mapping[str, object], prefix: str = "") -> Iterator[Entry]:
    for name, value in mapping.items():
        if isinstance(value, Mapping) and f"{prefix}{name}" not in setting_types():
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield Entry(f"{prefix}{name}", value)


def _checked(entries: Iterator[Entry], *, folder: Path) -> dict[str, Any]:
    """The entries' values in their settings' types. A relative input is looked for in `folder` first."""
    types = setting_types()
    values: dict[str, Any] = {}
    problems = []
    for key, value, origin in entries:
        if members := [known for known in types if known.startswith(f"{key}.")]:
            problems.append(f"{origin}{key} is a section; set one of {', '.join(members)}")
        elif key in ("out", *PATHS) and value == "" and not origin:  # as from an unset shell variable
            problems.append(f"{key} is empty")
        elif key not in types:
            namesakes = [known for known in types if known.endswith("." + key.rpartition(".")[2])]
            problems.append(
                f"{origin}unknown setting {key}; did you mean {nearest(key, namesakes or types)}?"
            )
        elif key in values:
            problems.append(f"{origin}{key} is set twice")
        else:
            try:
                values[key] = _absolute(key, coerce(value, types[key]), folder)
            except ValueError:
                problems.append(f"{origin}{key} must be {describe(types[key])}, not {value!r}")
    if problems:
        raise IsowordError("\n".join(problems))
    return values


def _absolute(key: str, value: Any, folder: Path) -> Any:
    if key == "features.encoder" and value:
        local = [place / os.path.expanduser(value) for place in (folder, Path.cwd())]
        return next((os.path.abspath(path) for path in local if path.is_dir()), value)
    if key not in ("out", *PATHS) or value is None or (key, value) == ("corpus.lexicon", "letters"):
        return value
    if not value:
        raise ValueError(value)
    path = Path(os.path.expanduser(value))
    if key in PATHS:
        path = folder / path if (folder / path).exists() else shipped.find(path)
    return os.path.abspath(path)


def _check_together(values: Mapping[str, Any]) -> None:
    """Refuse what the settings' types can't."""
    train, test, data, url = (values[f"corpus.{name}"] for name in ("train", "test", "data", "url"))
    betas, correction = values["correction.betas"], values["recommended.correction"]
    cepstra, bands = values["features.cepstra"], values["features.mel_bands"]
    biases = get_args(get_args(setting_types()["correction.biases"])[0])
    corrections = ["none", *(bias for bias in biases if bias != "sigmoid"), "balanced"]
    is_sigmoid = re.fullmatch(r"sigmoid-(?=.*[1-9])\d+(\.\d*[1-9])?", correction)
    rules = [
        (data and (train or test), "give either --corpus (corpus.data), or --train and --test, not both"),
        (test and not train and not data, "--test (corpus.test) needs --train (corpus.train)"),
        (url and (train or data), "give either corpus.url or a local corpus, not both"),
        (url and not values["corpus.sha256"], "corpus.url needs its archive's checksum in corpus.sha256"),
        (
            train and values["corpus.split"] != "auto" and not test,
            f"corpus.split is {values['corpus.split']}, but --train is never split; use --corpus",
        ),
        (
            not 0 < values["corpus.holdout"] < 1,
            f"corpus.holdout is a share between 0 and 1, such as 0.2, not {values['corpus.holdout']:g}",
        ),
        (any(beta <= 0 for beta in betas), f"correction.betas must be above 0, not {betas}"),
        (
            correction not in corrections and not is_sigmoid,
            f"recommended.correction must be one of {', '.join(corrections)}, or sigmoid-BETA such as "
            f"sigmoid-0.1 or sigmoid-10, not {correction!r}",
        ),
        (
            correction == "balanced" and not values["correction.balanced"],
            "recommended.correction: balanced needs correction.balanced: true, which declares that the "
            "words are equally frequent",
        ),
        (
            "auto" not in (cepstra, bands) and cepstra > bands,
            f"features.cepstra ({cepstra}) can't exceed features.mel_bands ({bands})",
        ),
        (
            values["features.hop_ms"] > values["features.window_ms"],
            "features.hop_ms can't exceed features.window_ms, or some audio would go unheard",
        ),
    ]
    if problems := [message for broken, message in rules if broken]:
        raise IsowordError("\n".join(problems))
