"""A corpus that is given as a folder, and where its words come from: manifests, label files or names."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings, count
from isoword.corpus.layouts.corpus_file import read_corpus_file, speakers_by_pattern
from isoword.corpus.layouts.finder import Recordings, not_ignored, recordings_for
from isoword.corpus.layouts.folder import read_folder
from isoword.corpus.layouts.label_files import (
    label_names,
    name_speakers_and_parts,
    read_label_files,
)
from isoword.corpus.layouts.lhotse import manifest_in
from isoword.corpus.layouts.pattern import Pattern
from isoword.corpus.sources import file_names, is_audio
from isoword.corpus.text import without_punctuation, word_key
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings
from isoword.tables.reading import read_lines, read_text

# Files in a folder of recordings that may give them other words than their folders do.
LISTING_NAME = re.compile(
    r".*\.(csv|tsv|mlf|jsonl?(\.gz)?)|text|.*(trans|prompt|label|metadata).*\.txt", re.I
)
# Transcripts of one recording, in forms that aren't read.
OTHER_TRANSCRIPTS = (
    ".wrd",
    ".trn",
    ".trs",
    ".rec",
    ".srt",
    ".vtt",
    ".ctm",
    ".stm",
    ".par",
    ".cha",
    ".transcript",
)
JSON_WORD = re.compile(r'"(word|label|text|transcript|transcription|sentence)"\s*:')
MAX_LISTINGS = 20
FOLDERS_ARE_WORDS = "--pattern '{word}/*.wav'"


def read_directory(
    folder: Path,
    pattern: Pattern | None,
    settings: CorpusSettings,
    findings: Findings,
    *,
    known: Collection[str],
) -> list[CorpusEntry]:
    if inner := sorted(scp.parent for scp in folder.glob("*/wav.scp")):
        raise IsowordError(
            f"{folder}: holds the Kaldi directories {', '.join(each.name for each in inner)}; "
            "give one of them, or two as --train and --test"
        )
    pattern_gives_words = pattern is not None and "word" in pattern.fields
    if not pattern_gives_words and (manifest := manifest_in(folder)):
        return speakers_by_pattern(read_corpus_file(manifest, settings, findings), pattern, findings)
    files = not_ignored(file_names(folder), settings)
    recordings = recordings_for(folder, settings, findings)
    labels = label_names(folder, files, recordings)
    labelled: list[CorpusEntry] = []
    if labels and pattern_gives_words:
        findings.note("Label files that aren't read, since the pattern gives the words", labels)
    elif labels:
        labelled, repeat_folders = _read_labelled(folder, labels, recordings, settings, findings)
        if not repeat_folders:
            name_speakers_and_parts(labelled, findings, has_pattern=pattern is not None)
            return speakers_by_pattern(labelled, pattern, findings)
    if recordings.folder != folder and not settings["audio_folder"]:
        recordings = Recordings(folder, [])  # recordings beside a folder count only if it labels them
    if pattern is None:
        _refuse_other_words(folder, files, recordings, settings)
        _refuse_unread_transcripts(folder, files, recordings)
    entries = read_folder(recordings.folder, recordings.names, pattern, findings, known=known)
    spans = {entry.source: (entry.start_s, entry.end_s) for entry in labelled}
    for entry in entries:
        entry.start_s, entry.end_s = spans.get(entry.source, (0.0, None))
    return entries


def _read_labelled(
    folder: Path, labels: list[str], recordings: Recordings, settings: CorpusSettings, findings: Findings
) -> tuple[list[CorpusEntry], bool]:
    """The entries of a folder's label files, and whether each only repeats the name of its folder."""
    problems = len(findings.bad)
    entries, labelled = read_label_files(folder, labels, recordings, findings, tier=settings["tier"])
    one_each = len(findings.bad) == problems and len(entries) == len({entry.source for entry in entries})
    if entries and one_each and all(_is_in_its_folder(entry.word, entry.source) for entry in entries):
        return entries, True
    findings.notes.append(f"The words are those of {count(len(labels), 'label file')}, such as {labels[0]}.")
    findings.bad += [
        f"{recordings.folder}/{name}: has no label file, though others have one such as {labels[0]}; "
        f"if the folders are the words, give {FOLDERS_ARE_WORDS}"
        for name in recordings.names
        if name not in labelled
    ]
    return entries, False


def _refuse_other_words(
    folder: Path, files: list[str], recordings: Recordings, settings: CorpusSettings
) -> None:
    """Refuse to take folders for words where a file among them gives their recordings other words."""
    listings = [folder / name for name in files if LISTING_NAME.fullmatch(name.rpartition("/")[2])]
    for listing in listings[:MAX_LISTINGS]:
        for place, word, source in _listed_words(listing, recordings, settings):
            if os.path.exists(source) and not _is_in_its_folder(word, source):
                raise IsowordError(
                    f"{place}: says that {source} is the word {word!r}. Give that file, or a table, "
                    f"in place of the folder; if the folders are the words, give {FOLDERS_ARE_WORDS}"
                )


def _refuse_unread_transcripts(folder: Path, files: list[str], recordings: Recordings) -> None:
    """Refuse to take folders for words where a recording's own transcript doesn't mention its folder."""
    for name in files:
        key, suffix = os.path.splitext(name)
        if suffix.lower() not in (*OTHER_TRANSCRIPTS, ".json") or not recordings.nearest(key):
            continue
        text = read_text(folder / name, errors="replace")
        is_transcript = suffix.lower() != ".json" or JSON_WORD.search(text)
        word = word_key((folder / name).parent.name)
        if is_transcript and not re.search(rf"(?<!\w){re.escape(word)}(?!\w)", word_key(text)):
            raise IsowordError(
                f"{folder / name}: this transcript may give another word than its folder, and its form isn't "
                f"read. Give a table of the words; if the folders are the words, give {FOLDERS_ARE_WORDS}"
            )


def _listed_words(
    listing: Path, recordings: Recordings, settings: CorpusSettings
) -> list[tuple[str, str, str]]:
    """The place, word and source of each line, if the file is a corpus or has lines of `name word`."""
    try:
        return [
            (entry.place, entry.word, entry.source)
            for entry in read_corpus_file(listing, settings, Findings())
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
