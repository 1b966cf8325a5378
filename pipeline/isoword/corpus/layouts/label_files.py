"""Recordings that each have a label file of the same name: Praat's, ELAN's, Audacity's or a transcript."""

import os
from pathlib import Path

from isoword.corpus.entry import PARTS, CorpusEntry, number_segments
from isoword.corpus.findings import Findings, some
from isoword.corpus.layouts.elan import read_elan
from isoword.corpus.layouts.finder import AUDIO_FOLDERS, Recordings
from isoword.corpus.layouts.folder import NOHASH
from isoword.corpus.layouts.praat import read_textgrid
from isoword.corpus.layouts.tiers import Annotation
from isoword.corpus.layouts.transcripts import has_timed_lines, read_transcript
from isoword.corpus.sources import is_audio
from isoword.errors import IsowordError

SUFFIXES = (".textgrid", ".eaf", ".lab", ".txt")  # of a recording's label files, the first counts


def is_label_file(path: Path) -> bool:
    """Whether a file that is given as the corpus labels one recording."""
    suffix = path.suffix.lower()
    return has_timed_lines(path) if suffix == ".txt" else suffix in SUFFIXES


def label_names(folder: Path, names: list[str], recordings: Recordings) -> list[str]:
    """The label files among `names`. A .txt file with no recording of its name may be anything."""

    def is_label(name: str) -> bool:
        if name.lower().endswith(".txt"):
            return bool(recordings.nearest(_key(name))) or has_timed_lines(folder / name)
        return name.lower().endswith(SUFFIXES)

    return list(filter(is_label, names))


def read_label_files(
    folder: Path, names: list[str], recordings: Recordings, findings: Findings, *, tier: str | None
) -> tuple[list[CorpusEntry], set[str]]:
    """The entries of the label files `names` in `folder`, and the recordings that have such a file."""
    entries: list[CorpusEntry] = []
    labelled: dict[str, str] = {}
    unmatched, spare = [], []
    for name in sorted(names, key=lambda name: SUFFIXES.index(Path(name).suffix.lower())):
        path, matches = folder / name, _matches(name, recordings)
        if len(matches) == 1 and Path(labelled.get(matches[0], name)).suffix != path.suffix:
            spare.append(str(path))
            continue
        try:
            annotation = _read(path, tier)
        except IsowordError as error:
            findings.bad.append(str(error))
            labelled |= dict.fromkeys(matches, name)
            continue
        known_here, matches = _linked(annotation, path, recordings, by_name=matches)
        if not matches:
            wanted = Path(annotation.media[0]).name if annotation.media else Path(_key(name)).name
            unmatched.append(
                f"{path}: missing audio; no recording under {recordings.folder} is called {wanted}"
            )
        elif len(matches) > 1:
            findings.bad.append(f"{path}: its recording may be {matches[0]} or {matches[1]}")
        else:
            entries += _entries(annotation, matches[0], known_here, findings)
        if known_here is recordings:
            labelled |= dict.fromkeys(matches, name)
    recordings.report_missing(unmatched, findings, found_any=bool(labelled or entries))
    findings.note("Label files that aren't read, since their recordings have others", spare)
    number_segments(entries)
    return entries, set(labelled)


def name_speakers_and_parts(entries: list[CorpusEntry], findings: Findings, *, has_pattern: bool) -> None:
    """As in the corpora of the Montreal Forced Aligner, a recording's folder is its speaker."""
    parts, speakers = [], []
    for entry in entries:
        *folders, stem = entry.id.split("/")
        parts.append(next((PARTS[name.lower()] for name in folders if name.lower() in PARTS), ""))
        own = [name for name in folders if name.lower() not in (*PARTS, *AUDIO_FOLDERS)]
        named = NOHASH.fullmatch(stem)
        speakers.append([named["speaker"]] if named else own)
    if all(parts):
        for entry, part in zip(entries, parts, strict=True):
            entry.part = part
    if has_pattern or all(entry.speaker for entry in entries):
        return
    shared = len(os.path.commonprefix(speakers))  # noqa: RUF071 (of lists)
    for entry, folders in zip(entries, speakers, strict=True):
        entry.speaker = entry.speaker or next(iter(folders[shared:]), "")
    if names := sorted({entry.speaker for entry in entries} - {""}):
        found = f"The speakers are taken from the paths: {some(names, separator=', ')}. If that is wrong,"
    else:
        found = "If the file names give the speakers,"
    findings.notes.append(f"{found} give a pattern such as --pattern '{{speaker}}_*.wav'.")


def _key(name: str) -> str:
    """The path that a label file shares with its recording: `a` for a.lab and for a.wav.lab."""
    key = os.path.splitext(name)[0]
    return os.path.splitext(key)[0] if is_audio(key) else key


def _matches(name: str, recordings: Recordings) -> list[str]:
    """The recordings of the label file's name: those beside it, or else those in the likeliest folder."""
    key = _key(name)
    matches = recordings.nearest(key)
    return [match for match in matches if os.path.splitext(match)[0] == key] or matches


def _read(path: Path, tier: str | None) -> Annotation:
    suffix = path.suffix.lower()
    if suffix == ".textgrid":
        return read_textgrid(path, tier)
    return read_elan(path, tier) if suffix == ".eaf" else read_transcript(path)


def _linked(
    annotation: Annotation, path: Path, recordings: Recordings, *, by_name: list[str]
) -> tuple[Recordings, list[str]]:
    """The recording that the file links to, wherever it lies, comes before one that shares its name."""
    for media in annotation.media:
        linked = Path(os.path.normpath(path.parent / media))
        if linked.is_file() and linked.is_relative_to(recordings.folder):
            return recordings, [linked.relative_to(recordings.folder).as_posix()]
        if matches := recordings.nearest(os.path.splitext(media)[0]):
            return recordings, matches
        if linked.is_file():
            return Recordings(linked.parent, [linked.name]), [linked.name]
    return recordings, by_name


def _entries(
    annotation: Annotation, name: str, recordings: Recordings, findings: Findings
) -> list[CorpusEntry]:
    entries = []
    for label in annotation.labels:
        if label.problem:
            findings.bad.append(f"{label.place}: {label.problem}")
        elif label.start_s < 0 or (label.end_s is not None and label.end_s <= label.start_s):
            findings.bad.append(
                f"{label.place}: a segment can't start at {label.start_s} and end at {label.end_s}"
            )
        else:
            entries.append(recordings.entry(name, label))
            entries[-1].labelled_s = annotation.duration_s
    return entries
