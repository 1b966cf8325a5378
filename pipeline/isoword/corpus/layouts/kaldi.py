"""A Kaldi data directory: wav.scp or feats.scp, text, and optionally utt2spk and segments."""

import os
import shlex
from pathlib import Path

from isoword.corpus.entry import CorpusEntry, parse_channel, parse_span
from isoword.corpus.findings import Findings
from isoword.corpus.sources import archive_entry, locate, search_folders
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings
from isoword.tables.reading import read_lines

KaldiTable = dict[str, tuple[str, str]]
"""For each key, its file and line, and its value."""


def read_kaldi(folder: Path, settings: CorpusSettings, findings: Findings) -> list[CorpusEntry]:
    features = settings["kaldi_features"]
    scp = folder / ("feats.scp" if features else "wav.scp")
    if not features and not scp.exists():
        raise IsowordError(f"{folder}: has no wav.scp; to read its feats.scp, set corpus.kaldi_features")
    segmented = not features and (folder / "segments").exists()
    listing = folder / "segments" if segmented else scp
    refused: set[str] = set()
    recordings = _read(scp, findings, refused)
    audio = _read(listing, findings, refused) if segmented else recordings
    text = _read(folder / "text", findings, refused)
    speakers = _read_speakers(folder, findings, refused)
    commands = [place for place, value in recordings.values() if archive_entry(value).path.endswith("|")]
    if commands and not settings["allow_commands"]:
        raise commands_not_allowed(commands[0])
    bases = search_folders(folder, settings["audio_folder"])
    sources = {key: _locate_source(value, *bases) for key, (_, value) in recordings.items()}

    findings.bad += [
        f"{place}: {key} has no line in {folder / 'text'}"
        for key, (place, _) in audio.items()
        if key not in text and key not in refused
    ]
    entries = []
    for key, (place, word) in text.items():
        if key in refused:
            continue
        if key not in audio or (speakers is not None and key not in speakers):
            findings.bad.append(
                f"{place}: {key} has no line in {'utt2spk' if key in audio else listing.name}"
            )
            continue
        audio_place, value = audio[key]
        speaker = speakers[key][1] if speakers else ""
        if speaker == key:  # Kaldi's way of saying that the speaker is unknown
            speaker = ""
        entry = CorpusEntry(key, word, speaker, "", place, audio_place, recording=key)
        try:
            if segmented:
                _read_segment(entry, value, recordings, refused)
        except IsowordError as error:
            findings.bad.append(f"{audio_place}: {error}")
            continue
        entry.source = sources[entry.recording]
        entries.append(entry)
    return entries


def commands_not_allowed(place: str) -> IsowordError:
    return IsowordError(
        f"{place}: this is a command, and a corpus runs none unless you allow it. "
        "If you trust this one, add --allow-commands"
    )


def command_files(source: str) -> list[str]:
    """The files that a command from `located_command` names."""
    _, folder, *words = _words(source)
    return [path for word in words if os.path.isfile(path := os.path.join(folder, word))]


def _read(path: Path, findings: Findings, refused: set[str]) -> KaldiTable:
    """A file of keys and values. A key that has no value, or more than one line, is added to `refused`."""
    table: KaldiTable = {}
    for number, line in read_lines(path):
        key, *value = line.split(maxsplit=1)
        if key in table:
            findings.bad.append(f"{path}:{number}: duplicate id {key}, first at {table[key][0]}")
            if value != [table[key][1]]:
                refused.add(key)
        elif value:
            table[key] = f"{path}:{number}", value[0]
        else:
            findings.bad.append(f"{path}:{number}: nothing follows the id {key}")
            refused.add(key)
    return table


def _read_speakers(folder: Path, findings: Findings, refused: set[str]) -> KaldiTable | None:
    if (folder / "utt2spk").exists():
        return _read(folder / "utt2spk", findings, refused)
    if (folder / "spk2utt").exists():
        rows = _read(folder / "spk2utt", findings, set()).items()
        return {key: (place, speaker) for speaker, (place, keys) in rows for key in keys.split()}
    return None


def _read_segment(entry: CorpusEntry, value: str, recordings: KaldiTable, refused: set[str]) -> None:
    """Give `entry` its recording, times and channel from its line in `segments`."""
    entry.recording, *fields = value.split()
    if len(fields) not in (2, 3):
        raise IsowordError("a segment is an utterance, a recording, a start, an end and perhaps a channel")
    if entry.recording not in recordings or entry.recording in refused:
        raise IsowordError(f"the recording {entry.recording} needs exactly one line in wav.scp")
    entry.start_s, entry.end_s = parse_span(fields[0], fields[1])
    entry.channel = parse_channel(fields[2]) if len(fields) == 3 else None


def _locate_source(value: str, *bases: str) -> str:
    """A value of wav.scp or feats.scp, in a form that holds in any working directory."""
    path = archive_entry(value).path
    if path.endswith("|"):
        return located_command(value, *bases)
    if len(value) > 2 and value[0] == value[-1] and value[0] in "'\"":
        value = value[1:-1]
        path = archive_entry(value).path
    whole = locate(value, *bases)
    return whole if path == value or os.path.exists(whole) else locate(path, *bases) + value[len(path) :]


def located_command(command: str, *bases: str) -> str:
    """`command`, to be run in the first of `bases` that holds a file which it names."""
    names = [word for word in _words(command) if not os.path.isabs(word)]
    homes = (base for base in bases if any(os.path.isfile(os.path.join(base, name)) for name in names))
    return f"cd {shlex.quote(next(homes, os.getcwd()))} && {command}"


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command.rpartition("|")[0])
    except ValueError:  # an open quote, which the shell will report
        return command.split()
