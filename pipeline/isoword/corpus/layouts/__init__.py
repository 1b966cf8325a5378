"""The ways in which a corpus lists its utterances. Nothing here opens a recording."""

from collections.abc import Collection
from pathlib import Path

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.layouts.corpus_file import read_corpus_file, speakers_by_pattern
from isoword.corpus.layouts.directory import read_directory
from isoword.corpus.layouts.kaldi import read_kaldi
from isoword.corpus.layouts.pattern import Pattern
from isoword.corpus.sources import is_audio
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings


def read_layout(
    path: Path, settings: CorpusSettings, findings: Findings, *, known: Collection[str] = ()
) -> list[CorpusEntry]:
    """The entries of the corpus at `path`, in whichever layout it has.

    Folders that are named after `known` words, such as a model's, are words beyond doubt.
    """
    if not path.exists():
        raise IsowordError(f"{path}: there is no such folder or file")
    if (path / "wav.scp").exists() or (path / "feats.scp").exists():
        return read_kaldi(path, settings, findings)
    if settings["kaldi_features"]:
        raise IsowordError(f"{path}: corpus.kaldi_features needs a Kaldi directory with feats.scp")
    pattern = Pattern(settings["pattern"]) if settings["pattern"] else None
    if path.is_dir():
        return read_directory(path, pattern, settings, findings, known=known)
    if path.name in ("wav.scp", "feats.scp") or is_audio(path.name):
        raise IsowordError(f"{path}: give the corpus's folder, not one of its files")
    return speakers_by_pattern(read_corpus_file(path, settings, findings), pattern, findings)
