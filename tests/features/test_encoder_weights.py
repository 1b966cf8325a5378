"""Finding and checking an encoder's weights, with a hub of our own."""

import shutil
import sys

import numpy as np
import pytest

from isoword.errors import IsowordError
from isoword.features.encoder import Encoder, runtime
from tiny_encoder import random_tensors, save_encoder

hub = pytest.importorskip("huggingface_hub")

SAMPLES = np.random.default_rng(0).normal(0, 0.1, 4000).astype(np.float32)
COMMIT = 40 * "a"


@pytest.fixture
def folder(tmp_path):
    return save_encoder(tmp_path / "weights")


@pytest.fixture
def offline_cache(tmp_path, monkeypatch):
    """Where the hub's cache keeps openai/whisper-base, with the network off."""
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "hub/models--openai--whisper-base"


def publish(repository, commit, seed=0):
    save_encoder(repository / "snapshots" / commit, random_tensors(seed))
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs/main").write_text(commit)


def reopened(encoder):
    return Encoder.from_fields(encoder.fields())


@pytest.mark.parametrize("name", ["whisper-base", "openai/whisper-base"])
def test_cached_weights_serve_offline_and_outlast_a_later_upload(offline_cache, folder, name):
    publish(offline_cache, COMMIT)
    encoder = Encoder.design(8000, name)
    publish(offline_cache, 40 * "b", seed=1)
    assert (encoder.name, encoder.revision) == ("openai/whisper-base", COMMIT)
    np.testing.assert_array_equal(reopened(encoder)(SAMPLES), Encoder.design(8000, str(folder))(SAMPLES))


def test_no_weights_and_no_network_says_what_to_do(offline_cache):
    publish(offline_cache, COMMIT)
    encoder = Encoder.design(8000, "whisper-base")
    shutil.rmtree(offline_cache)
    with pytest.raises(IsowordError, match=r"openai/whisper-base.*with a network.*features.encoder"):
        Encoder.design(8000, "whisper-base")
    with pytest.raises(IsowordError, match=r"openai/whisper-base.*with a network.*ISOWORD_ENCODER"):
        encoder(SAMPLES)


def test_moved_weights_are_found_through_the_variable(folder, monkeypatch):
    encoder = Encoder.design(8000, str(folder))
    frames, moved = encoder(SAMPLES), folder.rename(folder.with_name("moved"))
    with pytest.raises(IsowordError, match=r"is gone.*ISOWORD_ENCODER"):
        reopened(encoder)(SAMPLES)
    monkeypatch.setenv("ISOWORD_ENCODER", str(moved))
    np.testing.assert_array_equal(reopened(encoder)(SAMPLES), frames)


def test_other_weights_are_refused(folder):
    encoder, tensors = Encoder.design(8000, str(folder)), random_tensors()
    encoder(SAMPLES)
    tensors["layers.1.fc2.weight"][3, 4] += 0.01
    save_encoder(folder, tensors)
    with pytest.raises(IsowordError, match=r"not those of .* trained on"):
        reopened(encoder)(SAMPLES)


@pytest.mark.parametrize("prefix", ["model.encoder.", "encoder.", ""])
@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
def test_weights_open_as_transformers_saves_them(folder, tmp_path, prefix, precision):
    import ml_dtypes  # noqa: F401

    tensors = {name: tensor.astype(precision) for name, tensor in random_tensors().items()}
    other = Encoder.design(8000, str(save_encoder(tmp_path / "other", tensors, prefix=prefix)))
    save_encoder(folder, {name: tensor.astype(np.float32) for name, tensor in tensors.items()})
    assert other.checksum == Encoder.design(8000, str(folder)).checksum


def without(name):
    return {key: tensor for key, tensor in random_tensors().items() if key != name}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "never from a pickle"),
        (lambda f: (f / "model.safetensors").write_bytes(b"version https://git-lfs"), "fetch the file again"),
        (lambda f: (f / "config.json").unlink(), "config.json: .* holds it and model.safetensors"),
        (lambda f: (f / "config.json").write_text("[1"), "not a Whisper model's configuration"),
        (lambda f: save_encoder(f, model_type="wav2vec2"), "must be a Whisper model, not wav2vec2"),
        (lambda f: save_encoder(f, without("layers.0.fc1.weight")), "layers.0.fc1.weight"),
        (lambda f: save_encoder(f, without("conv1.bias")), "conv1.bias"),
        (lambda f: save_encoder(f, d_model=64), "config.json describes"),
        (lambda f: save_encoder(f, encoder_attention_heads=5), "not a Whisper model's configuration"),
        (lambda f: save_encoder(f, random_tensors() | {"conv2.bias": np.full(32, np.nan)}), "not finite"),
        (shutil.rmtree, "not a folder, a Hugging Face name"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(folder, spoil, message):
    spoil(folder)
    with pytest.raises(IsowordError, match=message):
        Encoder.design(8000, str(folder))


def test_a_missing_library_gives_the_install_line(folder, monkeypatch):
    encoder = Encoder.design(8000, str(folder))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for use in (lambda: Encoder.design(8000, "whisper-base"), lambda: encoder(SAMPLES)):
        with pytest.raises(IsowordError, match=r"pip install '\.\[encoder\]'"):
            use()


def test_a_damaged_cached_graph_is_built_again(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "user_cache_path", lambda _: tmp_path / "cache")
    encoder = Encoder.design(8000, str(folder))
    frames, (graph,) = encoder(SAMPLES), (tmp_path / "cache").iterdir()
    graph.write_bytes(graph.read_bytes()[:1000])
    np.testing.assert_array_equal(reopened(encoder)(SAMPLES), frames)
