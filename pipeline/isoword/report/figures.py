"""The plots, as SVG. None holds a user's text, so none needs another script's font."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from isoword.model.history import Step
from isoword.report.detection import calibration_bins, rejection_curve
from isoword.report.results import Results
from isoword.report.systems import System, headlines

# Okabe and Ito's colours, which stay apart for colour-blind readers. Markers do that in print.
BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#555555",
)  # fmt: skip
COLOURS = (ORANGE, GREEN, PINK, BLUE, RED, SKY, GREY)
MARKERS = "s^vDPXo"
STYLE: dict = {
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "isoword",  # the same run gives the same bytes
}
WIDTH_IN = 9.0
PANELS_IN_A_ROW = 4
MAX_CURVE_POINTS = 200
MAX_PLOTTED_FOLDS = 10


@contextmanager
def house_style() -> Iterator[None]:
    """Ours, whatever the user's matplotlibrc says."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        yield


def draw(results: Results) -> dict[str, str | None]:
    """Every plot by name: its SVG, or None where this run has nothing to plot."""
    with house_style():
        figures = {
            "error_rates": _error_rates(results),
            "iterations": _iterations(results),
            "training": _training(results),
            "confidence": _confidence(results),
        }
        synthetic = results.corpus.synthetic
        return {name: as_svg(figure, synthetic) if figure else None for name, figure in figures.items()}


def as_svg(figure: Figure, synthetic: bool) -> str:
    if synthetic:  # a plot is pasted elsewhere, so it carries its own label
        figure.suptitle("Synthetic speech", x=0.995, ha="right", color=GREY, fontsize=9, style="italic")
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return text.getvalue()


def _panels(count: int, *, height_in: float) -> tuple[Figure, list[Axes]]:
    rows = -(-count // PANELS_IN_A_ROW)
    figure = Figure(figsize=(WIDTH_IN, height_in * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, -(-count // rows), n + 1) for n in range(count)]


def _nth_style(n: int) -> dict:
    return {"color": COLOURS[n % len(COLOURS)], "marker": MARKERS[n % len(MARKERS)]}


def _system_style(results: Results, system: System) -> dict:
    if system == results.best:
        return {"label": f"{system} (recommended)", "color": BLUE, "marker": "o", "lw": 2.5, "zorder": 3}
    if system == results.single:
        return {"label": str(system), "color": RED, "marker": "x", "ls": "--"}
    others = [s for s in headlines(results.config) if s not in (results.best, results.single)]
    return {"label": str(system), **_nth_style(others.index(system) - 1)}


def _error_rates(results: Results) -> Figure:
    figure, (axes,) = _panels(1, height_in=3.7)
    sizes = results.sizes
    for system in headlines(results.config):
        rates = [results.rate(system, size) for size in sizes]
        percent, low, high = np.transpose([(rate.percent, rate.low, rate.high) for rate in rates])
        axes.plot(sizes, percent, clip_on=False, **_system_style(results, system))
        if system == results.best:
            axes.fill_between(sizes, low, high, color=BLUE, alpha=0.1, lw=0)
    axes.set(xscale="log", xlabel="Vocabulary size (words)", ylabel="Error rate (%)", ylim=(0, None))
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.legend(loc="center left", bbox_to_anchor=(1.01, 0.5), labelspacing=1)
    return figure


def _iterations(results: Results) -> Figure | None:
    outcomes = results.outcomes[results.baseline]
    if len(outcomes.iterated) == 0:
        return None
    figure, panels = _panels(len(results.sizes), height_in=2.7)
    for s, (size, axes) in enumerate(zip(results.sizes, panels, strict=True)):
        first = results.rate(results.baseline, size)
        for n, errors in enumerate(outcomes.iteration_errors[:, s]):
            axes.plot(100 * np.r_[first.errors, errors] / first.utterances, **_nth_style(n))
        axes.set(title=f"{size:,} words", xlabel="Iteration")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.locator_params("y", nbins=5)
    panels[0].set_ylabel("Error rate (%)")
    figure.legend(
        panels[0].lines, outcomes.iterated, loc="outside lower center", ncols=len(outcomes.iterated)
    )
    return figure


def _training(results: Results) -> Figure | None:
    curves = {
        name: [one["steps"] for one in held[:MAX_PLOTTED_FOLDS]] for name, held in results.models.items()
    }
    curves = {model: folds for model, folds in curves.items() if any(folds)}
    if not curves:
        return None
    counted = {model: folds for model, folds in curves.items() if any("errors" in s for s in folds[0])}
    figure, panels = _panels(len(curves) + bool(counted), height_in=2.4)
    for (model, folds), axes in zip(curves.items(), panels, strict=False):
        _objective(axes, folds)
        axes.set(title="Base model" if model == "base" else model.upper(), ylabel="Objective")
    for n, (model, folds) in enumerate(counted.items()):
        passes = zip(*([step for step in steps if "errors" in step] for steps in folds), strict=False)
        percent = [
            100 * sum(s["errors"] for s in same) / sum(s["utterances"] for s in same) for same in passes
        ]
        panels[-1].plot(percent, label=model.upper(), **_nth_style(n))
    if counted:
        panels[-1].set(title="Training errors", ylabel="Error rate (%)", ylim=(0, None))
        panels[-1].legend(fontsize=7.5, ncols=2, columnspacing=0.8, handlelength=1.2)
    for axes in panels:
        axes.set_xlabel("Iteration")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.locator_params("y", nbins=4)
    return figure


def _objective(axes: Axes, folds: Sequence[Sequence[Step]]) -> None:
    """A line for each fold, in a colour for each phase."""
    phases = list(dict.fromkeys(step["phase"] for steps in folds for step in steps))
    lines = {}
    for steps in folds:
        for phase, run in groupby(enumerate(steps), key=lambda numbered: numbered[1]["phase"]):
            x, y = zip(*((n, step["objective"]) for n, step in run), strict=True)
            colour = COLOURS[(phases.index(phase) + COLOURS.index(BLUE)) % len(COLOURS)]
            (lines[phase],) = axes.plot(x, y, ".-", color=colour, lw=1, ms=3)
    if len(phases) > 1:
        axes.legend(lines.values(), lines, fontsize=7.5, handlelength=1.2, loc="lower right")


def _confidence(results: Results) -> Figure:
    figure, (rejection, calibration) = _panels(2, height_in=3.2)
    calibration.plot([0, 1], [0, 100], color="#bbbbbb", lw=1)
    for system in (results.single, results.best):
        wrong, confidence = results.wrong(system), results.confidence(system)
        style = _system_style(results, system)
        rejected, errors = rejection_curve(wrong, confidence)
        shown = np.unique(np.linspace(0, len(errors) - 1, MAX_CURVE_POINTS).astype(int))
        rejection.plot(rejected[shown], errors[shown], markevery=[], **style)
        for mean, rate in calibration_bins(wrong, confidence):
            calibration.plot([mean, mean], [100 - rate.high, 100 - rate.low], color=style["color"], lw=0.8)
            calibration.plot(mean, 100 - rate.percent, **style)
    rejection.set(xlabel="Least confident utterances rejected (%)", ylabel="Error rate of the rest (%)")
    rejection.set(title="Rejection", xlim=(0, 50), ylim=(0, None))
    calibration.set(title="Calibration", xlabel="Mean confidence", ylabel="Right answers (%)")
    figure.legend(handles=rejection.lines, loc="outside lower center", ncols=2)
    return figure
