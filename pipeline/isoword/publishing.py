"""Putting a command's files into a folder of the user's, where they replace nothing but its own.

A record in the folder holds the digest of each file that the command wrote there. A file that the user has
changed since, such as a corrected TextGrid, no longer matches, and so is the user's.
"""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from isoword.errors import IsowordError
from isoword.files import replacing


@contextmanager
def publishing(folder: Path, *, command: str, expected: Iterable[str]) -> Iterator[Path]:
    """Yield an empty folder to write into. On success its files move to `folder`, all of them or none.

    expected: names that are known beforehand, so that a clash is found before the work is done.
    """
    record = folder / f".isoword-{command}.json"
    earlier = _read_record(record)
    _refuse_clashes(folder, expected, earlier)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        draft = Path(name)
        yield draft
        files = (path for path in sorted(draft.rglob("*")) if path.is_file())
        written = {path.relative_to(draft).as_posix(): _digest(path) for path in files}
        _refuse_clashes(folder, written, earlier)
        for name in earlier.keys() - written.keys():
            if _is_ours(folder, name, earlier):
                (folder / name).unlink()
        for name in written:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)
        with replacing(record) as partial:
            partial.write_text(json.dumps(written))


def _read_record(record: Path) -> dict[str, str]:
    """Without a readable record, every file is the user's."""
    try:
        return dict(json.loads(record.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _refuse_clashes(folder: Path, names: Iterable[str], earlier: dict[str, str]) -> None:
    for name in names:
        path = folder / name
        if os.path.lexists(path) and not _is_ours(folder, name, earlier):
            cause = "has changed since this command wrote it" if name in earlier else "is in the way"
            raise IsowordError(f"{path} {cause}, and is left as it is. Move it, or choose another --out.")
        for parent in path.parents:
            if parent.is_file():
                raise IsowordError(f"{parent} is a file, where a folder is needed. Choose another --out.")


def _is_ours(folder: Path, name: str, earlier: dict[str, str]) -> bool:
    path = folder / name
    return name in earlier and path.is_file() and not path.is_symlink() and _digest(path) == earlier[name]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
