import numpy as np
import pytest

import isoword
from isoword.features.pitch import PITCH, track_pitch
from isoword.model.storage import load_model

RATE = 8000
TONES = {"level": (1, 1), "rising": (0.85, 1.2), "falling": (1.2, 0.85)}


def voice(hertz, rate, rng):
    """A vowel whose pitch follows `hertz`, sample by sample."""
    phase = 2 * np.pi * np.cumsum(hertz) / rate
    harmonics = sum(np.sin(n * phase) / (1 + (n * hertz / 700) ** 2) for n in range(1, 9))
    return (0.1 * harmonics + rng.normal(0, 0.003, len(phase))).astype(np.float32)


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050])
@pytest.mark.parametrize(("start", "end"), [(70, 110), (260, 150), (300, 420)])
def test_the_tracker_follows_a_glide(rate, start, end):
    samples = voice(np.linspace(start, end, rate // 2), rate, np.random.default_rng(0))
    times = np.arange(0.05, 0.45, 0.01)
    hertz, voicing = track_pitch(samples, rate, times, PITCH)
    np.testing.assert_allclose(hertz, start + (end - start) * times / 0.5, rtol=0.03)
    assert voicing.min() > 0.85


def test_noise_and_silence_have_little_voicing():
    noise = np.random.default_rng(0).normal(0, 0.2, RATE).astype(np.float32)
    times = np.arange(0, 1, 0.01)
    assert np.median(track_pitch(noise, RATE, times, PITCH)[1]) < 0.4
    assert not track_pitch(0 * noise, RATE, times, PITCH)[1].any()


def said(tones, pitches, rng):
    clips = [
        np.pad(voice(pitch * np.linspace(*TONES[tone], rng.integers(2400, 3200)), RATE, rng), 800)
        for pitch in pitches
        for tone in tones
    ]
    return [(clip + rng.normal(0, 0.003, len(clip)), RATE) for clip in clips]


@pytest.mark.parametrize("tonal", [True, False])
def test_a_model_uses_pitch_only_where_it_tells_the_words_apart(tmp_path, tonal):
    rng, pitches = np.random.default_rng(0), np.linspace(100, 240, 12)
    words = len(pitches) * list(TONES)
    labels = words if tonal else rng.permutation(words)
    trained = isoword.train(said(TONES, pitches, rng), labels, settings={"model.augment": False})
    trained.save(tmp_path / "model")
    assert (load_model(tmp_path / "model").clock.pitch is not None) == tonal
    if tonal:
        answers = isoword.load(tmp_path / "model").recognize(said(TONES, [113, 157, 222], rng))
        assert [answer.word for answer in answers] == 3 * list(TONES)
