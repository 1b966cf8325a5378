from dataclasses import replace

import librosa
import numpy as np
import pytest

from isoword.config import load_config
from isoword.features.augment import augment
from isoword.features.given import GivenFrames
from isoword.features.mfcc import LOWEST_HZ, PREEMPHASIS, RANGE_DB, Mfcc, cosine_basis
from isoword.features.speech import Speech
from tones import say

DEFAULTS = load_config()["features"]


@pytest.mark.parametrize(("rate", "window", "hop", "fft"), [(8000, 200, 80, 256), (22_050, 551, 220, 1024)])
def test_equals_librosa(rate, window, hop, fft):
    rng = np.random.default_rng(0)
    samples = (librosa.chirp(fmin=100, fmax=3000, sr=rate, duration=1) + rng.normal(0, 0.01, rate)).astype(
        "f"
    )
    samples[rate // 2 : -rate // 4] = 0
    mfcc = replace(Mfcc.design(rate, DEFAULTS), pitch=None)
    power = librosa.feature.melspectrogram(
        y=librosa.effects.preemphasis(samples, coef=PREEMPHASIS, zi=0),
        **{"sr": rate, "n_fft": fft, "win_length": window, "hop_length": hop, "window": "hamming"},
        **{"center": False, "n_mels": len(mfcc.filters), "fmin": LOWEST_HZ, "htk": True, "norm": None},
    )
    expected = librosa.feature.mfcc(S=librosa.power_to_db(power, top_db=RANGE_DB), n_mfcc=mfcc.cepstra)
    expected[0] -= np.convolve(expected[0], np.full(5, 0.2), "valid").max()  # the recording level
    np.testing.assert_allclose(mfcc(samples), expected.T, atol=2e-3)


@pytest.mark.parametrize("samples", [np.zeros(4000), np.ones(1), np.sign(np.sin(np.arange(4000)))])
def test_silent_short_and_clipped_audio_give_finite_frames(samples):
    frames = Mfcc.design(8000, DEFAULTS)(samples)
    assert len(frames) >= 1
    assert np.isfinite(frames).all()


@pytest.mark.parametrize("factor", [0.9, 1.0, 1.1])
def test_a_warp_moves_a_peak_as_a_change_of_pitch_does(factor):
    mfcc = replace(Mfcc.design(8000, DEFAULTS), pitch=None)
    noise = np.random.default_rng(0).normal(0, 0.05, 8000)
    places = np.linspace(0, 23, 500)

    def cepstrum(hertz):
        return mfcc(np.sin(2 * np.pi * hertz / 8000 * np.arange(8000)) + noise).mean(axis=0)

    def peak(values):
        return places[(values @ cosine_basis(mfcc.cepstra, 24, places)).argmax()]

    warped = mfcc.warp_matrix(factor)[:, :-1] @ cepstrum(1500)
    assert peak(warped) == pytest.approx(peak(cepstrum(1500 * factor)), abs=0.3)


def test_copies_are_new_speakers_at_other_tempos():
    ramps = [np.linspace(0, 1, n)[:, None] for n in (50, 1, 80)]
    copies = augment(Speech.of(ramps, np.array([0, 1, 0])), GivenFrames(1), 0)
    assert copies.speakers.tolist() == [0, 1, 0, 2, 3, 2, 4, 5, 4]
    assert len(set(copies.lengths[::3])) == 3
    for u in (0, 3, 5, 6, 8):
        np.testing.assert_allclose(copies[u][:, 0], np.linspace(0, 1, copies.lengths[u]), atol=1e-5)


@pytest.mark.parametrize("gain", [1e-6, 0.01, 32_768, 1e30])
def test_frames_dont_depend_on_the_recording_level(gain):
    mfcc, samples = Mfcc.design(8000, DEFAULTS), say("ase", 0, np.random.default_rng(0))
    np.testing.assert_allclose(mfcc(gain * samples), mfcc(samples), atol=2e-3)
