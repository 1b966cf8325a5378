from dataclasses import replace

import librosa
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from isoword.config import load_config
from isoword.features import speech as speech_module
from isoword.features.augment import augment
from isoword.features.endpoints import ENDPOINTS, speech_span
from isoword.features.mfcc import Mfcc
from isoword.features.normalise import Normaliser
from isoword.features.projection import delta_matrix, project
from isoword.features.speech import Speech
from isoword.features.store import Store, shard_of
from random_models import random_speech
from tones import RATE, say

MFCC = Mfcc.design(RATE, load_config()["features"])


def with_loudness(speech):
    return replace(speech, loudness=speech.frames[:, 0])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 30), min_size=1, max_size=5), st.integers(0, 5), st.integers(1, 40))
def test_projection_is_a_product_with_the_neighbouring_frames(lengths, reach, outputs):
    rng = np.random.default_rng(0)
    speech = random_speech(rng, lengths, 3)
    matrices, which = (
        rng.normal(size=(2, outputs, 3 * (2 * reach + 1) + 1)),
        rng.integers(2, size=len(lengths)),
    )
    found = project(speech, matrices, which)
    for u, length in enumerate(lengths):
        padded = np.pad(speech[u], ((reach, reach), (0, 0)), "edge")
        rows = [np.append(padded[t : t + 2 * reach + 1], 1) for t in range(length)]
        np.testing.assert_allclose(found[u], rows @ matrices[which[u]].T, atol=1e-4)


def test_deltas_are_librosas_times_three():
    speech = random_speech(np.random.default_rng(0), [40], 4)
    slope = 3 * librosa.feature.delta(speech[0], width=5, axis=0, mode="nearest")
    expected = np.hstack([speech[0], slope, 3 * librosa.feature.delta(slope, width=5, axis=0)])
    np.testing.assert_allclose(project(speech, delta_matrix(4))[0][2:-2], expected[2:-2], atol=1e-5)


def test_normalising_removes_a_speakers_channel_and_ignores_other_speakers():
    rng = np.random.default_rng(0)
    clean = [rng.normal(size=(2000, 3)) for _ in range(20)]
    speech = with_loudness(Speech.of([*clean, *(2 * x + 5 for x in clean)], np.repeat([0, 1], 20)))
    normaliser = Normaliser.fit(speech)
    found = normaliser(speech)
    np.testing.assert_allclose(found[3], found[23], atol=0.06)
    np.testing.assert_allclose(normaliser(speech.take(np.arange(39, 19, -1)))[0], found[39], atol=1e-6)


def test_little_speech_is_drawn_to_the_training_speakers():
    alone = Normaliser(np.zeros(1), np.ones(1))(
        with_loudness(Speech.of([np.full((3, 1), 2.0)], np.zeros(1, int)))
    )
    assert alone.frames[0, 0] == pytest.approx((2 - 6 / 33) / np.sqrt(300 / 303))


@pytest.mark.parametrize("kind", ["noise", "click", "digital silence"])
def test_the_span_holds_the_word_and_little_else(kind):
    rng = np.random.default_rng(0)
    word = say("ase", 0, rng, silence_s=0)
    samples = np.pad(word, (2 * RATE, 3 * RATE))
    if kind != "digital silence":
        samples += rng.normal(0, 0.002, len(samples))
    if kind == "click":
        samples[4000:4100] += rng.normal(0, 0.5, 100)
    first, end = speech_span(MFCC(samples), MFCC, ENDPOINTS)
    assert 175 <= first <= 202
    assert -4 <= end - 200 - len(word) // 80 <= 22


def test_a_pause_between_two_tokens_is_kept():
    rng = np.random.default_rng(0)
    samples = np.concatenate([say(word, 0, rng, silence_s=0.4) for word in ("ase", "oi")])
    first, end = speech_span(MFCC(samples), MFCC, ENDPOINTS)
    assert first <= 40
    assert end >= len(samples) // 80 - 42


@pytest.mark.parametrize("kind", ["f4", "f2"])
@pytest.mark.parametrize("shards", [1, 3, 7])
def test_the_store_maps_what_was_written(tmp_path, shards, kind):
    rng = np.random.default_rng(0)
    frames = [rng.normal(size=(n, 4)).astype(kind) for n in (5, 1, 9, 3, 7)]
    store = Store(tmp_path)
    for n in range(shards):
        with store.adding() as add:
            for u in shard_of(5, n, shards):
                add(f"key{u}", frames[u])
    with pytest.raises(KeyboardInterrupt), store.adding() as add:
        add("cut short", frames[0])
        raise KeyboardInterrupt
    assert store.keys() == {f"key{u}" for u in range(5)}
    order = [4, 0, 2, 2, 1, 3]
    for stored, written in zip(
        store.read([f"key{u}" for u in order]), [frames[u] for u in order], strict=True
    ):
        np.testing.assert_array_equal(stored, written, strict=True)
        assert not stored.flags.writeable


def test_large_speech_is_mapped_from_a_file(monkeypatch):
    monkeypatch.setattr(speech_module, "MAPPED_ABOVE_BYTES", 0)
    frames = [np.full((n, 2), n) for n in (3, 1)]
    speech = Speech.of(frames, np.array([5, 2]))
    np.testing.assert_array_equal(speech.frames, np.vstack(frames))
    assert isinstance(speech.frames.base, np.memmap) and speech.speakers.tolist() == [1, 0]


def test_a_span_too_long_for_a_word_is_cut_to_its_loudest_part():
    rng = np.random.default_rng(0)
    samples = 0.25 * np.concatenate([say(word, 1, rng, noise=0.002) for word in 2 * ("oase", "eso", "ias")])
    samples[12_000:14_000] *= 4
    frames = MFCC(samples)
    first, end = speech_span(frames, MFCC, ENDPOINTS)
    assert end - first > 250
    first, end = speech_span(frames, MFCC, structs.replace(ENDPOINTS, longest_s=1.0))
    assert 100 <= first <= 150 and 175 <= end <= 225


def test_the_seed_decides_the_warped_copies():
    speech = with_loudness(random_speech(np.random.default_rng(0), [50, 60, 70], MFCC.dimensions))
    first, again, other = (augment(speech, MFCC, seed).lengths.tolist() for seed in (0, 0, 1))
    assert first == again != other
