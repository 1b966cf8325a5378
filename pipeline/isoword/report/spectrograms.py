"""The most frequent confusions as spectrograms with both words' alignments, for a user who asks."""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from isoword.model.model import Model
from isoword.report.breakdown import Confusion
from isoword.report.figures import BLUE, RED, WIDTH_IN, as_svg, house_style
from isoword.report.results import Results, Trial

if TYPE_CHECKING:
    from isoword.alignment.aligner import Alignment

CANDIDATES = 5  # errors of a pair, of which the one where the wrong word gains most is shown
MARGIN_S = 0.15  # shown before and after the words
WINDOW_S = 0.008  # short, so that formants show and harmonics don't
RANGE_DB = 55
HIGHEST_HZ = 8000
PREEMPHASIS = 0.97


class Spectrogram(NamedTuple):
    trial: Trial
    svg: str


class _Explanation(NamedTuple):
    trial: Trial
    samples: np.ndarray
    said: "Alignment"
    heard: "Alignment"
    times: np.ndarray  # (frames,) from the start of the utterance
    gains: np.ndarray  # (frames,) of the word heard over the word said


def spectrograms(results: Results, pairs: Sequence[Confusion]) -> list[Spectrogram]:
    """One for each of the first `report.spectrograms` pairs whose words can both be aligned."""
    count, corpus = results.config["report"]["spectrograms"], results.corpus
    if count == 0 or corpus.has_frames:
        return []
    fold_of = {corpus.utterances[u].id: fold.name for fold in corpus.folds for u in fold.test}
    model_of = lru_cache(maxsize=4)(results.model_of)

    def best_example(pair: Confusion) -> _Explanation | None:
        trials = pair.trials[:CANDIDATES]
        found = (_explain(trial, model_of(fold_of[trial.utterance.id]), results) for trial in trials)
        return max(filter(None, found), key=lambda one: one.gains.sum(), default=None)

    examples = islice(filter(None, (best_example(pair) for pair in pairs if pair.heard)), count)
    with house_style(), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph|Matplotlib currently does not support"
        )  # the browser sets the text
        return [
            Spectrogram(one.trial, as_svg(_figure(one, corpus.sample_rate), corpus.synthetic))
            for one in examples
        ]


def _explain(trial: Trial, model: Model, results: Results) -> _Explanation | None:
    # Imported here, since a report without spectrograms needs neither the audio nor the kernels.
    from isoword.alignment.aligner import align
    from isoword.alignment.gains import frame_gains
    from isoword.corpus.audio import read_utterances
    from isoword.features.choice import extract

    words = [trial.utterance.word, trial.heard]
    if not all(model.pronunciations(words)):
        return None
    channel = results.config["corpus"]["channel"]
    (samples,) = read_utterances([trial.utterance], sample_rate=results.corpus.sample_rate, channel=channel)
    clip = extract(model.front_ends, samples)
    said, heard = align(model, [clip, clip], words, ["", ""])
    if not (said and heard):
        return None
    return _Explanation(trial, samples, said, heard, *frame_gains(model, clip, *words))


def _figure(example: _Explanation, sample_rate: int) -> Figure:
    """Times are those of the original recording."""
    figure = Figure(figsize=(WIDTH_IN, 3.6), layout="constrained")
    spectrum, said, heard, gains = figure.subplots(4, sharex=True, height_ratios=[6, 1, 1, 2.5])
    offset_s = example.trial.utterance.start_s
    first_s = max(min(example.said.word.start_s, example.heard.word.start_s) - MARGIN_S, 0)
    last_s = max(example.said.word.end_s, example.heard.word.end_s) + MARGIN_S
    shown = example.samples[round(first_s * sample_rate) : round(last_s * sample_rate)]

    _spectrum(spectrum, shown, sample_rate, start_s=offset_s + first_s)
    _tier(said, example.said, offset_s, title="Said", colour=BLUE)
    _tier(heard, example.heard, offset_s, title="Heard", colour=RED)
    hop_s = np.ptp(example.times) / max(len(example.times) - 1, 1)
    gains.bar(offset_s + example.times, example.gains, hop_s, color=np.where(example.gains > 0, RED, BLUE))
    gains.set(xlabel="Time in the recording (s)", ylabel="Gain (nats)")
    gains.set_xlim(offset_s + first_s, offset_s + first_s + len(shown) / sample_rate)
    return figure


def _spectrum(axes: Axes, samples: np.ndarray, sample_rate: int, *, start_s: float) -> None:
    window = round(WINDOW_S * sample_rate)
    emphasised = np.append(0, samples[1:] - PREEMPHASIS * samples[:-1])
    padded = np.pad(emphasised, window // 2)
    frames = np.lib.stride_tricks.sliding_window_view(padded, window)[:: window // 4]
    power = np.abs(np.fft.rfft(frames * np.hanning(window), 4 * window)) ** 2
    decibels = 10 * np.log10(
        np.maximum(power / power.max(initial=np.finfo(float).tiny), 10 ** (-RANGE_DB / 10))
    )
    extent = (start_s, start_s + len(samples) / sample_rate, 0, sample_rate / 2000)
    axes.imshow(decibels.T, cmap="Greys", origin="lower", aspect="auto", extent=extent)
    axes.set(ylabel="kHz", ylim=(0, min(sample_rate / 2, HIGHEST_HZ) / 1000))
    axes.grid(False)


def _tier(axes: Axes, alignment: "Alignment", offset_s: float, *, title: str, colour: str) -> None:
    """A box for each phone, with a tick at the start of each state."""
    for name, start_s, end_s in alignment.phones:
        axes.axvspan(offset_s + start_s, offset_s + end_s, facecolor=(colour, 0.12), edgecolor=colour)
        middle = offset_s + (start_s + end_s) / 2
        axes.text(middle, 0.55, name, ha="center", va="center", parse_math=False, clip_on=True)
    axes.vlines([offset_s + state.start_s for state in alignment.states], 0, 0.18, color=colour, lw=0.6)
    axes.set(ylim=(0, 1), yticks=[])
    axes.set_ylabel(title, rotation=0, ha="right", va="center")
    axes.tick_params(bottom=False)
    axes.spines[:].set_visible(False)
