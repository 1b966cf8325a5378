"""The checks that need the audio. One pass over it serves them all."""

import hashlib
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from isoword.corpus.audio import check_duration, read_kaldi_features
from isoword.corpus.entry import Entry
from isoword.corpus.findings import Findings, count
from isoword.corpus.limits import MIN_SAMPLE_RATE
from isoword.corpus.recording import Recording
from isoword.corpus.sources import is_command
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings

log = logging.getLogger(__name__)

MAX_AUTO_RATE = 16_000
MAX_OVERSHOOT_S = 0.5  # as in Kaldi's extract-segments
SHORT_S = 0.1
FULL_SCALE = 0.99
CLIPPED_SHARE = 0.01
KALDI_HOP_S = 0.01
DIGEST_STRIDE = 5
PROGRESS_S = 5


def check_audio(
    entries: list[Entry], settings: CorpusSettings, findings: Findings
) -> tuple[list[Entry], int]:
    """The entries whose audio is sound, now with durations and digests, and the sample rate for the run."""
    by_source = defaultdict(list)
    for entry in entries:
        by_source[entry.source].append(entry)
    rates: dict[int, list[Entry]] = defaultdict(list)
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
                for remark in _listen(entry, recording):
                    remarks[remark].append(entry.audio_place or entry.place)
                rates[recording.rate].append(entry)
            except IsowordError as error:
                findings.bad.append(_located(entry, error))
    for remark, places in remarks.items():
        findings.note(remark, places)
    return [entry for entry in entries if entry.duration_s], _choose_rate(rates, settings, findings)


def check_features(
    entries: list[Entry], settings: CorpusSettings, findings: Findings
) -> tuple[list[Entry], int]:
    """The same as `check_audio`, for the entries of feats.scp."""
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
    rate = MAX_AUTO_RATE if settings["sample_rate"] == "auto" else settings["sample_rate"]
    return [entry for entry in entries if widths.get(entry.id) == usual], rate


def without_copies(entries: list[Entry], findings: Findings) -> list[Entry]:
    """The entries, but for copies of audio that could be both trained and tested on. The test copy stays."""
    several_speakers = len({entry.speaker for entry in entries if entry.speaker}) > 1
    most_are_known = 2 * sum(bool(entry.speaker) for entry in entries) >= len(entries)
    first: dict[bytes, Entry] = {}
    copies, harmless = set(), []
    for entry in sorted(entries, key=lambda entry: entry.part != "test"):
        if not entry.digest or (other := first.setdefault(entry.digest, entry)) is entry:
            continue
        finding = f"{entry.place}: the same audio as {other.place}"
        if entry.part:
            together = entry.part == other.part
        else:
            together = several_speakers and most_are_known and entry.speaker == other.speaker != ""
        if together:
            harmless.append(finding)
        else:
            findings.bad.append(f"{finding}, so it {'is' if entry.part else 'may be'} in both train and test")
            copies.add(entry.id)
    findings.note("Copies on one side of the split", harmless)
    return [entry for entry in entries if entry.id not in copies]


def _listen(entry: Entry, recording: Recording) -> Iterator[str]:
    """Measure an entry, and yield what is odd about it but does no harm."""
    length_s = recording.length / recording.rate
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
    low, high = samples.min(), samples.max()
    if low == high:
        yield "Digital silence"
    elif entry.duration_s >= SHORT_S:
        entry.digest = _digest(samples[::DIGEST_STRIDE])
    if entry.duration_s < SHORT_S:
        yield f"Clips shorter than {SHORT_S} s"
    if end_s > length_s + KALDI_HOP_S:
        yield "Segments that end slightly past their audio, and are cut there"
    peak = max(high, -low)
    if peak >= FULL_SCALE and np.mean(np.abs(samples) >= FULL_SCALE * min(peak, 1)) > CLIPPED_SHARE:
        yield "Clipped audio"


def _choose_rate(rates: dict[int, list[Entry]], settings: CorpusSettings, findings: Findings) -> int:
    """The highest rate whose band every recording has, unless the user sets one."""
    lowest = min(rates, default=MAX_AUTO_RATE)
    rate = min(lowest, MAX_AUTO_RATE) if settings["sample_rate"] == "auto" else settings["sample_rate"]
    if len(rates) > 1:
        mix = ", ".join(f"{len(rates[r]):,} at {r} Hz" for r in sorted(rates))
        findings.notes.append(
            f"The utterances have mixed sample rates ({mix}), and are resampled to {rate} Hz. "
            f"The lowest is that of {rates[lowest][0].source}."
        )
    if rate > lowest:
        findings.notes.append(f"corpus.sample_rate is {rate}, but some audio has only {lowest} Hz.")
    return rate


def _digest(values: np.ndarray) -> bytes:
    return hashlib.sha1(values.tobytes(), usedforsecurity=False).digest()


def _located(entry: Entry, error: IsowordError) -> str:
    return f"{entry.audio_place}: {error}" if entry.audio_place else str(error)
