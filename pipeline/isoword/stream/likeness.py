"""How much each sound of a recording is like that recording's words, judged with no model.

Words are loud, voiced and of some length, and those of one sitting resemble each other. Other sounds tend to
come again too, as a clock's ticks do. So both kinds are learnt from the recording itself.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from isoword.stream.segmenter import BAND_HZ, Sound

WINDOW_S = 0.04  # three periods of a deep voice
LOUD_SHARE = 0.1  # of the loudest frame's energy
PITCH_HZ = (70, 500)
VOICE_HZ = 2000  # periodicity is measured below this, so that a word's hiss doesn't hide its vowel

# The traits of a sound: its level in dB, the log of its length, how periodic it is, and the log of the centre
# of its spectrum. For each: the least spread that words are taken to have, the distance within which two
# other sounds are alike, and the range over which a sound of a new kind may lie.
LEVEL, LOG_LENGTH, PERIODICITY, LOG_CENTRE = range(4)
LEAST_SPREAD = np.array([2.5, 0.25, 0.06, 0.2])
ALIKE = np.array([2.5, 0.25, 0.08, 0.2])
RANGE = np.array([50.0, 4.0, 1.0, 3.0])

LEAST_BEATS = 5  # words, from which a reader's pace can be told
LEAST_RHYTHM_SPREAD = 0.1  # of the log of the time from word to word
MAD_TO_SPREAD = 1.48  # from a median absolute deviation to a Gaussian's standard deviation
DEGREES = 5  # of the words' Student distribution, whose tails hold the odd soft or hissed word
NEW_KINDS, NEW_SHARE = (
    1.0,
    0.01,
)  # so many sounds, and so many for each word, are expected to be like no other
UNVOICED_SHARE = 0.002  # of words, in a list that isn't whispered
MOST_COMPARED = 1000  # other sounds that each sound is compared with
SOFTER_DB = 10.0  # at first, a sound so far under the typical word is as likely a word as not
SHORTEST_S = 0.08  # and so is one of this length
LEAST_PERIODICITY = 0.5  # or with this share of the typical word's periodicity, which coughs lack


def traits(sound: Sound, rate: int) -> np.ndarray:
    """(4,) of a sound that has its samples."""
    assert sound.samples is not None
    size = round(WINDOW_S * rate)
    samples = np.pad(sound.samples.astype(float), size // 2)
    taper, hertz = np.hanning(size), np.fft.rfftfreq(2 * size, 1 / rate)
    frames = sliding_window_view(samples, size)[:: size // 4] * taper
    power = np.abs(np.fft.rfft(frames, 2 * size)) ** 2 * ((hertz >= BAND_HZ[0]) & (hertz < BAND_HZ[1]))

    lags = slice(rate // PITCH_HZ[1], rate // PITCH_HZ[0])
    correlation = np.fft.irfft(power * (hertz < VOICE_HZ))
    of_taper = np.fft.irfft(np.abs(np.fft.rfft(taper, 2 * size)) ** 2)
    periodic = (correlation[:, lags] * of_taper[0] / of_taper[lags]).max(axis=1)
    energy = correlation[:, 0]
    periodicity = np.max(periodic / np.maximum(energy, LOUD_SHARE * energy.max()))  # of the best loud frame
    centre_hz = np.average(hertz, weights=power.sum(axis=0))
    return np.array([sound.level_db, np.log(sound.loud_s), min(periodicity, 1), np.log(centre_hz)])


def first_guess(table: np.ndarray) -> np.ndarray:
    """(sounds,) a rough probability that each is a word, from its traits. Words hold most of the sound."""
    amplitude = 10 ** ((table[:, LEVEL] - table[:, LEVEL].max()) / 20)
    typical = _medians(table, amplitude * np.exp(table[:, LOG_LENGTH]))
    loud = _above(table, LEVEL, typical[LEVEL] - SOFTER_DB)
    return loud * _above(table, LOG_LENGTH, np.log(SHORTEST_S)) * _voiced(table, typical)


def word_log_odds(sounds: Sequence[Sound], table: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """(sounds,) the log odds that each is a word, learnt from the probabilities `is_word` of the others."""
    centre = _medians(table, is_word)
    spread = np.maximum(MAD_TO_SPREAD * _medians(np.abs(table - centre), is_word), LEAST_SPREAD)
    words = (is_word.sum() + 1) * np.exp(log_student(table - centre, spread).sum(axis=1))
    others = np.zeros(len(table))
    step = len(table) // MOST_COMPARED + 1
    for i in range(0, len(table), step):  # each sound lends weight to its own kind, around itself
        distances = (((table - table[i]) / ALIKE) ** 2).sum(axis=1)
        near = step * np.exp(-distances / 2) / (np.sqrt(2 * np.pi) * ALIKE).prod()
        near[i] = 0
        words += is_word[i] * near
        others += (1 - is_word[i]) * near
    off_beat = np.exp(-_rhythm_log_odds(sounds, is_word))
    novel = (NEW_KINDS + NEW_SHARE * is_word.sum()) / RANGE.prod()
    # A reader's own cough often takes a word's turn, while other noises keep no time with the words.
    odds = words / 2 / (others * off_beat + novel * (1 + off_beat) / 2)
    return np.log(odds * np.maximum(_voiced(table, centre), UNVOICED_SHARE))


def turn_log_odds(sounds: Sequence[Sound], table: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """(sounds,) the log odds that each is loud and takes a word's turn, whatever it sounds like."""
    loud = _above(table, LEVEL, _medians(table, is_word)[LEVEL] - SOFTER_DB)
    return _rhythm_log_odds(sounds, is_word) + np.log(np.maximum(loud, 1e-9))


def _voiced(table: np.ndarray, typical: np.ndarray) -> np.ndarray:
    return _above(table, PERIODICITY, LEAST_PERIODICITY * typical[PERIODICITY])


def _above(table: np.ndarray, trait: int, least: float) -> np.ndarray:
    """From 0 to 1, as a trait passes its least value."""
    return (1 + np.tanh((table[:, trait] - least) / LEAST_SPREAD[trait])) / 2


def _rhythm_log_odds(sounds: Sequence[Sound], is_word: np.ndarray) -> np.ndarray:
    """Between the words on either side, a word has two of the reader's gaps, and another sound only one."""
    times = np.array([(sound.start_s + sound.end_s) / 2 for sound in sounds])
    beats = times[is_word > 0.5]
    if len(beats) < LEAST_BEATS:
        return np.zeros(len(times))
    before, after = np.searchsorted(beats, times, "left") - 1, np.searchsorted(beats, times, "right")
    inside = (before >= 0) & (after < len(beats))
    room = np.log(beats[after[inside]] - beats[before[inside]])
    densities = []
    for gaps in (1, 2):
        spans = np.log(beats[gaps:] - beats[:-gaps])
        spread = max(MAD_TO_SPREAD * np.median(np.abs(spans - np.median(spans))), LEAST_RHYTHM_SPREAD)
        densities.append(log_student(room - np.median(spans), spread))
    log_odds = np.zeros(len(times))
    log_odds[inside] = densities[1] - densities[0]
    return log_odds


def log_student(deviation: np.ndarray, spread: np.ndarray | float) -> np.ndarray:
    """The log density of Student's distribution."""
    at_centre = 0.38  # with 5 degrees of freedom
    return np.log(at_centre / spread) - (DEGREES + 1) / 2 * np.log1p((deviation / spread) ** 2 / DEGREES)


def _medians(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.quantile(table, 0.5, axis=0, weights=weights + 1e-12, method="inverted_cdf")
