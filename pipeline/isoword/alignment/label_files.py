"""Alignments as CTM files and TextGrids, in the time of the original recordings."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from isoword.alignment.aligner import Alignment, Interval
from isoword.corpus.manifest import Corpus, Utterance, kaldi_id
from isoword.corpus.recording import Recording
from isoword.corpus.sources import is_command
from isoword.corpus.textgrid import write_textgrid

CTM_FILES = {"words": "words.ctm", "phones": "phones.ctm"}
LONGEST_NAME_BYTES = 200  # file systems allow 255, and a suffix follows


def recording_names(utterances: Iterable[Utterance]) -> dict[str, str]:
    """A name for each source, which is safe as a relative path and distinct in any case of letters.

    A recording that is one utterance has its id. A longer one has its id in wav.scp, or else its path from
    the folder that all such recordings share.
    """
    first: dict[str, Utterance] = {}
    for utterance in utterances:
        first.setdefault(utterance.source, utterance)
    cut = {source for source, u in first.items() if (u.start_s or u.end_s) and os.path.isfile(source)}
    shared = os.path.commonpath([os.path.dirname(source) for source in cut]) if cut else ""

    names, taken = {}, set()
    for source, utterance in first.items():
        by_path = os.path.splitext(os.path.relpath(source, shared))[0] if source in cut else ""
        wanted = name = _safe(utterance.recording or by_path or utterance.id)
        copies = 1
        while kaldi_id(name).casefold() in taken:
            copies += 1
            name = f"{wanted}-{copies}"
        taken.add(kaldi_id(name).casefold())
        names[source] = name
    return names


def _safe(name: str) -> str:
    """Without the parts that would lead out of the folder."""
    parts = [part for part in re.split(r"[/\\]", name) if part.strip(". ")]
    return (
        "/".join(part.encode()[:LONGEST_NAME_BYTES].decode(errors="ignore") for part in parts) or "recording"
    )


def file_names(names: Mapping[str, str]) -> list[str]:
    return [*CTM_FILES.values(), *map(_textgrid_name, names.values())]


def _textgrid_name(recording: str) -> str:
    return f"{recording}.TextGrid"


def write_label_files(
    folder: Path, corpus: Corpus, alignments: Sequence[Alignment | None], names: Mapping[str, str]
) -> None:
    """alignments: of each of the corpus's utterances. names: from `recording_names`."""
    aligned: dict[str, list[tuple[Utterance, Alignment | None]]] = defaultdict(list)
    for utterance, alignment in zip(corpus.utterances, alignments, strict=True):
        aligned[utterance.source].append((utterance, alignment))

    lines: dict[str, list[str]] = {tier: [] for tier in CTM_FILES}
    for source in sorted(aligned, key=lambda source: kaldi_id(names[source])):
        tiers: dict[str, list[tuple[float, float, str]]] = {tier: [] for tier in CTM_FILES}
        for utterance, alignment in aligned[source]:
            if alignment:
                tiers["words"].append(_in_recording(alignment.word, utterance))
                tiers["phones"] += [_in_recording(phone, utterance) for phone in alignment.phones]
        duration_s = _duration_s([utterance for utterance, _ in aligned[source]], corpus)
        write_textgrid(folder / _textgrid_name(names[source]), tiers, duration_s=duration_s)
        for tier, intervals in tiers.items():
            lines[tier] += [_ctm_line(names[source], *interval) for interval in sorted(intervals)]
    for tier, name in CTM_FILES.items():
        (folder / name).write_text("".join(lines[tier]), encoding="utf-8")


def _in_recording(interval: Interval, utterance: Utterance) -> tuple[float, float, str]:
    """To the millisecond, so that the CTM's starts and durations add up to the TextGrid's times."""
    start_s, end_s = (
        min(t, utterance.duration_s) + utterance.start_s for t in (interval.start_s, interval.end_s)
    )
    return round(start_s, 3), round(end_s, 3), interval.name


def _ctm_line(recording: str, start_s: float, end_s: float, text: str) -> str:
    """NIST's CTM: the recording, its channel, the start, the duration and the word."""
    return f"{kaldi_id(recording)} 1 {start_s:.3f} {end_s - start_s:.3f} {kaldi_id(text)}\n"


def _duration_s(utterances: Sequence[Utterance], corpus: Corpus) -> float:
    """Of the recording that holds the utterances."""
    if corpus.has_frames or any(utterance.end_s is None for utterance in utterances):
        return max(utterance.start_s + utterance.duration_s for utterance in utterances)
    source = utterances[0].source
    return Recording(source, command=is_command(source)).duration_s
