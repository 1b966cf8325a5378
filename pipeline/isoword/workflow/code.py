"""Which of isoword's files a module's results depend on."""

import hashlib
import re
from functools import cache
from pathlib import Path

from isoword.shipped import PACKAGE

# Every job does this at start-up, and parsing the files would take fifty times as long.
# It sees every import, since ruff's rules forbid relative ones and several on a line.
IMPORT = re.compile(
    rb"^ *(?:import (isoword[\w.]*)|from (isoword[\w.]*) import (\([^)]*\)|.*))", re.MULTILINE
)
TEMPLATES = "templates/[!.]*[!~]"  # without editors' backups


@cache
def code_digest(module: str) -> str:
    contents = _contents(PACKAGE)
    digests = [hashlib.sha256(contents[file]).digest() for file in source_files(module)]
    return hashlib.sha256(b"".join(digests)).hexdigest()


@cache
def _contents(package: Path) -> dict[Path, bytes]:
    """Read once, before a process imports its first stage, so a later edit never passes for code that ran."""
    files = [*package.rglob("*.py"), *package.rglob(TEMPLATES)]
    return {file: file.read_bytes() for file in files if file.is_file()}


def source_files(module: str) -> list[Path]:
    """The file of `module`, those that it imports at any depth, and the templates that these name."""
    sources: set[Path] = set()
    waiting = [module]
    while waiting:
        name = waiting.pop()
        file = _file(name)
        if file is None or file in sources:
            continue
        sources.add(file)
        text = _contents(PACKAGE)[file]
        if name.count(".") > 1:  # not the top __init__, which names the whole API but loads none of it
            waiting.append(name.rpartition(".")[0])
        for whole, parent, names in IMPORT.findall(text):
            members = [b"%s.%s" % (parent, member) for member in re.findall(rb"\w+", names)]
            waiting += [found.decode() for found in (whole, parent, *members) if b"." in found]
        if b"templates" in text:
            sources.update(other for other in _contents(PACKAGE) if other.parent == file.parent / "templates")
    return sorted(sources)


def _file(module: str) -> Path | None:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return next(
        (file for file in (path.with_suffix(".py"), path / "__init__.py") if file in _contents(PACKAGE)), None
    )
