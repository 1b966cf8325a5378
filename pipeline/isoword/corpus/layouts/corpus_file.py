"""A corpus that is given as one file: a table, a manifest or a label file."""

import os
from pathlib import Path

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.layouts.finder import recordings_for
from isoword.corpus.layouts.htk import read_mlf
from isoword.corpus.layouts.label_files import (
    is_label_file,
    read_label_files,
)
from isoword.corpus.layouts.lhotse import is_lhotse, read_lhotse
from isoword.corpus.layouts.manifests import as_rows, is_manifest, read_records
from isoword.corpus.layouts.pattern import Pattern
from isoword.corpus.layouts.table import read_corpus_table
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings
from isoword.tables.reading import read_lines, read_table


def read_corpus_file(path: Path, settings: CorpusSettings, findings: Findings) -> list[CorpusEntry]:
    if is_label_file(path):
        recordings = recordings_for(path.parent, settings, findings, stem=path.stem)
        return read_label_files(path.parent, [path.name], recordings, findings, tier=settings["tier"])[0]
    if is_manifest(path):
        records = read_records(path)
        if is_lhotse(records):
            return read_lhotse(path, records, settings, findings)
        return read_corpus_table(path, as_rows(records), findings, audio_folder=settings["audio_folder"])
    if path.suffix.lower() == ".mlf" or any(line == "#!MLF!#" for _, line in read_lines(path)[:1]):
        return read_mlf(path, recordings_for(path.parent, settings, findings), findings)
    return read_corpus_table(path, read_table(path), findings, audio_folder=settings["audio_folder"])


def speakers_by_pattern(
    entries: list[CorpusEntry], pattern: Pattern | None, findings: Findings
) -> list[CorpusEntry]:
    """Take the speakers that a table or label file doesn't give from the file names."""
    if pattern is None:
        return entries
    named = []
    for entry in entries:
        try:
            entry.speaker = entry.speaker or pattern.read(os.path.splitext(entry.source)[0])["speaker"]
            named.append(entry)
        except IsowordError as error:
            findings.bad.append(f"{entry.place}: {entry.source} {error}")
    return named
