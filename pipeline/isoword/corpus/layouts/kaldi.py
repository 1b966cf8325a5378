"""A Kaldi data directory: wav.scp or feats.scp, text, and optionally utt2spk and segments."""

import os
import shlex
from pathlib import Path

from isoword.corpus.entry import CorpusEntry, parse_span
from isoword.corpus.findings import Findings
from isoword.corpus.sources import ARCHIVE_ENTRY, locate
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
    commands = [place for place, value in recordings.values() if value.endswith("|")]
    if commands and not features and not settings["allow_commands"]:
        raise IsowordError(
            f"{commands[0]}: this is a command, and a corpus runs none unless you allow it. "
            "If you trust this one, add --allow-commands"
        )
    find = _locate_matrix if features else _locate_audio
    sources = {key: find(value, str(folder)) for key, (_, value) in recordings.items()}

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
        try:
            recording, start_s, end_s = _segment(value, recordings, refused) if segmented else (key, 0, None)
        except IsowordError as error:
            findings.bad.append(f"{audio_place}: {error}")
            continue
        speaker = speakers[key][1] if speakers else ""
        if speaker == key:  # Kaldi's way of saying that the speaker is unknown
            speaker = ""
        entries.append(
            CorpusEntry(key, word, speaker, sources[recording], place, audio_place, start_s, end_s)
        )
    return entries


def command_files(source: str) -> list[str]:
    """The files that a command made by `read_kaldi` names."""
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


def _segment(value: str, recordings: KaldiTable, refused: set[str]) -> tuple[str, float, float | None]:
    recording, *times = value.split()
    if len(times) != 2:
        raise IsowordError("a segment is an utterance, a recording, a start and an end")
    if recording not in recordings or recording in refused:
        raise IsowordError(f"the recording {recording} needs exactly one line in wav.scp")
    return recording, *parse_span(*times)


def _locate_audio(value: str, folder: str) -> str:
    if not value.endswith("|"):
        quoted = value[0] == value[-1] and value[0] in "'\""
        return locate(value[1:-1] if quoted else value, folder)
    local = any(not os.path.isabs(w) and os.path.isfile(os.path.join(folder, w)) for w in _words(value))
    return f"cd {shlex.quote(folder if local else os.getcwd())} && {value}"


def _locate_matrix(value: str, folder: str) -> str:
    entry = ARCHIVE_ENTRY.fullmatch(value)
    assert entry is not None
    return locate(entry["path"], folder) + value[entry.end("path") :]


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command[:-1])
    except ValueError:  # an open quote, which the shell will report
        return command.split()
