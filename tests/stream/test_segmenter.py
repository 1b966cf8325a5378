import tracemalloc

import numpy as np
import pytest
import soxr

from isoword import IsowordError
from isoword.stream.segmenter import Segmenter, count_words, find_sounds
from streams import click, pieces, stream_of
from tones import LEXICON, RATE, say


def spans_of(samples, rate=RATE, **options):
    return [(sound.start_s, sound.end_s) for sound in find_sounds(pieces(samples, 4096), rate, **options)]


def assert_near(found, spans, tolerance_s=0.04):
    assert len(found) == len(spans)
    np.testing.assert_allclose(found, spans, atol=tolerance_s)


def tone(seconds, amplitude=0.3):
    return amplitude * np.sin(2 * np.pi * 600 * np.arange(round(seconds * RATE)) / RATE)


@pytest.mark.parametrize("rate", [RATE, 22_050, 48_000])
@pytest.mark.parametrize("noise", [0, 0.002, 0.04])
def test_words_are_found_at_their_times(rate, noise):
    samples, spans = stream_of(LEXICON, noise=noise)
    assert_near(spans_of(soxr.resample(samples, RATE, rate), rate), spans)


@pytest.mark.parametrize("seed", range(3))
def test_the_blocks_change_nothing(seed):
    samples, _ = stream_of([*LEXICON[:3], tone(5), "oi"], seed=seed)
    edges = np.sort(np.random.default_rng(seed).integers(len(samples), size=1500))
    whole, cut = (list(find_sounds(blocks, RATE)) for blocks in ([samples], np.split(samples, edges)))
    assert [(s.start_s, s.end_s) for s in whole] == [(s.start_s, s.end_s) for s in cut]
    assert all(np.array_equal(a.samples, b.samples) for a, b in zip(whole, cut, strict=True))


def test_gain_offset_and_hum_change_nothing():
    samples, _ = stream_of(LEXICON)
    expected = spans_of(samples)
    assert spans_of(samples * 1e-4) == expected == spans_of(samples * 32768)
    hum = 0.5 * np.sin(2 * np.pi * 50 * np.arange(len(samples)) / RATE)
    assert_near(spans_of(samples + hum + 0.2), expected, 0.02)


def test_a_changing_noise_is_followed():
    samples, spans = stream_of(3 * LEXICON, noise=0)
    level = np.geomspace(1e-4, 0.04, len(samples))
    for noise in (level, level[::-1]):
        assert_near(spans_of(samples + np.random.default_rng(0).normal(0, noise)), spans, 0.06)


def test_words_are_found_after_the_noise_jumps():
    (quiet, _), (loud, spans) = stream_of(["oi"], noise=1e-4), stream_of(LEXICON, noise=0.03)
    found = np.array(spans_of(np.concatenate([quiet, loud]))) - len(quiet) / RATE
    assert_near(found[-7:], spans[1:], 0.35)
    assert_near(found[-5:], spans[3:])


def test_a_soft_second_syllable_after_a_stop_is_part_of_its_word():
    word = np.concatenate([tone(0.2), np.zeros(RATE // 8), tone(0.25, 0.07)])
    samples, spans = stream_of([word, word], noise=0.002)
    assert_near(spans_of(samples), spans)


def test_clicks_and_steady_noise_are_no_sounds():
    assert spans_of(stream_of([click()] * 5, noise=0.001)[0]) == []
    assert spans_of(np.zeros(3 * RATE)) == spans_of(np.zeros(0)) == spans_of(np.ones(5)) == []


def test_barks_between_words_do_not_join_them():
    barks = np.tile(np.concatenate([np.zeros(RATE // 6), tone(0.15, 0.06)]), 4)
    samples, spans = stream_of([tone(0.4), barks, tone(0.4)], pauses=(0.01, 0.02), noise=0.002)
    loud = [(s.start_s, s.end_s) for s in find_sounds([samples], RATE) if s.rise_db > 40]
    assert_near(loud, spans[::2], 0.4)


def test_a_long_sound_has_no_samples_and_hides_no_word():
    samples, spans = stream_of([tone(9), "ase"])
    long, word = find_sounds(pieces(samples, 800), RATE)
    assert long.samples is None
    assert_near([(word.start_s, word.end_s)], spans[1:])


def test_words_may_touch_the_ends():
    word = say("oase", 0, np.random.default_rng(0), noise=0.002, silence_s=0)
    samples = np.concatenate([word, np.zeros(RATE), word])
    assert_near(spans_of(samples), [(0, len(word) / RATE), (1 + len(word) / RATE, len(samples) / RATE)], 0.06)


def test_a_sound_comes_within_half_a_second():
    samples, spans = stream_of(LEXICON)
    segmenter = Segmenter(RATE)
    times = [(i + 1) * 0.04 for i, block in enumerate(pieces(samples, 320)) for _ in segmenter.feed(block)]
    assert all(0 < time - end_s <= 0.5 for time, (_, end_s) in zip(times, spans, strict=True))


def test_memory_does_not_grow():
    samples, segmenter, sizes = stream_of([*LEXICON, tone(6)])[0], Segmenter(RATE), []
    tracemalloc.start()
    for _ in range(6):
        segmenter.feed(samples)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] < sizes[1] + 20_000


@pytest.mark.parametrize("words", [["oase"], ["oi", click()], ["oi", tone(0.3, 0.04)], LEXICON[:2], LEXICON])
def test_words_are_counted(words):
    assert count_words(stream_of(words, noise=0.002)[0], RATE) == sum(isinstance(w, str) for w in words)


@pytest.mark.parametrize("options", [{"rate": 100}, {"pause_s": 0}, {"pause_s": float("nan")}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(IsowordError):
        Segmenter(**{"rate": RATE} | options)


@pytest.mark.parametrize("seed", range(20))
def test_any_audio_gives_sounds_in_order_that_hold_something(seed):
    rng = np.random.default_rng(seed)
    gains = 10 ** rng.uniform(-3, 0, 60) * (rng.random(60) < 0.8)
    envelope = np.repeat(gains, (RATE * rng.lognormal(-2, 1.3, 60)).astype(int))
    samples = envelope * rng.normal(size=len(envelope))
    options = {"pause_s": rng.choice([0.1, 0.4, 2.0]), "longest_s": rng.choice([0.1, 1.0, 4.0])}
    sounds = list(find_sounds(pieces(samples, 5000), RATE, **options))
    times = [0, *(time for sound in sounds for time in (sound.start_s, sound.end_s)), len(samples) / RATE]
    assert times == sorted(times)
    assert all(sound.samples is None or sound.samples.any() for sound in sounds)
