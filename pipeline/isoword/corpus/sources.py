"""Where recordings are: files under a folder, Kaldi's commands and places in its archives."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from isoword.errors import IsowordError

# The second line is found so that it is reported, since soundfile can't read it.
AUDIO_NAME = re.compile(
    r"\.(wave?|flac|mp3|og[ga]|opus|sph|nist|aif[cf]?|au|snd|caf|rf64|voc|w64"
    r"|3gp|aac|amr|m4a|mp4|webm|wma|wv[12])$",
    re.I,
)
ARCHIVE_ENTRY = re.compile(r"(?P<path>.+?)(?::(?P<offset>\d+))?(?:\[(?P<first>\d+):(?P<last>\d+)\])?", re.S)


def is_audio(name: str) -> bool:
    return AUDIO_NAME.search(name) is not None


def is_command(source: str) -> bool:
    """Whether to run `source`. An absolute path is a file, whatever its last character."""
    return source.endswith("|") and not os.path.isabs(source)


def locate(path: str, folder: str) -> str:
    """The absolute form of a path listed in `folder`: from there, or else from the working directory."""
    path = os.path.expanduser(path)
    places = [
        os.path.join(base, p) for p in (path, path.replace("\\", "/")) for base in (folder, os.getcwd())
    ]
    return next(filter(os.path.exists, places), places[0])


def audio_names(folder: Path | str) -> list[str]:
    """Those of `file_names` that are recordings."""
    return [name for name in file_names(folder) if is_audio(name)]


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
