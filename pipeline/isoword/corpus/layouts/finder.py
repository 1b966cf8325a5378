"""Finding the recordings that a table or a label file names."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.layouts.tiers import Label
from isoword.corpus.sources import SAY_WHERE, is_there, locate, search_folders
from isoword.errors import IsowordError

# Where corpora keep their recordings, beside the labels or beside the labels' folder.
AUDIO_FOLDERS = ("wav", "wavs", "audio", "audios", "clips", "recordings", "sounds", "flac", "mp3")


def usual_folders(home: Path) -> list[Path]:
    """The folders in and beside `home` that are named as folders of recordings are."""
    found = []
    for parent in dict.fromkeys([home, home.parent]):
        if os.access(parent, os.R_OK):
            found += [item for item in sorted(parent.iterdir()) if item.name.lower() in AUDIO_FOLDERS]
    return [folder for folder in found if folder != home and folder.is_dir()]


def find_listed(paths: Iterable[str], listing: Path, audio_folder: str | None) -> tuple[dict[str, str], str]:
    """The absolute form of each of the `paths` in the file `listing`, and the folder where ids start."""
    paths = list(dict.fromkeys(paths))
    bases = search_folders(listing.parent, audio_folder)
    sources = {path: _moved(path, bases[0]) if audio_folder else locate(path, *bases) for path in paths}
    if not paths or any(is_there(source) for source in sources.values()):
        return sources, bases[0]
    others = [] if audio_folder else [*usual_folders(listing.parent), listing.parent.parent]
    fitting = {
        os.path.realpath(folder): str(folder)
        for folder in others
        if any(is_there(locate(path, str(folder))) for path in paths)
    }
    if len(fitting) == 1:
        (base,) = fitting.values()
        return {path: locate(path, base) for path in paths}, base
    if fitting:
        raise IsowordError(
            f"{listing}: its recordings may be in {' or '.join(fitting.values())}; {SAY_WHERE}"
        )
    return sources, bases[0]


def _moved(path: str, folder: str) -> str:
    """The longest end of `path` that `folder` holds, since a table may come from another machine."""
    parts = [part for part in path.replace("\\", "/").split("/") if part]
    ends = (os.path.join(folder, *parts[first:]) for first in range(len(parts)))
    return next(filter(os.path.isfile, ends), locate(path, folder))


class Recordings:
    """The recordings `names` under `folder`, to be matched by name with their labels."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder, self.names = folder, names
        self._by_stem = defaultdict(list)
        for name in names:
            self._by_stem[Path(name).stem].append(name)

    def nearest(self, wanted: str) -> list[str]:
        """Those with the stem that ends the path `wanted`, whose folders agree longest with it."""
        *folders, stem = wanted.split("/")
        names = self._by_stem.get(stem, [])
        agreement = [_shared_end(folders, name.split("/")[:-1]) for name in names]
        best = max(agreement, default=None)
        return [name for name, length in zip(names, agreement, strict=True) if length == best]

    def entry(self, name: str, label: Label) -> CorpusEntry:
        key, source = os.path.splitext(name)[0], f"{self.folder}/{name}"
        return CorpusEntry(
            key, label.word, label.speaker, source, label.place, label.place, label.start_s, label.end_s
        )

    def report_missing(self, problems: list[str], findings: Findings, *, found_any: bool) -> None:
        """Labels without audio are problems of their own, unless all have one cause."""
        if problems and not found_any:
            raise IsowordError(f"{problems[0]}. No label has its recording; {SAY_WHERE}")
        findings.bad += problems


def _shared_end(one: list[str], other: list[str]) -> int:
    return len(os.path.commonprefix([one[::-1], other[::-1]]))  # noqa: RUF071 (of lists)
