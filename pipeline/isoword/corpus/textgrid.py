"""Praat's TextGrid files."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from isoword.files import replacing

TIME_DIGITS = 6  # finer than a sample, and coarse enough that sums of times which should meet do


def write_textgrid(
    path: Path, tiers: Mapping[str, Iterable[tuple[float, float, str]]], *, duration_s: float
) -> None:
    """Write a tier for each name, from its (start_s, end_s, text), for a recording of `duration_s`.

    Gaps become empty intervals. Praat allows no overlap, so an interval ends where the next one starts.
    """
    from praatio import textgrid

    grid = textgrid.Textgrid(0.0, duration_s)
    for name, intervals in tiers.items():
        ordered = sorted(
            (round(start, TIME_DIGITS), round(end, TIME_DIGITS), text) for start, end, text in intervals
        )
        next_starts = [start for start, _, _ in ordered[1:]] + [duration_s]
        kept = []
        for (start, end, text), next_start in zip(ordered, next_starts, strict=False):
            start, end = max(start, 0.0), min(end, next_start, duration_s)
            if start < end:
                kept.append((start, end, text))
        grid.addTier(textgrid.IntervalTier(name, kept, 0.0, duration_s))
    with replacing(path) as partial:
        grid.save(str(partial), format="long_textgrid", includeBlankSpaces=True)
