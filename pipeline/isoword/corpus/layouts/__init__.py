"""The ways in which a corpus lists its utterances. Nothing here opens a recording."""

import fnmatch
import os
import re
from pathlib import Path

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.layouts.folder import read_folder
from isoword.corpus.layouts.htk import read_mlf
from isoword.corpus.layouts.kaldi import read_kaldi
from isoword.corpus.layouts.pattern import Pattern
from isoword.corpus.layouts.table import read_corpus_table
from isoword.corpus.sources import audio_names, is_audio
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings
from isoword.tables.reading import read_lines

NOT_WORDS = ("_background_noise_", "__MACOSX", "@eaDir")


def read_layout(path: Path, settings: CorpusSettings, findings: Findings) -> list[CorpusEntry]:
    """The entries of the corpus at `path`, in whichever layout it has."""
    if not path.exists():
        raise IsowordError(f"{path}: there is no such folder or file")
    if _is_kaldi(path):
        return read_kaldi(path, settings, findings)
    if settings["kaldi_features"]:
        raise IsowordError(f"{path}: corpus.kaldi_features needs a Kaldi directory with feats.scp")
    pattern = Pattern(settings["pattern"]) if settings["pattern"] else None
    if path.is_dir():
        if inner := sorted(scp.parent for scp in path.glob("*/wav.scp")):
            raise IsowordError(
                f"{path}: holds the Kaldi directories {', '.join(folder.name for folder in inner)}; "
                "give one of them, or two as --train and --test"
            )
        return read_folder(path, _recordings(path, settings, findings), pattern, findings)
    if path.name in ("wav.scp", "feats.scp") or is_audio(path.name):
        raise IsowordError(f"{path}: give the corpus's folder, not one of its files")
    if path.suffix.lower() in (".xls", ".xlsx", ".ods", ".numbers"):
        raise IsowordError(f'{path}: save this spreadsheet as CSV ("CSV UTF-8"), and give that file')
    if path.suffix.lower() == ".mlf" or any(line == "#!MLF!#" for _, line in read_lines(path)[:1]):
        entries = read_mlf(path, _recordings(path.parent, settings, findings), findings)
    else:
        entries = read_corpus_table(path, findings)
    return _name_speakers(entries, pattern, findings) if pattern else entries


def _is_kaldi(path: Path) -> bool:
    return (path / "wav.scp").exists() or (path / "feats.scp").exists()


def _recordings(folder: Path, settings: CorpusSettings, findings: Findings) -> list[str]:
    """The recordings under `folder`, but for those with an ignored name or folder."""
    globs = [glob.strip("/") for glob in (*settings["ignore"], *NOT_WORDS)]
    ignored = re.compile("|".join(fnmatch.translate(f"*/{glob}/*") for glob in globs)).match
    names = audio_names(folder)
    left_out = {name for name in names if ignored(f"/{name}/")}
    findings.note(f"Ignored recordings in {folder}", sorted(left_out))
    return [name for name in names if name not in left_out]


def _name_speakers(entries: list[CorpusEntry], pattern: Pattern, findings: Findings) -> list[CorpusEntry]:
    """Take the speakers that a table or label file doesn't give from the file names."""
    named = []
    for entry in entries:
        try:
            entry.speaker = entry.speaker or pattern.read(os.path.splitext(entry.source)[0])["speaker"]
            named.append(entry)
        except IsowordError as error:
            findings.bad.append(f"{entry.place}: {entry.source} {error}")
    return named
