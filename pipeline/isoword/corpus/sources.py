"""Where recordings are: files under a folder, Kaldi's commands and places in its archives."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from isoword.errors import IsowordError

# The second line is found so that it is reported, since soundfile can't read it.
AUDIO_NAME = re.compile(
    r"\.(wave?|flac|mp3|og[ga]|opus|sph|nist|aif[cf]?|au|snd|caf|rf64|voc|w64|htk"
    r"|3gp|aac|amr|m4a|mp4|webm|wma|wv[12])$",
    re.I,
)
ARCHIVE_ENTRY = re.compile(r"(?P<path>.+?)(?::(?P<offset>\d{1,18}))?(?:\[(?P<ranges>[\d:,]*)\])?", re.S)
SAY_WHERE = "say where they are with --set corpus.audio_folder=FOLDER"
HTK_WAVEFORM = b"\0\2\0\0"  # the end of the header: two bytes a sample, and the kind 0


class ArchiveEntry(NamedTuple):
    """A value in one of Kaldi's .scp files, such as feats.ark:17[0:99,0:12]."""

    path: str  # or a command
    offset: int
    ranges: str


def archive_entry(source: str) -> ArchiveEntry:
    entry = ARCHIVE_ENTRY.fullmatch(source)
    assert entry is not None
    return ArchiveEntry(entry["path"], int(entry["offset"] or 0), entry["ranges"] or "")


def archive_offset(source: str) -> tuple[str, int] | None:
    """The archive and offset in a source such as wav.ark:11, unless a file has that very name."""
    path, colon, offset = source.rpartition(":")
    if colon and offset.isdecimal() and len(offset) <= 18 and not os.path.exists(source):
        return path, int(offset)
    return None


def is_there(source: str) -> bool:
    """Whether the file exists that holds `source`. A command is taken on trust."""
    path = archive_entry(source).path
    return os.path.exists(source) or is_command(path) or os.path.isfile(path)


def is_npy(name: str) -> bool:
    return name.lower().endswith(".npy")


def is_audio(name: str) -> bool:
    return AUDIO_NAME.search(name) is not None


def is_command(source: str) -> bool:
    """Whether to run `source`. An absolute path is a file, whatever its last character."""
    return source.endswith("|") and not os.path.isabs(source)


def command_output(command: str) -> bytes:
    done = subprocess.run(command[:-1], shell=True, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise IsowordError(f"{command}: failed with status {done.returncode}: {complaint}")
    return done.stdout


def search_folders(home: Path, audio_folder: str | None) -> list[str]:
    """Where the relative paths that are listed in the folder `home` may start, best first."""
    if audio_folder is None:
        return [str(home), os.getcwd()]
    folder = locate(audio_folder, str(home), os.getcwd())
    if not os.path.isdir(folder):
        raise IsowordError(f"{folder}: there is no such folder (corpus.audio_folder)")
    return [os.path.normpath(folder)]


def locate(path: str, *bases: str) -> str:
    """The absolute form of a listed path: from the first of `bases` that has it, or else from the first."""
    path = os.path.expanduser(path)
    places = [os.path.join(base, spelled) for spelled in (path, path.replace("\\", "/")) for base in bases]
    return next(filter(os.path.exists, places), places[0])


def audio_names(folder: Path | str) -> list[str]:
    """Those of `file_names` that are recordings."""
    names = filter(is_audio, file_names(folder))
    return [name for name in names if not (name.lower().endswith(".htk") and _is_htk_features(folder, name))]


def _is_htk_features(folder: Path | str, name: str) -> bool:
    """HTK gives its waveforms and its features one suffix."""
    try:
        with open(os.path.join(folder, name), "rb") as file:
            header = file.read(12)
    except OSError:
        return False  # so that it is reported
    return len(header) == 12 and not header.endswith(HTK_WAVEFORM)


def file_names(folder: Path | str) -> list[str]:
    """The files under `folder` that aren't hidden, sorted, as relative paths with forward slashes."""
    return sorted(_walk(os.fspath(folder), "", frozenset()))


def _walk(folder: str, prefix: str, ancestors: frozenset[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a link back up the tree
        return
    try:
        items = [item for item in os.scandir(folder) if not item.name.startswith(".")]
    except OSError as error:
        raise IsowordError(f"{folder}: can't list this folder: {error.strerror}") from None
    for item in items:
        if item.is_dir():
            yield from _walk(item.path, f"{prefix}{item.name}/", ancestors | {real})
        else:
            yield prefix + item.name
