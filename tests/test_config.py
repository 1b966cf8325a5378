import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from isoword import shipped
from isoword.config import load_config, save_config
from isoword.errors import IsowordError
from isoword.settings import BIASES, OBJECTIVES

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


def test_default_yaml_is_written_from_the_declarations():
    script = runpy.run_path(shipped.ROOT / "scripts/write_default_config.py")
    assert (shipped.CONFIG / "default.yaml").read_text() == script["text"](), "run that script"


def test_each_named_objective_and_bias_exists():
    from isoword.decoding.correction import correct
    from isoword.training.objectives import objective_named

    g = np.array([[0.0, -5.0], [-9.0, 0.0]])
    for name in set(OBJECTIVES) - {"mle"}:
        _, gradient = objective_named(name, 1.0, 2)(g, np.array([0, 1]))
        assert (np.diag(gradient) > 0).all()
    for name in BIASES:
        assert correct(g, bias="sigmoid-1" if name == "sigmoid" else name).labels.tolist() == [0, 1]


def test_a_recipe_saved_by_version_0_1_repeats_its_run_where_it_now_lies(tmp_path):
    shutil.copy(Path(__file__).with_name("config-0.1.yaml"), tmp_path / "config.yaml")
    config = load_config(tmp_path / "config.yaml")
    assert config["out"] == str(tmp_path)
    assert (config["corpus"]["data"], config["corpus"]["split"]) == ("/data/fsdd", "leave-one-out")
    assert config["corpus"]["words"] is config["features"]["encoder"] is None


def test_a_moved_run_takes_its_recipe_and_the_inputs_in_its_folder_along(tmp_path):
    out, first = tmp_path / "out", tmp_path / "first"
    save_config(load_config(None, MINE | {"out": out, "corpus.words": out / "w.txt"}), out / "config.yaml")
    (out / "w.txt").touch()
    shutil.copytree(out, first)
    (tmp_path / "link.yaml").symlink_to(first / "config.yaml")
    for path in (first / "config.yaml", tmp_path / "link.yaml"):
        config = load_config(path)
        assert (config["out"], config["corpus"]["words"]) == (str(first), str(first / "w.txt"))
    assert load_config(first / "config.yaml", {"out": "/elsewhere"})["out"] == "/elsewhere"


def test_a_users_own_config_yaml_keeps_its_out(tmp_path):
    (tmp_path / "config.yaml").write_text("out: /results\n")
    assert load_config(tmp_path / "config.yaml")["out"] == "/results"


def test_an_encoder_is_a_path_only_if_that_folder_exists(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path)
    for given_as, expected in {"mine": str(tmp_path / "mine"), "openai/whisper-tiny": None}.items():
        assert load_config(None, {"features.encoder": given_as})["features"]["encoder"] == (
            expected or given_as
        )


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
    path = tmp_path_factory.mktemp("frozen") / "config.yaml"
    chosen = {"corpus.data": f"/a{name}", "corpus.ignore": [name], "correction.betas": betas}
    config = load_config(None, chosen | {"out": path.parent})
    save_config(config, path)
    assert load_config(path) == config
