"""The encoder's frames, against `transformers` and for what they may depend on."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from isoword.errors import IsowordError
from isoword.features.encoder import Encoder
from isoword.features.encoder.weights import Source, folder_of
from isoword.parallel import each, using_threads
from tiny_encoder import random_tensors, save_encoder
from tones import RATE, say

pytest.importorskip("onnxruntime")

ROUNDING = 0.12  # the most that integers may change frames by, as a root mean square; their own is 1
# Every 200th number that `by_transformers` gives for `chirp()` with the tiny encoder.
RECORDED = [-0.04, -0.12, 1.32, -1.37, -0.7, 1.09, 1.01, -0.71, -0.25, 0.49, 1.46, -0.99, -0.7]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return Encoder.design(16_000, str(save_encoder(tmp_path_factory.mktemp("encoder"))))


@pytest.fixture(scope="module")
def whisper_tiny():
    try:
        return Encoder.design(16_000, "whisper-tiny")
    except IsowordError as error:
        pytest.skip(str(error))


def distance(first, second):
    return np.sqrt(np.mean(np.subtract(first, second, dtype=float) ** 2))


def chirp(seconds=0.8):
    time = np.arange(round(16_000 * seconds)) / 16_000
    return (np.sin(2 * np.pi * (200 + 2000 * time) * time) * np.sin(9 * time)).astype(np.float32)


def by_transformers(encoder, samples):
    """Its own features and layers, with the position table cut to the clip."""
    import torch
    from safetensors.torch import load_file
    from transformers import WhisperConfig, WhisperFeatureExtractor
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    folder = folder_of(Source(encoder.name, encoder.revision))
    padded = np.pad(samples / np.abs(samples).max() * encoder.peak, 320 * encoder.padding_frames)
    frames = len(padded) // 320
    features = WhisperFeatureExtractor()(padded, sampling_rate=16_000, padding=False, return_tensors="pt")
    saved = load_file(folder / "model.safetensors")
    state = {key.removeprefix("model.encoder."): saved[key] for key in saved if ".encoder." in key}
    state["embed_positions.weight"] = state["embed_positions.weight"][:frames]
    model = WhisperEncoder(WhisperConfig.from_pretrained(folder, max_source_positions=frames)).eval()
    model.load_state_dict(state)
    with torch.no_grad():
        hidden = model(features.input_features, output_hidden_states=True).hidden_states
    layers = [torch.layer_norm(hidden[layer][0], [encoder.width]) for layer in encoder.layers]
    return np.hstack(layers)[encoder.padding_frames : -encoder.padding_frames]


def test_frames_are_those_recorded_from_transformers_but_for_rounding(encoder):
    assert distance(encoder(chirp())[:, :-1].ravel()[::200], RECORDED) < ROUNDING


def test_without_integers_frames_are_those_recorded_from_transformers(encoder, tmp_path, monkeypatch):
    def in_floats(graph, hidden, weight, bias):
        return graph.node("Add", graph.node("MatMul", hidden, weight.T), bias)

    monkeypatch.setattr("isoword.features.encoder.graph._Whisper._linear", in_floats)
    monkeypatch.setattr("isoword.features.encoder.runtime.user_cache_path", lambda _: tmp_path)
    np.testing.assert_allclose(replace(encoder)(chirp())[:, :-1].ravel()[::200], RECORDED, atol=0.007)


@pytest.mark.parametrize("weights", ["encoder", "whisper_tiny"])
def test_frames_are_those_of_transformers_but_for_rounding(weights, request):
    pytest.importorskip("transformers")
    encoder = request.getfixturevalue(weights)
    samples = chirp() + np.random.default_rng(0).normal(0, 0.01, 12_800).astype(np.float32)
    assert distance(encoder(samples)[:, :-1], by_transformers(encoder, samples)) < ROUNDING


def test_frames_depend_on_no_other_clip_and_no_thread(encoder):
    clips = [chirp(seconds) for seconds in (0.3, 0.9, 0.5, 0.3, 0.71)]
    fresh = pickle.loads(pickle.dumps(encoder))
    with using_threads(3):
        backwards = list(each(fresh, clips[::-1]))
    for clip, frames in zip(clips, backwards[::-1], strict=True):
        np.testing.assert_array_equal(encoder(clip), frames)


@pytest.mark.parametrize("gain", [1e-6, 0.3, 30_000])
def test_gain_changes_nothing_but_rounding(encoder, gain):
    assert distance(encoder(gain * chirp())[:, :-1], encoder(chirp())[:, :-1]) < ROUNDING / 4


@pytest.mark.parametrize("samples", [0, 1, 319, 320, 321, 50 * 320, 50 * 320 + 1, 100_000])
@pytest.mark.parametrize("level", [0, 0.1])
def test_any_length_has_a_finite_frame_every_20_ms(encoder, samples, level):
    frames = encoder(np.random.default_rng(0).normal(0, level, samples).astype(np.float32))
    assert frames.shape == (max(np.ceil(samples / 320), 1), encoder.dimensions)
    assert np.isfinite(frames).all()


def test_a_clip_longer_than_the_position_table_is_encoded_in_pieces(encoder):
    np.testing.assert_array_equal(encoder(np.tile(chirp(), 3)), np.tile(encoder(chirp()), (3, 1)))


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_frames_lie_at_their_stated_times(encoder, rate):
    samples = np.zeros(3 * rate, np.float32)
    samples[round(2.5 * rate)] = 1
    at_rate = replace(encoder, sample_rate=rate)
    assert at_rate.times(at_rate.loudness(at_rate(samples)).argmax()) == pytest.approx(2.5)


def test_no_pair_of_products_can_overflow_16_bits():
    """Processors without VNNI would clip it, and give other frames."""
    import onnx

    from isoword.features.encoder.graph import build_graph

    constants = onnx.load_from_string(build_graph(random_tensors(), 2, [1])).graph.initializer
    arrays = map(onnx.numpy_helper.to_array, constants)
    largest = max(int(np.abs(array).max()) for array in arrays if array.dtype == np.int8)
    assert 2 * 255 * largest < 2**15


def test_real_weights_put_a_word_nearest_to_its_own_other_take(whisper_tiny):
    rng, encoder = np.random.default_rng(0), replace(whisper_tiny, sample_rate=RATE)
    first, second = (
        np.array([encoder(say(word, voice, rng))[:, :-1].mean(axis=0, dtype=float) for word in "aeios"])
        for voice in (1, 3)
    )
    assert np.linalg.norm(first[:, None] - second, axis=2).argmin(axis=1).tolist() == [0, 1, 2, 3, 4]
