"""A folder of recordings, named by a pattern or filed in a folder for each word."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from isoword.corpus.entry import PARTS, CorpusEntry, parse_part
from isoword.corpus.findings import Findings, some
from isoword.corpus.layouts.doubts import better_pattern
from isoword.corpus.layouts.pattern import Pattern
from isoword.corpus.text import word_key
from isoword.errors import IsowordError

NOHASH = re.compile(r"(?P<speaker>[^_]+)_nohash_\d+")
WORD_SPEAKER_TAKE = re.compile(r"(?P<word>[^_]+)_(?P<speaker>[^_]+)_\d+")


def read_folder(
    folder: Path, names: list[str], pattern: Pattern | None, findings: Findings, *, known: Collection[str]
) -> list[CorpusEntry]:
    """The entries of the recordings `names`, which are relative to `folder`."""
    if not names:
        raise IsowordError(f"{folder}: holds no recordings, label files or wav.scp")
    if pattern is None:
        return _by_word(folder, names, findings, known)
    if "word" not in pattern.fields:
        raise IsowordError(f"the pattern {pattern.text} must have {{word}} in it")
    entries, misfits = [], []
    for name in names:
        path, key = f"{folder}/{name}", os.path.splitext(name)[0]
        try:
            fields = pattern.read(key)
            part = parse_part(fields["split"]) if fields["split"] else ""
            entries.append(CorpusEntry(key, fields["word"], fields["speaker"], path, path, part=part))
        except IsowordError as error:
            misfits.append(f"{path}: {error}")
    if not entries:
        raise IsowordError(f"{misfits[0]}; the same goes for every recording in {folder}")
    findings.bad += misfits
    return entries


def _by_word(folder: Path, names: list[str], findings: Findings, known: Collection[str]) -> list[CorpusEntry]:
    keys = [os.path.splitext(name)[0] for name in names]
    paths = [key.split("/") for key in keys]
    filed = [parts for parts in paths if len(parts) > 1]
    # Folders that hold everything, such as recordings/, are looked through.
    above = len(os.path.commonprefix([parts[:-2] for parts in filed]))  # noqa: RUF071 (of lists)
    fitting = {index for index, parts in enumerate(paths) if len(parts) == above + 2}
    words = sorted({paths[index][-2] for index in fitting})
    are_known = set(map(word_key, words)) <= set(map(word_key, known))
    look_like_words = len(words) > 1 and not all(word.lower() in PARTS for word in words)
    if 2 * len(fitting) <= len(names) or not (are_known or look_like_words):
        raise IsowordError(
            f"{folder}: can't tell the words from names such as {names[len(names) // 2]}. Give a folder for "
            "each word, a table, or a pattern such as --pattern '{word}_{speaker}_{take}.wav' or "
            "--pattern '{speaker}/{word}/{take}.wav'"
        )
    order = sorted(fitting)
    files = [(paths[index][-2], paths[index][-1]) for index in order]
    if not are_known and (likelier := better_pattern(files)):
        raise IsowordError(
            f"{folder}: folders such as {words[0]} and {words[1]} may be speakers or sets, and not words. "
            f"If the file names give the words, say how, as in --pattern '{likelier}'; "
            "if the folders are the words, give --pattern '{word}/*.wav'"
        )
    findings.bad += [
        f"{folder}/{name}: isn't directly in a word's folder, as the other recordings are"
        for index, name in enumerate(names)
        if index not in fitting
    ]
    speakers = _speakers(files)
    found = f"Each folder in {folder} is taken for a word: {some(words, separator=', ')}."
    if speakers:
        found += f" The file names give the speakers: {some(sorted(set(speakers) - {''}), separator=', ')}."
    else:
        found += (
            " If the file names give the speakers, say how, as in --pattern '{word}/{speaker}_{take}.wav'."
        )
    findings.notes.append(found)
    findings.note(
        "Files that are named unlike the others, so that their speakers are unknown",
        (f"{folder}/{names[index]}" for index, speaker in zip(order, speakers, strict=False) if not speaker),
    )
    return [
        CorpusEntry(keys[index], paths[index][-2], speaker, path := f"{folder}/{names[index]}", path)
        for index, speaker in zip(order, speakers or [""] * len(order), strict=True)
    ]


def _speakers(files: list[tuple[str, str]]) -> list[str]:
    """The speaker in each (folder, stem), or "", if most stems follow one of the two well-known patterns."""
    for known in (NOHASH, WORD_SPEAKER_TAKE):
        matches = [known.fullmatch(stem) for _, stem in files]
        fitting = [(folder, match) for (folder, _), match in zip(files, matches, strict=True) if match]
        if 2 * len(fitting) <= len(files):
            continue
        if known is WORD_SPEAKER_TAKE:
            # The first field is the word only if it and the folder determine each other, and
            # a number in the middle may as well be a date or a session.
            pairs = {(folder, match["word"]) for folder, match in fitting}
            if not len(pairs) == len(dict(pairs)) == len({word for _, word in pairs}):
                continue
            if not all(any(map(str.isalpha, match["speaker"])) for _, match in fitting):
                continue
        return [match["speaker"] if match else "" for match in matches]
    return []
