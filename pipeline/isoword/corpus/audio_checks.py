"""The checks that need the audio. One pass over it serves them all."""

import hashlib
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from isoword.corpus.audio import check_duration, check_rate
from isoword.corpus.band import Bands
from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings, count
from isoword.corpus.frames import HOP_S, read_frames
from isoword.corpus.recording import Recording
from isoword.corpus.sources import is_command, is_npy
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings

log = logging.getLogger(__name__)

MAX_OVERSHOOT_S = 0.5  # as in Kaldi's extract-segments
SHORT_S = 0.1
FULL_SCALE = 0.99
CLIPPED_SHARE = 0.01
PROGRESS_S = 5


def check_audio(
    entries: list[CorpusEntry], settings: CorpusSettings, findings: Findings
) -> tuple[list[CorpusEntry], int]:
    """The entries whose audio is sound, now with durations and checksums, and the sample rate for the run."""
    by_source = defaultdict(list)
    for entry in entries:
        by_source[entry.source].append(entry)
    bands = Bands(sum(entry.part != "test" for entry in entries))
    remarks: dict[str, list[str]] = defaultdict(list)
    reported = time.monotonic()
    for done, (source, segments) in enumerate(by_source.items()):
        if time.monotonic() - reported > PROGRESS_S:
            log.info("Checked %s of %s", f"{done:,}", count(len(by_source), "recording"))
            reported = time.monotonic()
        try:
            recording = Recording(source, channel=settings["channel"], command=is_command(source))
            check_rate(recording.rate, name=source)
        except IsowordError as error:
            findings.bad += [_located(entry, error) for entry in segments]
            continue
        for entry in sorted(segments, key=lambda entry: entry.start_s):
            try:
                samples = _measure(entry, recording)
            except IsowordError as error:
                findings.bad.append(_located(entry, error))
                continue
            bands.add(samples, recording.rate, source=source, trains=entry.part != "test")
            for remark in _oddities(entry, samples, recording):
                remarks[remark].append(entry.audio_place or entry.place)
    for remark, places in remarks.items():
        findings.note(remark, places)
    return [entry for entry in entries if entry.duration_s], bands.choose_rate(settings, findings)


def check_clips(
    entries: list[CorpusEntry],
    clips: Iterable[tuple[np.ndarray, int]],
    settings: CorpusSettings,
    findings: Findings,
) -> int:
    """The sample rate for a model of `entries`, whose audio is given as mono samples with their rates."""
    bands = Bands(len(entries))
    for entry, (samples, rate) in zip(entries, clips, strict=True):
        try:
            check_rate(rate, name=entry.place)
            check_duration(len(samples) / rate, name=entry.place)
        except IsowordError as error:
            findings.bad.append(str(error))
            continue
        bands.add(samples, rate, source=entry.place)
    return bands.choose_rate(settings, findings)


def check_features(
    entries: list[CorpusEntry], settings: CorpusSettings, findings: Findings
) -> tuple[list[CorpusEntry], int]:
    """The same as `check_audio`, for ready-made frames. They have no sample rate."""
    widths = {}
    for entry in entries:
        try:
            if not (settings["kaldi_features"] or is_npy(entry.source)):
                raise IsowordError(f"{entry.source}: a corpus has either audio or .npy frames, and not both")
            if entry.start_s or (entry.end_s is not None and not entry.rounding_s):
                raise IsowordError(f"{entry.source}: frames can't be cut by time; give a file for each word")
            frames = read_frames(entry.utterance())
            check_duration(len(frames) * HOP_S, name=entry.source)
        except IsowordError as error:
            findings.bad.append(_located(entry, error))
            continue
        widths[entry.id] = frames.shape[1]
        entry.duration_s = len(frames) * HOP_S
        entry.checksum, entry.distinctive = _checksum(frames, frames.shape[1]), bool(np.ptp(frames))
    usual = max(uses := Counter(widths.values()), key=uses.__getitem__, default=0)
    findings.bad += [
        f"{entry.audio_place}: {entry.id} has {widths[entry.id]} features a frame, and the others {usual}; "
        "each row must be a frame"
        for entry in entries
        if widths.get(entry.id, usual) != usual
    ]
    return [entry for entry in entries if widths.get(entry.id) == usual], 0


def _measure(entry: CorpusEntry, recording: Recording) -> np.ndarray:
    """The samples of `entry`, whose duration and checksum are set."""
    length_s = recording.duration_s
    if (entry.labelled_s or 0) > length_s + MAX_OVERSHOOT_S:
        raise IsowordError(
            f"these labels are for a recording of {entry.labelled_s:.3f} s, "
            f"but {recording.source} is {length_s:.3f} s long"
        )
    if entry.end_s is not None and abs(entry.end_s - length_s) < entry.rounding_s:
        entry.end_s = None
    end_s = length_s if entry.end_s is None else entry.end_s
    if length_s and (entry.start_s >= length_s or end_s > length_s + MAX_OVERSHOOT_S):
        raise IsowordError(
            f"the segment from {entry.start_s:g} s to {end_s:g} s runs past the end of "
            f"{recording.source}, which is {length_s:.3f} s long"
        )
    check_duration(min(end_s, length_s) - entry.start_s, name=recording.source)
    samples = recording.cut(entry.start_s, entry.end_s, entry.channel)
    check_duration(len(samples) / recording.rate, name=recording.source)
    entry.duration_s = len(samples) / recording.rate
    entry.checksum = _checksum(samples, recording.rate)
    entry.distinctive = entry.duration_s >= SHORT_S and bool(samples.min() < samples.max())
    return samples


def _oddities(entry: CorpusEntry, samples: np.ndarray, recording: Recording) -> Iterator[str]:
    """What is odd about an utterance, but needn't stop a run."""
    low, high = samples.min(), samples.max()
    if low == high:
        yield "Digital silence"
    elif (
        max(high, -low) >= FULL_SCALE
        and np.mean(np.abs(np.abs(samples) - 1) < 1 - FULL_SCALE) > CLIPPED_SHARE
    ):
        yield "Clipped audio"
    if entry.labelled_s is not None and entry.labelled_s < recording.duration_s - MAX_OVERSHOOT_S:
        yield "Labels whose file ends before its recording does, and so may be another's"
    if entry.duration_s < SHORT_S:
        yield f"Clips shorter than {SHORT_S} s"
    if (entry.end_s or 0) > recording.duration_s + HOP_S:
        yield "Segments that end slightly past their audio, and are cut there"


def _checksum(values: np.ndarray, rate_or_width: int) -> str:
    checksum = hashlib.sha1(f"{rate_or_width} ".encode(), usedforsecurity=False)
    checksum.update(np.ascontiguousarray(values).data)
    return checksum.hexdigest()


def _located(entry: CorpusEntry, error: IsowordError) -> str:
    return f"{entry.audio_place}: {error}" if entry.audio_place else str(error)
