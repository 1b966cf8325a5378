"""Ceilings on the errors for a cut of the synthetic demo: four training voices, and 100 unseen words."""

import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import fftconvolve

import isoword
from isoword.shipped import PACKAGE

DEMO = PACKAGE / "demo"


def read(part, recordings, wanted=None):
    def table(name):
        return dict(line.split(maxsplit=1) for line in (DEMO / part / name).read_text().splitlines())

    words, paths, rows = table("text"), table("wav.scp"), []
    audio = {
        name: soundfile.read(DEMO / part / paths[name], dtype="float32") for name in sorted(paths)[recordings]
    }
    for utterance, segment in table("segments").items():
        name, start, end = segment.split()
        if name in audio and (wanted is None or words[utterance] in wanted):
            samples, rate = audio[name]
            rows.append(
                (
                    (samples[round(float(start) * rate) : round(float(end) * rate)], rate),
                    words[utterance],
                    name,
                )
            )
    return [list(column) for column in zip(*rows, strict=True)]


@pytest.fixture(scope="module")
def task():
    audio, words, speakers = read("train", slice(0, None, 4))
    vocabulary = sorted(set(read("test", slice(None))[1]))[::6]
    recognizer = isoword.train(audio, words, speakers=speakers, lexicon=DEMO / "lexicon.txt")
    return recognizer.with_words(vocabulary), *read("test", slice(None), set(vocabulary))


def error_rate(recognizer, audio, words, speakers=None):
    answers = recognizer.recognize(audio, speakers=speakers)
    return np.mean([answer.word != word for answer, word in zip(answers, words, strict=True)])


def test_clean_speech(task):
    recognizer, audio, words, speakers = task
    assert error_rate(recognizer, audio, words) < 0.15
    assert error_rate(recognizer, audio, words, speakers) < 0.08


def test_speech_in_echo_and_noise(task):
    recognizer, audio, words, _ = task
    rng, rate = np.random.default_rng(0), audio[0][1]

    def in_a_room(samples):
        echo = rng.normal(size=rate // 4) * np.exp(np.linspace(0, -5, rate // 4))
        echo[0] = np.linalg.norm(echo)
        wet = np.pad(fftconvolve(samples, echo), rate // 4)
        return wet + rng.normal(0, 0.02 * np.abs(wet).max(), len(wet))

    assert error_rate(recognizer, [in_a_room(samples) for samples, _ in audio], words) < 0.42


def test_a_word_among_quieter_talk_and_a_knock(task):
    recognizer, audio, words, _ = task
    rng, rate = np.random.default_rng(0), audio[0][1]

    def in_a_window(samples):
        talk = np.concatenate([audio[u][0] for u in rng.integers(len(audio), size=12)])[: 3 * rate]
        window, start = 0.1 * talk / np.abs(talk).max(), rng.integers(rate // 2, 3 * rate // 2)
        window[start : start + len(samples)] = samples / np.abs(samples).max()
        window[400:800] += rng.normal(0, 0.5, 400) * np.exp(np.linspace(0, -4, 400))
        return window

    assert error_rate(recognizer, [in_a_window(samples) for samples, _ in audio], words) < 0.26


@pytest.mark.parametrize("gain", [0.01, 32_768])
def test_answers_dont_depend_on_the_recording_level(task, gain):
    recognizer, audio, _, _ = task
    clips = [samples for samples, _ in audio[:20]]
    np.testing.assert_allclose(
        recognizer.score([gain * x for x in clips]), recognizer.score(clips), rtol=1e-4
    )


def test_a_wide_band_model_hears_telephone_audio():
    rng = np.random.default_rng(0)

    def hiss(word):  # the words differ both below 4 kHz and above it
        spectrum = np.fft.rfft(rng.normal(size=5000))
        hertz = np.fft.rfftfreq(5000, 1 / 16_000)
        peaks = np.array([[600 + 700 * word], [7000 - 700 * word]]) * rng.uniform(0.97, 1.03)
        sound = np.fft.irfft(spectrum * np.exp(-(((hertz - peaks) / 250) ** 2)).sum(axis=0))
        return np.pad(sound, 2000) + rng.normal(0, 0.003, 9000)

    words = 12 * [0, 1, 2, 3]
    recognizer = isoword.train([(hiss(word), 16_000) for word in words], words)
    narrow = [(soxr.resample(hiss(word), 16_000, 8000), 8000) for word in words]
    assert recognizer.sample_rate == 16_000
    assert error_rate(recognizer, narrow, list(map(str, words))) < 0.1
