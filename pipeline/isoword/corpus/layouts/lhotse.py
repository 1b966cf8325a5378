"""lhotse's manifests: its cuts, or its recordings and supervisions. lhotse itself would bring PyTorch."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from isoword.corpus.entry import CorpusEntry, parse_seconds
from isoword.corpus.findings import Findings, some
from isoword.corpus.layouts.finder import find_listed
from isoword.corpus.layouts.kaldi import commands_not_allowed, located_command
from isoword.corpus.layouts.manifests import Record, is_manifest, read_records
from isoword.corpus.sources import search_folders
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings

MARKS = {"supervisions", "recording_id", "sources", "tracks"}  # keys that only its records have
ROUNDING_S = 0.001

Supervised = tuple[str, dict[str, Any], dict[str, Any] | None, str]
"""A file and line, a supervision, its recording, and the time from which its start counts."""


def is_lhotse(records: list[Record]) -> bool:
    return not MARKS.isdisjoint(records[0][1])


def manifest_in(folder: Path) -> Path | None:
    """The folder's one manifest of supervisions or cuts, if it has any."""
    for kind in ("supervisions", "cuts"):
        found = sorted(path for path in folder.glob(f"[!.]*{kind}*") if is_manifest(path))
        found += sorted(path for path in folder.glob(f"{kind}*") if is_manifest(path))
        if len(found) > 1:
            raise IsowordError(
                f"{folder}: holds the manifests {some((path.name for path in found), separator=', ')}; "
                "give one of them, or two as --train and --test"
            )
        if found:
            return found[0]
    return None


def read_lhotse(
    path: Path, records: list[Record], settings: CorpusSettings, findings: Findings
) -> list[CorpusEntry]:
    entries, in_files = [], []
    bases = search_folders(path.parent, settings["audio_folder"])
    for place, supervision, recording, origin in _supervised(path, records, findings):
        try:
            entry, is_command = _entry(place, supervision, recording, origin)
        except IsowordError as error:
            findings.bad.append(f"{place}: {error}")
            continue
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            findings.bad.append(
                f"{place}: not a supervision and a recording as lhotse writes them ({error!r})"
            )
            continue
        if not is_command:
            in_files.append(entry)
        elif settings["allow_commands"]:
            entry.source = located_command(f"{entry.source} |", *bases)
        else:
            raise commands_not_allowed(place)
        entries.append(entry)
    sources, _ = find_listed((entry.source for entry in in_files), path, settings["audio_folder"])
    for entry in in_files:
        entry.source = sources[entry.source]
    return entries


def _supervised(path: Path, records: list[Record], findings: Findings) -> Iterator[Supervised]:
    keys = records[0][1].keys()
    if "supervisions" in keys or "tracks" in keys:
        for line, cut in records:
            supervisions = cut.get("supervisions")
            if not (supervisions and isinstance(supervisions, list)):
                findings.bad.append(f"{path}:{line}: this cut is mixed or padded, or has no supervision")
                continue
            for supervision in supervisions:
                yield f"{path}:{line}", supervision, cut.get("recording"), str(cut.get("start", 0))
        return
    if "sources" in keys:
        recordings, path = records, _twin(path, "recordings", "supervisions")
        records = read_records(path)
    else:
        recordings = read_records(_twin(path, "supervisions", "recordings"))
    by_id = {str(recording.get("id")): recording for _, recording in recordings}
    for line, supervision in records:
        yield f"{path}:{line}", supervision, by_id.get(str(supervision.get("recording_id"))), "0"


def _twin(path: Path, kind: str, other: str) -> Path:
    twin = path.with_name(path.name.replace(kind, other))
    if twin == path or not twin.is_file():
        raise IsowordError(
            f"{path}: lhotse's {kind} need their {other} beside them, "
            f"as in {kind}_train.jsonl.gz and {other}_train.jsonl.gz"
        )
    return twin


def _entry(
    place: str, supervision: dict[str, Any], recording: dict[str, Any] | None, origin: str
) -> tuple[CorpusEntry, bool]:
    """The entry, with its source as the manifest has it, and whether that is a command."""
    if recording is None:
        raise IsowordError(f"the recording {supervision['recording_id']} isn't in the manifests")
    if any(transform["name"] != "Resample" for transform in recording.get("transforms") or ()):
        raise IsowordError("its recording is to be transformed, as by a change of speed; give the original")
    source, channel = _source(recording["sources"], supervision.get("channel", "0"))
    if source["type"] not in ("file", "command"):
        raise IsowordError(f"its audio is of the type {source['type']}; only files and commands are read")
    start_s = parse_seconds(origin) + parse_seconds(supervision["start"])
    end_s = start_s + parse_seconds(supervision["duration"])
    if not 0 <= start_s < end_s:
        raise IsowordError(f"a segment can't start at {start_s:g} and end at {end_s:g}")
    names = (
        supervision["id"],
        supervision.get("text") or "",
        supervision.get("speaker") or "",
        source["source"],
    )
    key, word, speaker, location = map(str.strip, names)
    entry = CorpusEntry(key, word, speaker, location, place, place, start_s, end_s)
    entry.channel, entry.recording, entry.rounding_s = channel, str(recording["id"]), ROUNDING_S
    return entry, source["type"] == "command"


def _source(sources: list[dict[str, Any]], wanted: str | list[str]) -> tuple[dict[str, Any], int | None]:
    """The source with the `wanted` channels, and the channel within it; None for all that it has."""
    channels = wanted if isinstance(wanted, list) else [wanted]
    for source in sources:
        if sorted(source["channels"]) == sorted(channels):
            return source, None
        if len(channels) == 1 and channels[0] in source["channels"]:
            return source, source["channels"].index(channels[0])
    raise IsowordError(f"no one source of its recording has just the channels {', '.join(channels)}")
