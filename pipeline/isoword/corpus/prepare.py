"""From the settings to a checked and split corpus."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from isoword.corpus.choices import settle_list
from isoword.corpus.copies import without_copies
from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings, by_cause, count
from isoword.corpus.gather import list_entries, list_whole
from isoword.corpus.labels import require_two_words, settle_labels
from isoword.corpus.layouts.kaldi import command_files
from isoword.corpus.manifest import Corpus, Fold, Lexicon
from isoword.corpus.sources import SAY_WHERE, archive_entry, is_command, is_npy, is_there
from isoword.corpus.speakers import settle_speakers
from isoword.corpus.splits import make_folds
from isoword.corpus.vocabulary import read_vocabulary
from isoword.corpus.words import in_spelling_of, note_weak_words, settle_words
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings
from isoword.shipped import PACKAGE

MAX_PROBLEMS_SHOWN = 20


def prepare_corpus(settings: CorpusSettings, *, seed: int = 0) -> Corpus:
    """Read, check and split a corpus. Raises IsowordError with its problems, unless they may be skipped."""
    corpus, findings = examine(settings, seed=seed)
    if corpus is None:
        raise IsowordError(describe_problems(findings, limit=MAX_PROBLEMS_SHOWN))
    return corpus


def read_whole(
    path: Path | str,
    settings: CorpusSettings | None = None,
    *,
    spellings: Iterable[str] = (),
    role: Literal["", "test"] = "",
) -> Corpus:
    """A labelled corpus of any layout as one fold to test, with none of the checks that training needs.

    Words are spelled as in `spellings`, such as a model's vocabulary. The role "test" keeps only the test
    utterances of a corpus that marks some, as --test does.
    """
    if settings is None:
        from isoword.config import load_config

        settings = load_config()["corpus"]
    findings = Findings()
    told_apart: Lexicon = {word: [(word,)] for word in spellings}
    entries = list_whole(path, settings, findings, role=role, known=told_apart)
    words = in_spelling_of(told_apart, [entry.word for entry in entries])
    for entry, word in zip(entries, words, strict=True):
        entry.word = word
    entries = settle_words(entries, told_apart, findings)
    settle_speakers(entries, findings)
    entries, sample_rate = _check_sources(entries, settings, findings)
    if not (entries or findings.fatal):
        findings.fatal.append(f"{path}: has no usable utterances")
    if findings.fatal or (findings.bad and not settings["skip_bad"]):
        raise IsowordError(describe_problems(findings, limit=MAX_PROBLEMS_SHOWN))
    return Corpus(
        utterances=[entry.utterance() for entry in entries],
        folds=[Fold("main", [], list(range(len(entries))))],
        sample_rate=sample_rate,
        synthetic=settings["synthetic"],
        split="every utterance is tested",
        skipped=findings.bad,
        notes=findings.notes,
    )


def examine(settings: CorpusSettings, *, seed: int = 0) -> tuple[Corpus | None, Findings]:
    """The corpus, or None if a run would have to stop, and all that the checks found."""
    findings = Findings()
    corpus = None
    try:
        corpus = _build(settings, findings, seed=seed)
    except IsowordError as error:
        findings.fatal.append(str(error))
    for found in (findings.fatal, findings.bad, findings.notes):  # one table may serve as train and test
        found[:] = dict.fromkeys(found)
    return None if findings.fatal or (findings.bad and not settings["skip_bad"]) else corpus, findings


def describe_problems(findings: Findings, *, limit: int | None = None) -> str:
    """A line for each problem or common cause, up to `limit`, and what to do about them."""
    problems = [line for problem in (*findings.fatal, *findings.bad) for line in problem.splitlines()]
    messages = by_cause(problems)
    lines = messages[:limit]
    if len(lines) < len(messages):
        lines.append(f"... and {len(messages) - len(lines):,} more, which isoword check lists.")
    if not findings.fatal:
        lines.append(
            f"The corpus has {count(len(problems), 'problem')}. Mend the files, or leave those utterances "
            "out with --skip-bad, which lists each."
        )
    return "\n".join(lines)


def fingerprint(settings: CorpusSettings) -> str:
    """A digest that changes when a listing, the lexicon or a recording does. It opens no recording."""
    findings = Findings()
    entries = list_entries(settings, findings)
    files = {settings["lexicon"] or "", settings["words"] or ""} - {"", "letters"}
    for source in {entry.source for entry in entries}:
        path = archive_entry(source).path
        files.update(command_files(path) if is_command(path) else {source, path})
    listed = [(e.id, e.word, e.speaker, e.source, e.start_s, e.end_s, e.part, e.channel) for e in entries]
    state = (settings["sha256"], findings, listed, [_file_state(path) for path in sorted(files)])
    return hashlib.sha256(repr(state).replace(repr(str(PACKAGE))[1:-1], "").encode()).hexdigest()


def _file_state(path: str) -> object:
    try:
        if path.startswith(f"{PACKAGE}{os.sep}"):  # installing the demo anew changes its times
            return hashlib.sha256(Path(path).read_bytes()).digest()
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _build(settings: CorpusSettings, findings: Findings, *, seed: int) -> Corpus | None:
    entries = list_entries(_local(settings), findings)
    word_list = settings["words"] or ""
    listed = read_vocabulary(word_list, known={entry.word for entry in entries}) if word_list else []
    entries, lexicon = settle_labels(entries, settings["lexicon"], findings, listed=listed)
    entries, sample_rate = _check_sources(entries, settings, findings)
    if findings.fatal:
        return None
    entries = without_copies(entries, findings)
    if not entries:
        raise IsowordError("the corpus has no usable utterances")
    folds, split = make_folds(entries, settings, findings, seed=seed)
    spelled = settings["lexicon"] == "letters"
    if listed:
        listed = settle_list(
            listed, entries, folds, findings, path=word_list, lexicon=lexicon, spelled=spelled
        )
    if lexicon is None:
        require_two_words(entries)
    note_weak_words(entries, folds, lexicon, findings, listed=listed)
    return Corpus(
        utterances=[entry.utterance() for entry in entries],
        folds=folds,
        sample_rate=sample_rate,
        lexicon=lexicon,
        spelled=spelled,
        synthetic=settings["synthetic"],
        split=split,
        skipped=findings.bad,
        notes=findings.notes,
        word_list=word_list,
        listed_words=listed,
    )


def _check_sources(
    entries: list[CorpusEntry], settings: CorpusSettings, findings: Findings
) -> tuple[list[CorpusEntry], int]:
    from isoword.corpus.audio_checks import check_audio, check_features  # `fingerprint` needs no NumPy

    if len(entries) > 1 and entries[0].audio_place and not any(is_there(entry.source) for entry in entries):
        findings.fatal.append(
            f"{entries[0].audio_place}: {entries[0].source}: missing audio, and so are the recordings "
            f"of all {len(entries):,} utterances; {SAY_WHERE}"
        )
        return [], 0
    mostly_npy = 2 * sum(is_npy(entry.source) for entry in entries) > len(entries)
    check = check_features if settings["kaldi_features"] or mostly_npy else check_audio
    return check(entries, settings, findings)


def _local(settings: CorpusSettings) -> CorpusSettings:
    """The settings with a corpus on this machine, downloaded if none is given."""
    if settings["train"] or settings["data"]:
        return settings
    if not (settings["url"] and settings["sha256"]):
        raise IsowordError("no corpus is given; use --corpus FOLDER_OR_TABLE, or --train and --test")
    from isoword.corpus.download import fetch

    return {**settings, "data": str(fetch(settings["url"], settings["sha256"], folder=settings["folder"]))}
