"""The checks that need the audio. One pass over it serves them all."""

import hashlib
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from isoword.corpus.audio import check_duration, read_kaldi_features
from isoword.corpus.band import Bands
from isoword.corpus.entry import Entry
from isoword.corpus.findings import Findings, count
from isoword.corpus.limits import MIN_SAMPLE_RATE
from isoword.corpus.recording import Recording
from isoword.corpus.sources import is_command
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings

log = logging.getLogger(__name__)

MAX_OVERSHOOT_S = 0.5  # as in Kaldi's extract-segments
SHORT_S = 0.1
FULL_SCALE = 0.99
CLIPPED_SHARE = 0.01
KALDI_HOP_S = 0.01
DIGEST_STRIDE = 5
PROBES = 100  # about this many utterances have their spectrum examined
PROGRESS_S = 5


def check_audio(
    entries: list[Entry], settings: CorpusSettings, findings: Findings
) -> tuple[list[Entry], int]:
    """The entries whose audio is sound, now with durations and digests, and the sample rate for the run."""
    by_source = defaultdict(list)
    for entry in entries:
        by_source[entry.source].append(entry)
    bands, probed = Bands(), {entry.id for entry in entries[:: len(entries) // PROBES + 1]}
    remarks: dict[str, list[str]] = defaultdict(list)
    reported = time.monotonic()
    for done, (source, segments) in enumerate(by_source.items()):
        if time.monotonic() - reported > PROGRESS_S:
            log.info("Checked %s of %s", f"{done:,}", count(len(by_source), "recording"))
            reported = time.monotonic()
        try:
            recording = Recording(source, channel=settings["channel"], command=is_command(source))
            if recording.rate < MIN_SAMPLE_RATE:
                raise IsowordError(
                    f"{source}: sampled at {recording.rate} Hz; the least is {MIN_SAMPLE_RATE}"
                )
        except IsowordError as error:
            findings.bad += [_located(entry, error) for entry in segments]
            continue
        for entry in sorted(segments, key=lambda entry: entry.start_s):
            try:
                samples = _measure(entry, recording)
            except IsowordError as error:
                findings.bad.append(_located(entry, error))
                continue
            bands.add(samples, recording.rate, source=source, probe=entry.id in probed)
            for remark in _oddities(entry, samples, recording):
                remarks[remark].append(entry.audio_place or entry.place)
    for remark, places in remarks.items():
        findings.note(remark, places)
    return [entry for entry in entries if entry.duration_s], bands.choose_rate(settings, findings)


def check_features(
    entries: list[Entry], settings: CorpusSettings, findings: Findings
) -> tuple[list[Entry], int]:
    """The same as `check_audio`, for the entries of feats.scp. They have no sample rate."""
    widths = {}
    for entry in entries:
        try:
            frames = read_kaldi_features(entry.utterance())
            check_duration(len(frames) * KALDI_HOP_S, name=entry.source)
        except IsowordError as error:
            findings.bad.append(_located(entry, error))
            continue
        widths[entry.id] = frames.shape[1]
        entry.duration_s, entry.digest = len(frames) * KALDI_HOP_S, _digest(frames)
    usual = max(uses := Counter(widths.values()), key=uses.__getitem__, default=0)
    findings.bad += [
        f"{entry.audio_place}: {entry.id} has {widths[entry.id]} features a frame, and the others {usual}"
        for entry in entries
        if widths.get(entry.id, usual) != usual
    ]
    return [entry for entry in entries if widths.get(entry.id) == usual], 0


def _measure(entry: Entry, recording: Recording) -> np.ndarray:
    """The samples of `entry`, whose duration and digest are set."""
    length_s = recording.duration_s
    end_s = length_s if entry.end_s is None else entry.end_s
    if length_s and (entry.start_s >= length_s or end_s > length_s + MAX_OVERSHOOT_S):
        raise IsowordError(
            f"the segment from {entry.start_s:g} s to {end_s:g} s runs past the end of "
            f"{recording.source}, which is {length_s:.3f} s long"
        )
    check_duration(min(end_s, length_s) - entry.start_s, name=recording.source)
    samples = recording.cut(entry.start_s, entry.end_s)
    check_duration(len(samples) / recording.rate, name=recording.source)
    entry.duration_s = len(samples) / recording.rate
    if entry.duration_s >= SHORT_S:
        entry.digest = _digest(samples[::DIGEST_STRIDE])
    return samples


def _oddities(entry: Entry, samples: np.ndarray, recording: Recording) -> Iterator[str]:
    """What is odd about an utterance, but needn't stop a run."""
    low, high = samples.min(), samples.max()
    if low == high:
        yield "Digital silence"
    elif (
        max(high, -low) >= FULL_SCALE
        and np.mean(np.abs(np.abs(samples) - 1) < 1 - FULL_SCALE) > CLIPPED_SHARE
    ):
        yield "Clipped audio"
    if entry.duration_s < SHORT_S:
        yield f"Clips shorter than {SHORT_S} s"
    if (entry.end_s or 0) > recording.duration_s + KALDI_HOP_S:
        yield "Segments that end slightly past their audio, and are cut there"


def _digest(values: np.ndarray) -> bytes:
    """Empty for constant values, since two silences aren't copies of each other."""
    return hashlib.sha1(values.tobytes(), usedforsecurity=False).digest() if np.ptp(values) else b""


def _located(entry: Entry, error: IsowordError) -> str:
    return f"{entry.audio_place}: {error}" if entry.audio_place else str(error)
