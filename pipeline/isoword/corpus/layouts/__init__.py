"""The ways in which a corpus lists its utterances. Nothing here opens a recording."""

import fnmatch
import os
import re
from pathlib import Path

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings, count
from isoword.corpus.layouts.finder import Recordings, usual_folders
from isoword.corpus.layouts.folder import read_folder
from isoword.corpus.layouts.htk import read_mlf
from isoword.corpus.layouts.kaldi import read_kaldi
from isoword.corpus.layouts.label_files import (
    is_label_file,
    label_names,
    name_speakers_and_parts,
    read_label_files,
)
from isoword.corpus.layouts.lhotse import is_lhotse, manifest_in, read_lhotse
from isoword.corpus.layouts.manifests import as_rows, is_manifest, read_records
from isoword.corpus.layouts.pattern import Pattern
from isoword.corpus.layouts.table import read_corpus_table
from isoword.corpus.sources import SAY_WHERE, audio_names, file_names, is_audio, search_folders
from isoword.corpus.text import without_punctuation, word_key
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings
from isoword.tables.reading import read_lines, read_table

NOT_WORDS = ("_background_noise_", "__MACOSX", "@eaDir")
# Files in a folder of recordings that may give them other words than their folders do.
LISTING_NAME = re.compile(
    r".*\.(csv|tsv|mlf|jsonl?(\.gz)?)|text|.*(trans|prompt|label|metadata).*\.txt", re.I
)
MAX_LISTINGS = 20
FOLDERS_ARE_WORDS = "--pattern '{word}/*.wav'"


def read_layout(path: Path, settings: CorpusSettings, findings: Findings) -> list[CorpusEntry]:
    """The entries of the corpus at `path`, in whichever layout it has."""
    if not path.exists():
        raise IsowordError(f"{path}: there is no such folder or file")
    if (path / "wav.scp").exists() or (path / "feats.scp").exists():
        return read_kaldi(path, settings, findings)
    if settings["kaldi_features"]:
        raise IsowordError(f"{path}: corpus.kaldi_features needs a Kaldi directory with feats.scp")
    pattern = Pattern(settings["pattern"]) if settings["pattern"] else None
    if path.is_dir():
        return _read_directory(path, pattern, settings, findings)
    if path.name in ("wav.scp", "feats.scp") or is_audio(path.name):
        raise IsowordError(f"{path}: give the corpus's folder, not one of its files")
    return _name_speakers(_read_file(path, settings, findings), pattern, findings)


def _read_file(path: Path, settings: CorpusSettings, findings: Findings) -> list[CorpusEntry]:
    if is_label_file(path):
        recordings = _recordings_for(path.parent, settings, findings, stem=path.stem)
        return read_label_files(path.parent, [path.name], recordings, findings, tier=settings["tier"])[0]
    if is_manifest(path):
        records = read_records(path)
        if is_lhotse(records):
            return read_lhotse(path, records, settings, findings)
        return read_corpus_table(path, as_rows(records), findings, audio_folder=settings["audio_folder"])
    if path.suffix.lower() == ".mlf" or any(line == "#!MLF!#" for _, line in read_lines(path)[:1]):
        return read_mlf(path, _recordings_for(path.parent, settings, findings), findings)
    return read_corpus_table(path, read_table(path), findings, audio_folder=settings["audio_folder"])


def _read_directory(
    folder: Path, pattern: Pattern | None, settings: CorpusSettings, findings: Findings
) -> list[CorpusEntry]:
    if inner := sorted(scp.parent for scp in folder.glob("*/wav.scp")):
        raise IsowordError(
            f"{folder}: holds the Kaldi directories {', '.join(each.name for each in inner)}; "
            "give one of them, or two as --train and --test"
        )
    pattern_gives_words = pattern is not None and "word" in pattern.fields
    if not pattern_gives_words and (manifest := manifest_in(folder)):
        return _name_speakers(_read_file(manifest, settings, findings), pattern, findings)
    files = _not_ignored(file_names(folder), settings)
    recordings = _recordings_for(folder, settings, findings)
    labels = label_names(folder, files, recordings)
    if labels and not pattern_gives_words:
        entries = _read_labelled(folder, labels, recordings, settings, findings)
        if entries is not None:
            name_speakers_and_parts(entries, findings, has_pattern=pattern is not None)
            return _name_speakers(entries, pattern, findings)
    elif labels:
        findings.note("Label files that aren't read, since the pattern gives the words", labels)
    if recordings.folder != folder and not settings["audio_folder"]:
        recordings = Recordings(folder, [])  # recordings beside a folder count only if it labels them
    if pattern is None:
        _refuse_other_words(folder, files, recordings, settings)
    return read_folder(recordings.folder, recordings.names, pattern, findings)


