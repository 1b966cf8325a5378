"""From the settings to a checked and split corpus."""

import hashlib
import os
from pathlib import Path

from isoword.corpus.copies import without_copies
from isoword.corpus.entry import Entry
from isoword.corpus.findings import Findings, count
from isoword.corpus.layouts.kaldi import command_files
from isoword.corpus.lexicon import read_lexicon
from isoword.corpus.listing import list_entries
from isoword.corpus.manifest import Corpus, Lexicon
from isoword.corpus.sources import ARCHIVE_ENTRY, is_command
from isoword.corpus.speakers import settle_speakers
from isoword.corpus.splits import make_folds
from isoword.corpus.words import in_lexicon, note_weak_words, settle_words, spelled_lexicon, with_models
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings
from isoword.shipped import PACKAGE

MAX_PROBLEMS_SHOWN = 20


def prepare(settings: CorpusSettings, *, seed: int = 0) -> Corpus:
    """Read, check and split a corpus. Raises IsowordError with its problems, unless they may be skipped."""
    corpus, findings = examine(settings, seed=seed)
    if corpus is None:
        raise IsowordError(describe_problems(findings, limit=MAX_PROBLEMS_SHOWN))
    return corpus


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
    """A line for each problem, up to `limit`, and what to do about them."""
    problems = [line for problem in (*findings.fatal, *findings.bad) for line in problem.splitlines()]
    lines = problems[:limit]
    if len(lines) < len(problems):
        lines.append(f"... and {len(problems) - len(lines):,} more, which isoword check lists.")
    if not findings.fatal:
        lines.append(
            f"The corpus has {count(len(problems), 'problem')}. Mend the files, or leave those utterances "
            "out with --skip-bad."
        )
    return "\n".join(lines)


def fingerprint(settings: CorpusSettings) -> str:
    """A digest that changes when a listing, the lexicon or a recording does. It opens no recording."""
    findings = Findings()
    entries = list_entries(settings, findings)
    files = {settings["lexicon"] or ""} - {"", "letters"}
    for source in {entry.source for entry in entries}:
        if is_command(source):
            files.update(command_files(source))
        else:
            archive = settings["kaldi_features"] and ARCHIVE_ENTRY.fullmatch(source)
            files.add(archive["path"] if archive else source)
    listed = [(e.id, e.word, e.speaker, e.source, e.start_s, e.end_s, e.part) for e in entries]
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
    from isoword.corpus.listening import check_audio, check_features

    entries = list_entries(_local(settings), findings)
    lexicon = _read_lexicon(settings["lexicon"], entries, findings)
    entries = settle_words(entries, lexicon, findings)
    if settings["lexicon"] == "letters":
        lexicon = spelled_lexicon(entries)
    covered = entries if lexicon is None else in_lexicon(entries, lexicon, str(settings["lexicon"]), findings)

    check = check_features if settings["kaldi_features"] else check_audio
    entries, sample_rate = check(entries, settings, findings)
    if findings.fatal:
        return None
    covered_ids = {entry.id for entry in covered}
    entries = [entry for entry in entries if entry.id in covered_ids]
    settle_speakers(entries, findings)
    entries = without_copies(entries, findings)
    if lexicon is None and (trained := {entry.word for entry in entries if entry.part == "train"}):
        entries = with_models(entries, trained, findings)
    if not entries:
        raise IsowordError("the corpus has no usable utterances")
    folds, split = make_folds(entries, settings, findings, seed=seed)
    if lexicon is None and len({entry.word for entry in entries}) < 2:
        raise IsowordError(f"the only word is {entries[0].word!r}, and a recogniser needs at least two")
    note_weak_words(entries, folds, lexicon, findings)
    return Corpus(
        utterances=[entry.utterance() for entry in entries],
        folds=folds,
        sample_rate=sample_rate,
        lexicon=lexicon,
        spelled=settings["lexicon"] == "letters",
        synthetic=settings["synthetic"],
        split=split,
        skipped=findings.bad,
        notes=findings.notes,
    )


def _local(settings: CorpusSettings) -> CorpusSettings:
    """The settings with a corpus on this machine, downloaded if none is given."""
    if settings["train"] or settings["data"]:
        return settings
    if not (settings["url"] and settings["sha256"]):
        raise IsowordError("no corpus is given; use --corpus FOLDER_OR_TABLE, or --train and --test")
    from isoword.corpus.download import fetch

    return {**settings, "data": str(fetch(settings["url"], settings["sha256"], folder=settings["folder"]))}


def _read_lexicon(name: str | None, entries: list[Entry], findings: Findings) -> Lexicon | None:
    if name is None or name == "letters":
        return None
    try:
        return read_lexicon(name, phrases={entry.word for entry in entries})
    except IsowordError as error:
        findings.fatal.append(str(error))
        return None
