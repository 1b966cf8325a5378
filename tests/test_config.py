import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from isoword import shipped
from isoword.config import load_config, save_config, setting_types
from isoword.errors import IsowordError

MINE = {"corpus.data": "recordings"}


def recipe(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "recipe.yaml"
    path.write_bytes(text.encode(encoding))
    return path


def test_the_defaults_are_those_of_default_yaml():
    expected = yaml.safe_load((shipped.CONFIG / "default.yaml").read_text())
    expected["out"] = str(Path.cwd() / "out")
    expected["corpus"]["data"] = str(Path.cwd() / "recordings")
    assert load_config(None, MINE) == expected


def test_every_setting_has_one_default_and_one_type():
    defaults = yaml.safe_load((shipped.CONFIG / "default.yaml").read_text())
    keys = [
        key
        for name, value in defaults.items()
        for key in ([f"{name}.{member}" for member in value] if isinstance(value, dict) else [name])
    ]
    assert sorted(keys) == sorted(setting_types())


@pytest.mark.parametrize("path", sorted(shipped.CONFIG.glob("*.yaml")), ids=lambda path: path.name)
def test_a_shipped_recipe_is_found_from_any_folder(path, tmp_path, monkeypatch):
    expected = load_config(path, {"out": tmp_path, "corpus.train": tmp_path, "corpus.test": tmp_path})
    monkeypatch.chdir(tmp_path)
    found = load_config(Path("config") / path.name, {"out": ".", "corpus.train": ".", "corpus.test": "."})
    assert found == expected


def test_no_corpus_means_the_demo_even_beside_a_folder_called_demo(tmp_path, monkeypatch):
    (tmp_path / "demo" / "train").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    corpus = load_config()["corpus"]
    assert corpus["train"] == str(shipped.PACKAGE / "demo" / "train")
    assert corpus["synthetic"]


def test_the_demo_leaves_no_trace_on_a_users_corpus():
    corpus = load_config(None, MINE)["corpus"]
    assert (corpus["lexicon"], corpus["test"], corpus["synthetic"]) == (None, None, False)


def test_a_users_corpus_replaces_the_recipes_download(tmp_path):
    path = recipe(tmp_path, "corpus: {url: 'https://example.org/a.zip', sha256: '00', pattern: '{word}.wav'}")
    corpus = load_config(path, MINE)["corpus"]
    assert (corpus["url"], corpus["pattern"]) == (None, "{word}.wav")


def test_a_recipes_inputs_lie_beside_it_or_else_in_the_working_directory(tmp_path):
    (tmp_path / "here").mkdir()
    corpus = load_config(recipe(tmp_path, "corpus: {train: here, test: there, lexicon: letters}"))["corpus"]
    assert corpus["train"] == str(tmp_path / "here")
    assert corpus["test"] == str(Path.cwd() / "there")
    assert corpus["lexicon"] == "letters"


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("model.gaussians", "8", 8),
        ("model.gaussians", "Auto", "auto"),
        ("model.silence", "false", False),
        ("model.silence", "Yes", True),
        ("report.sizes", "[75, 150]", [75, 150]),
        ("report.sizes", "75,150", [75, 150]),
        ("report.sizes", "75", [75]),
        ("refine.systems", "[]", []),
        ("refine.systems", "['MMI', mmi]", ["mmi"]),
        ("correction.betas", "1e-2", [0.01]),
        ("corpus.pattern", "{word}_{speaker}.wav", "{word}_{speaker}.wav"),
        ("corpus.pattern", "null", None),
        ("recommended.correction", "none", "none"),
        ("recommended.correction", "sigmoid-0.5", "sigmoid-0.5"),
    ],
)
def test_text_takes_the_settings_type(key, text, expected):
    section, name = key.split(".")
    assert load_config(None, {key: text})[section][name] == expected
    assert load_config(None, {section: {name: text}})[section][name] == expected


def test_yaml_never_guesses_a_type(tmp_path):
    path = recipe(tmp_path, "seed: 010\ncorpus:\n  url: x\n  sha256: 0123e4\n  ignore: [no, 007]\n")
    config = load_config(path)
    assert config["seed"] == 10
    assert (config["corpus"]["sha256"], config["corpus"]["ignore"]) == ("0123e4", ["no", "007"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("model:\r\n  gaussians: 8\r\n", "utf-8-sig"),
        ("model:\n  gaussians: 8\n", "utf-16"),
        ("---\n\nmodel.gaussians: '8'  # dotted\nreport:\n", "utf-8"),
    ],
)
def test_recipes_as_editors_save_them(tmp_path, text, encoding):
    assert load_config(recipe(tmp_path, text, encoding)) == load_config(None, {"model.gaussians": 8})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "model:\n  gausians: 8\n",
            "recipe.yaml:2: unknown setting model.gausians; did you mean model.gaussians?",
        ),
        ("gaussians: 8\n", "recipe.yaml:1: unknown setting gaussians; did you mean model.gaussians?"),
        ("seed: 1\nseed: 2\n", "recipe.yaml:2: seed is set twice"),
        ("seed: 1\nshards: 0\n", "recipe.yaml:2: shards must be a whole number from 1 to 1000, not '0'"),
        ("model:\n\tgaussians: 8\n", "recipe.yaml:2: this isn't valid YAML"),
        ("corpus:\n  pattern: {word}_{take}.wav\n", "put quotes around"),
        ("seed = 1\n", "'setting: value'"),
        ("model: 8\n", "recipe.yaml:1: model is a section"),
    ],
)
def test_a_recipes_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(IsowordError, match=re.escape(message)):
        load_config(recipe(tmp_path, text))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"model.gaussians": True}, "whole number from 1 to 128 or auto"),
        ({"model.gaussians": "2.5"}, "whole number"),
        ({"model.silence": "maybe"}, "true or false"),
        ({"refine.systems": "mle,mpe"}, "each item one of mle, mce"),
        ({"corpus.holdout": 20}, "between 0 and 1"),
        ({"correction.betas": "nan"}, "a number"),
        ({"correction.betas": [1, 0]}, "above 0"),
        ({"recommended.correction": "sigmoid"}, "sigmoid-BETA"),
        ({"recommended.correction": "sigmoid-0"}, "sigmoid-BETA"),
        ({"recommended.correction": "balanced"}, "equally frequent"),
        ({"features.cepstra": 20, "features.mel_bands": 10}, "can't exceed"),
        ({"features.hop_ms": 40}, "can't exceed"),
        ({"corpus.data": "a", "corpus.train": "b"}, "not both"),
        ({"corpus.data": "a", "corpus.test": "b"}, "not both"),
        ({"corpus.test": "b"}, "needs --train"),
        ({"corpus.train": "a", "corpus.split": "folds"}, "use --corpus"),
        ({"corpus.url": "https://example.org/a.zip"}, "checksum"),
        ({"corpus.train": ""}, "corpus.train is empty"),
        ({"out": ""}, "out is empty"),
    ],
)
def test_impossible_settings_are_refused(overrides, message):
    with pytest.raises(IsowordError, match=message):
        load_config(None, overrides)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    name=st.text(st.characters(codec="utf-8", exclude_characters="\0/"), min_size=1, max_size=20),
    betas=st.lists(st.floats(1e-9, 1e9), max_size=3),
)
def test_frozen_settings_read_back_unchanged(tmp_path_factory, name, betas):
    config = load_config(
        None, {"corpus.data": f"/a{name}", "corpus.ignore": [name], "correction.betas": betas}
    )
    path = tmp_path_factory.mktemp("frozen") / "config.yaml"
    save_config(config, path)
    assert load_config(path) == config
