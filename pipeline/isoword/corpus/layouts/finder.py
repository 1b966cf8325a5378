"""Finding the recordings that a table or a label file names."""

import fnmatch
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.layouts.tiers import Label
from isoword.corpus.sources import SAY_WHERE, audio_names, is_audio, is_there, locate, search_folders
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings

# Where corpora keep their recordings, beside the labels or beside the labels' folder.
AUDIO_FOLDERS = ("wav", "wavs", "audio", "audios", "clips", "recordings", "sounds", "flac", "mp3")
NOT_WORDS = ("_background_noise_", "__MACOSX", "@eaDir")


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

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for name in self.names:
            by_stem[Path(name).stem].append(name)
        return by_stem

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


def recordings_for(home: Path, settings: CorpusSettings, findings: Findings, *, stem: str = "") -> Recordings:
    """The recordings under the audio folder, or under `home`, or else in the one usual folder beside it."""
    folder = Path(search_folders(home, settings["audio_folder"])[0])
    beside = [
        name
        for name in os.listdir(folder)
        if name.startswith(f"{stem}.") and is_audio(name) and Path(name).stem == stem
    ]
    names = beside or audio_names(folder)  # a label file may lie in a home folder, too large to search
    if not (names or settings["audio_folder"]):
        filled = {other: found for other in usual_folders(home) if (found := audio_names(other))}
        if len(filled) > 1:
            raise IsowordError(
                f"{home}: its recordings may be in {' or '.join(map(str, filled))}; {SAY_WHERE}"
            )
        folder, names = next(iter(filled.items()), (folder, names))
    kept = not_ignored(names, settings)
    findings.note(f"Ignored recordings in {folder}", sorted(set(names) - set(kept)))
    return Recordings(folder, kept)


def not_ignored(names: list[str], settings: CorpusSettings) -> list[str]:
    """Those of `names` that have no ignored name or folder."""
    globs = [glob.strip("/") for glob in (*settings["ignore"], *NOT_WORDS)]
    ignored = re.compile("|".join(fnmatch.translate(f"*/{glob}/*") for glob in globs)).match
    return [name for name in names if not ignored(f"/{name}/")]


def _shared_end(one: list[str], other: list[str]) -> int:
    return len(os.path.commonprefix([one[::-1], other[::-1]]))  # noqa: RUF071 (of lists)
