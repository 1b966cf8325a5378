import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from isoword import IsowordError
from isoword.config import load_config
from isoword.corpus.noise import read_noise
from isoword.features import noises
from isoword.features.choice import design_front_ends, extract
from isoword.features.copier import MOST_COPIED, copier_for, copies_each
from isoword.features.copies import CONDITIONS, Scenery, level
from isoword.features.copy_store import read_copies, write_copies
from tones import RATE, say

QUIET = CONDITIONS._replace(echo_share=0, noise_db=(80, 80), sudden_share=0, talk_share=0)
WORD = say("ase", 0, np.random.default_rng(0), noise=0.001)


def test_a_copy_depends_on_the_seed_its_number_and_the_samples_alone():
    first, again = Scenery(RATE, 0), Scenery(RATE, 0)
    again.copy(WORD[::-1], 0)
    np.testing.assert_array_equal(first.copy(WORD, 1)[0], again.copy(WORD, 1)[0])
    lengths = {len(scenery.copy(WORD, n)[0]) for scenery in (first, Scenery(RATE, 1)) for n in (0, 1)}
    assert len(lengths) == 4


@pytest.mark.parametrize("number", range(4))
def test_the_timing_says_where_a_click_went(number):
    click = np.zeros(RATE, np.float32)
    click[6000] = 1
    sound, timing = Scenery(RATE, 0, conditions=QUIET).copy(click, number)
    assert timing.in_original(np.abs(sound).argmax() / RATE) == pytest.approx(6000 / RATE, abs=0.001)


def test_noise_lies_as_far_under_the_word_as_asked():
    hum = np.sin(2 * np.pi * 100 / RATE * np.arange(RATE), dtype=np.float32)
    conditions = QUIET._replace(noise_db=(20, 20), recorded_share=1)
    sound, timing = Scenery(RATE, 0, [hum], conditions).copy(WORD, 0)
    margin = sound[: int(timing.delay_s * RATE) // 80 * 80]
    assert 20 * np.log10(level(sound, RATE) / margin.std()) == pytest.approx(20, abs=0.5)
    assert correlate(hum, margin, "valid").max() > 0.99 * np.linalg.norm(margin) * np.linalg.norm(
        hum[: len(margin)]
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_rooms_echo_dies_away_within_the_stated_times(seed):
    energy = noises.room(RATE, np.random.default_rng(seed))[1:] ** 2
    decay_db = 10 * np.log10(np.cumsum(energy[::-1])[::-1] / energy.sum())  # Schroeder's integral
    reverberation_s = 3 * (np.argmax(decay_db < -30) - np.argmax(decay_db < -10)) / RATE
    assert 0.6 * noises.REVERBERATION_S[0] < reverberation_s < 1.1 * noises.REVERBERATION_S[1]


@pytest.mark.parametrize("utterances", [1, 100, 3000, 20_000, 1_000_000])
def test_the_number_of_copies_is_bounded(utterances):
    assert 0 < copies_each(utterances) * utterances <= MOST_COPIED


def test_stored_copies_come_back_for_the_asked_keys_alone(tmp_path):
    config = load_config()
    front_ends = design_front_ends(config["features"], RATE)
    copier = copier_for(front_ends, config, 2000)
    made = [copier(samples, extract(front_ends, samples)) for samples in (WORD, 0 * WORD, WORD[::-1])]
    assert len(made[0]) >= 2 and made[1] == []
    write_copies(tmp_path / "0", ["mfcc"], zip("ab", made, strict=False))
    write_copies(tmp_path / "1", ["mfcc"], [("c", made[2])])
    silent, back = read_copies([tmp_path / "0", tmp_path / "1"], ["mfcc"], ["b", "a"])
    assert silent == [] and [copy.timing for copy in back] == [copy.timing for copy in made[0]]
    np.testing.assert_array_equal(back[1].clip["mfcc"], made[0][1].clip["mfcc"])


def test_the_users_noise_may_be_long_but_not_silent(tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(RATE), RATE)
    with pytest.raises(IsowordError, match="hold some sound"):
        read_noise(str(tmp_path), sample_rate=RATE, channel="mix")
    soundfile.write(tmp_path / "fan.flac", np.random.default_rng(0).normal(0, 0.1, 70 * 16_000), 16_000)
    assert [len(stretch) for stretch in read_noise(str(tmp_path), sample_rate=RATE, channel="mix")] == [
        5 * RATE
    ] * 14
