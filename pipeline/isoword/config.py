"""The settings of a run: the defaults, then a recipe, then overrides."""

import os
import re
from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import Any, cast

import yaml

from isoword import shipped
from isoword.assignments import checked, in_mapping, in_recipe
from isoword.errors import IsowordError
from isoword.files import replacing
from isoword.outputs import Outputs
from isoword.settings import BIASES, Config, declared

LOCAL_CORPUS = ("corpus.train", "corpus.data")
ARCHIVE = ("corpus.url", "corpus.sha256", "corpus.folder")
SPELLINGS = ("corpus.lexicon", "letters")  # which is no file
# A run's folder is known by this line, so it never changes.
HEADER = "# The settings of the last isoword run in this folder. Each run writes this file anew."


def load_config(recipe: Path | None = None, overrides: Mapping[str, object] | None = None) -> Config:
    """The defaults, changed by `recipe` and then by `overrides`, with absolute paths.

    `overrides` has dotted keys, such as {"model.gaussians": 8}, or nested ones. Values may be text.
    With no corpus, the settings are the demo's.
    """
    chosen = _read(shipped.find(recipe)) if recipe else {}
    given = _located(checked(in_mapping(overrides or {})), Path.cwd())
    if any(given.get(key) for key in (*LOCAL_CORPUS, "corpus.url")):
        replaced = [*LOCAL_CORPUS, *ARCHIVE, "corpus.split" if given.get("corpus.train") else "corpus.test"]
        chosen = {key: value for key, value in chosen.items() if key not in replaced}
    chosen |= given
    if not any(chosen.get(key) for key in (*LOCAL_CORPUS, "corpus.url", "corpus.test")):
        chosen = _located(checked(in_recipe(shipped.CONFIG / "demo.yaml")), shipped.PACKAGE) | chosen
    values = {key: copy(setting.default) for key, setting in declared().items()} | chosen
    values["out"] = os.path.abspath(os.path.expanduser(values["out"]))
    _check_together(values)
    config: dict[str, Any] = {}
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        (config.setdefault(section, {}) if section else config)[name] = value
    return cast(Config, config)


def save_config(config: Config, path: Path) -> None:
    """Write `config` as a recipe that gives it back."""
    comments = (
        f"{HEADER}\n# It repeats the run in the folder where it lies. For another folder, give --out.\n"
    )
    with replacing(path) as partial:
        partial.write_text(comments + yaml.safe_dump(config, sort_keys=False, allow_unicode=True), "utf-8")


def is_saved_by_a_run(recipe: Path) -> bool:
    return (
        recipe == Outputs(recipe.parent).config
        and recipe.is_file()
        and HEADER.encode() in recipe.read_bytes().partition(b"\n")[0]
    )


def _read(recipe: Path) -> dict[str, Any]:
    values = _located(checked(in_recipe(recipe)), recipe.parent)
    saved = Path(os.path.realpath(recipe) if recipe.is_symlink() else os.path.abspath(recipe))
    if is_saved_by_a_run(saved) and os.path.isabs(values.get("out", "")):  # a relative one is the user's edit
        return _moved(values, Path(values["out"]), saved.parent)
    return values


def _moved(values: dict[str, Any], old: Path, new: Path) -> dict[str, Any]:
    """The settings of a run whose folder may have moved, taking along the inputs that were kept in it."""
    moved = values | {"out": str(new)}
    for key, value in values.items():
        if declared()[key].is_input and value and Path(value).is_relative_to(old):
            taken_along = new / Path(value).relative_to(old)
            moved[key] = str(taken_along) if taken_along.exists() else value
    return moved


def _located(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With each input's path made absolute. A relative one is looked for in `folder` first."""
    located = dict(values)
    for key, value in values.items():
        may_be_a_name = key == "features.encoder"
        if value and (declared()[key].is_input or may_be_a_name) and (key, value) != SPELLINGS:
            path = Path(os.path.expanduser(value))
            path = folder / path if (folder / path).exists() else shipped.find(path)
            if path.is_dir() or not may_be_a_name:
                located[key] = os.path.abspath(path)
    return located


def _check_together(values: Mapping[str, Any]) -> None:
    """Refuse what the settings' types can't."""
    train, test, data, url = (values[f"corpus.{name}"] for name in ("train", "test", "data", "url"))
    betas, correction = values["correction.betas"], values["recommended.correction"]
    cepstra, bands = values["features.cepstra"], values["features.mel_bands"]
    corrections = ["none", *(bias for bias in BIASES if bias != "sigmoid"), "balanced"]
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