def _read_labelled(
    folder: Path, labels: list[str], recordings: Recordings, settings: CorpusSettings, findings: Findings
) -> list[CorpusEntry] | None:
    """The entries of a folder's label files, or None if they only repeat the names of the folders."""
    own = Findings()
    entries, labelled = read_label_files(folder, labels, recordings, own, tier=settings["tier"])
    one_each = len(entries) == len({entry.source for entry in entries})
    if entries and one_each and not own.bad and all(_is_in_its_folder(e.word, e.source) for e in entries):
        return None
    findings.notes += [
        f"The words are those of {count(len(labels), 'label file')}, such as {labels[0]}.",
        *own.notes,
    ]
    findings.bad += own.bad
    findings.bad += [
        f"{recordings.folder}/{name}: has no label file, as {labels[0]} is; "
        f"if the folders are the words, give {FOLDERS_ARE_WORDS}"
        for name in recordings.names
        if name not in labelled
    ]
    return entries


def _refuse_other_words(
    folder: Path, files: list[str], recordings: Recordings, settings: CorpusSettings
) -> None:
    """Refuse to take folders for words where a file among them gives their recordings other words."""
    listings = [folder / name for name in files if LISTING_NAME.fullmatch(name.rpartition("/")[2])]
    for listing in listings[:MAX_LISTINGS]:
        for place, word, source in _listed_words(listing, recordings, settings):
            if os.path.exists(source) and not _is_in_its_folder(word, source):
                raise IsowordError(
                    f"{place}: says that {source} is the word {word!r}. To use these words, give them as "
                    f"a table in place of the folder; if the folders are the words, give {FOLDERS_ARE_WORDS}"
                )


def _listed_words(
    listing: Path, recordings: Recordings, settings: CorpusSettings
) -> list[tuple[str, str, str]]:
    """The place, word and source of each line, if the file is a corpus or has lines of `name word`."""
    try:
        return [
            (entry.place, entry.word, entry.source) for entry in _read_file(listing, settings, Findings())
        ]
    except IsowordError:
        if listing.suffix.lower() not in ("", ".txt"):
            return []
    listed = []
    for number, line in read_lines(listing, errors="replace"):
        name, *words = re.split(r"[\s,;|]+", line, maxsplit=1)
        matches = recordings.nearest(
            f"{listing.parent}/{os.path.splitext(name)[0] if is_audio(name) else name}"
        )
        if words and len(matches) == 1:
            listed.append((f"{listing}:{number}", words[0], f"{recordings.folder}/{matches[0]}"))
    return listed


def _is_in_its_folder(word: str, source: str) -> bool:
    return word_key(without_punctuation(word)) == word_key(without_punctuation(Path(source).parent.name))


def _recordings_for(
    home: Path, settings: CorpusSettings, findings: Findings, *, stem: str = ""
) -> Recordings:
    """The recordings under the audio folder, or under `home`, or else in the one usual folder beside it."""
    folder = Path(search_folders(home, settings["audio_folder"])[0])
    beside = [name for name in os.listdir(folder) if is_audio(name) and Path(name).stem == stem]
    names = beside or audio_names(folder)  # a label file may lie in a home folder, too large to search
    if not (names or settings["audio_folder"]):
        filled = {other: found for other in usual_folders(home) if (found := audio_names(other))}
        if len(filled) > 1:
            raise IsowordError(
                f"{home}: its recordings may be in {' or '.join(map(str, filled))}; {SAY_WHERE}"
            )
        folder, names = next(iter(filled.items()), (folder, names))
    kept = _not_ignored(names, settings)
    findings.note(f"Ignored recordings in {folder}", sorted(set(names) - set(kept)))
    return Recordings(folder, kept)


def _not_ignored(names: list[str], settings: CorpusSettings) -> list[str]:
    """Those of `names` that have no ignored name or folder."""
    globs = [glob.strip("/") for glob in (*settings["ignore"], *NOT_WORDS)]
    ignored = re.compile("|".join(fnmatch.translate(f"*/{glob}/*") for glob in globs)).match
    return [name for name in names if not ignored(f"/{name}/")]


def _name_speakers(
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
