"""All the entries that the settings name, each with its part where the user or the corpus gives one."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.layouts import read_layout
from isoword.corpus.sources import is_audio
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings
from isoword.tables.reading import read_lines

UNWRITABLE = re.compile("[\0-\x1f\ud800-\udfff]")


def list_entries(
    settings: CorpusSettings, findings: Findings, *, known: Collection[str] = ()
) -> list[CorpusEntry]:
    """The entries, with distinct ids. Their parts are all train or test, or else all "" for us to split."""
    entries: list[CorpusEntry] = []
    for role, given in (("", settings["data"]), ("train", settings["train"]), ("test", settings["test"])):
        if given is None:
            continue
        path = Path(os.path.abspath(given))
        try:
            words = {*known, *(entry.word for entry in entries)}  # a test set may have one word of training
            listed = _distinct(read_layout(path, settings, findings, known=words), findings)
            if not listed:
                raise IsowordError(f"{path}: lists no usable utterances")
            listed = _apply_lists(listed, path if path.is_dir() else path.parent, settings, findings)
            entries += _assign_parts(listed, role, path, settings, findings)
        except IsowordError as error:
            findings.fatal.append(str(error))
    # Sorted before any id changes, so that the order of training doesn't depend on the test set.
    entries.sort(key=lambda entry: entry.id)
    # Two folders may both hold yes/1.wav. The test ids stay, since the hypotheses show them.
    taken = {entry.id for entry in entries}
    test_ids = {entry.id for entry in entries if entry.part == "test"}
    clashes = [entry for entry in entries if entry.part == "train" and entry.id in test_ids]
    findings.note("Ids in both train and test, taken for different utterances", (e.id for e in clashes))
    for entry in clashes:
        while entry.id in taken:
            entry.id = f"train/{entry.id}"
        taken.add(entry.id)
    return entries


def list_whole(
    given: Path | str, settings: CorpusSettings, findings: Findings, *, role: str, known: Collection[str]
) -> list[CorpusEntry]:
    """The entries of one corpus, with no parts. With a `role`, they are those that --test would give."""
    alone: CorpusSettings = {**settings, "train": None, "test": None, "data": None}
    if role:
        alone["test"] = os.fspath(given)
    else:
        alone |= {"data": os.fspath(given), "split": "folds"}  # a split of ours keeps every part
    entries = list_entries(alone, findings, known=known)
    for entry in entries:
        entry.part = ""
    return entries


def _distinct(entries: list[CorpusEntry], findings: Findings) -> list[CorpusEntry]:
    """The first entry with each id, or none if they disagree about the word."""
    first: dict[str, CorpusEntry] = {}
    disputed = set()
    for entry in entries:
        if UNWRITABLE.search(entry.id + (entry.source + entry.word + entry.speaker).replace("\t", "")):
            findings.bad.append(f"{entry.place!a}: a name has a control character or isn't UTF-8; rename it")
        elif (other := first.setdefault(entry.id, entry)) is not entry:
            findings.bad.append(f"{entry.place}: duplicate id {entry.id}, first at {other.place}")
            if other.word != entry.word:
                disputed.add(entry.id)
    return [entry for key, entry in first.items() if key not in disputed]


def _apply_lists(
    entries: list[CorpusEntry], folder: Path, settings: CorpusSettings, findings: Findings
) -> list[CorpusEntry]:
    ids = {entry.id for entry in entries}
    if name := settings["test_list"]:
        tested = set()
        for place, key in _read_list(folder / name, ids):
            tested.add(key)
            if key not in ids:
                findings.bad.append(f"{place}: missing audio; {key} isn't in the corpus")
        if not tested:
            raise IsowordError(f"{folder / name}: this list of test utterances is empty")
        for entry in entries:
            entry.part = "test" if entry.id in tested else "train"
    if name := settings["exclude_list"]:
        excluded = {key for _, key in _read_list(folder / name, ids)} & ids
        findings.note(f"Left out, as {folder / name} asks", sorted(excluded))
        entries = [entry for entry in entries if entry.id not in excluded]
    return entries


def _read_list(path: Path, ids: set[str]) -> Iterator[tuple[str, str]]:
    """The place and id of each line, which is an id or a recording's path."""
    for number, line in read_lines(path):
        name = line.replace("\\", "/").removeprefix("./")
        key = os.path.splitext(name)[0] if is_audio(name) else name
        yield f"{path}:{number}", line if line in ids else key


def _assign_parts(
    entries: list[CorpusEntry], role: str, path: Path, settings: CorpusSettings, findings: Findings
) -> list[CorpusEntry]:
    """Settle each entry's part from the `role` that the user gave the corpus, and from its own split."""
    parts = {entry.part for entry in entries}
    if role:
        kept = {role: role} if role in parts else dict.fromkeys(parts, role)
    elif settings["split"] == "auto" and "train" in parts and len(parts) > 1:
        kept = {"train": "train", "test" if "test" in parts else "dev": "test"}
    else:
        kept = dict.fromkeys(parts, "")
    for part in sorted(parts - kept.keys()):
        cases = (entry.id for entry in entries if entry.part == part)
        findings.note(f"Left out of {role or 'the run'}, since {path} marks them {part}", cases)
    entries = [entry for entry in entries if entry.part in kept]
    for entry in entries:
        entry.part = kept[entry.part]
    return entries
