"""The labels of a corpus, settled in the same way for a run and for `isoword.train`."""

import os
from collections.abc import Mapping, Sequence

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.lexicon import as_lexicon, pronounce, read_lexicon, spell
from isoword.corpus.manifest import Lexicon
from isoword.corpus.speakers import settle_speakers
from isoword.corpus.words import in_spelling_of, settle_words
from isoword.errors import IsowordError

LexiconSource = str | os.PathLike[str] | Mapping[str, Sequence[Sequence[str]]] | None
"""A file; "letters"; each word's pronunciations; or None for whole-word models."""


def numbered_entries(words: Sequence[str], speakers: Sequence[str]) -> list[CorpusEntry]:
    """Entries for utterances that are given in Python, and so have only their positions for names."""
    if len(words) != len(speakers):
        raise IsowordError(f"there are {len(speakers)} utterances but {len(words)} words")
    return [
        CorpusEntry(str(index), word, speaker, source="", place=f"utterance {index}")
        for index, (word, speaker) in enumerate(zip(words, speakers, strict=True))
    ]


def settle_labels(
    entries: list[CorpusEntry], source: LexiconSource, findings: Findings, *, listed: Sequence[str] = ()
) -> tuple[list[CorpusEntry], Lexicon | None]:
    """The entries that can be modelled, each word and speaker in one spelling, and their lexicon.

    `listed` is the closed list that the test chooses among, if there is one.
    """
    lexicon = _given_lexicon(source, {*(entry.word for entry in entries), *listed}, findings)
    entries = settle_words(entries, lexicon, findings)
    words = sorted({entry.word for entry in entries})
    if source == "letters":
        lexicon = {word: [spell(word)] for word in words}
    if lexicon is not None:
        lexicon |= pronounce(words, lexicon)  # it gains the words as the corpus spells them

    if lexicon is None:
        buildable = {entry.word for entry in entries if entry.part != "test"} or set(words)
        problem = (
            "the test word {word!r} has no model, since training never has it; "
            "give a lexicon, or --lexicon letters"
        )
    else:
        buildable, problem = set(words) & lexicon.keys(), "{word!r} isn't in the lexicon {name}"
    name = source if isinstance(source, str | os.PathLike) else "given"
    candidates = set(in_spelling_of(words, listed))
    kept = []
    for entry in entries:
        never_a_candidate = bool(listed) and entry.part == "test" and entry.word not in candidates
        if entry.word in buildable or never_a_candidate:
            kept.append(entry)
        else:
            findings.bad.append(f"{entry.place}: {problem.format(word=entry.word, name=name)}")
    settle_speakers(kept, findings)
    return kept, lexicon


def require_two_words(entries: list[CorpusEntry]) -> None:
    if (words := len({entry.word for entry in entries})) < 2:
        only = f"; the only word is {entries[0].word!r}" if entries else ""
        raise IsowordError(f"training needs at least 2 different words, and has {words}{only}")


def _given_lexicon(source: LexiconSource, words: set[str], findings: Findings) -> Lexicon | None:
    if source is None or source == "letters":
        return None
    if not isinstance(source, str | os.PathLike):
        return as_lexicon(source)
    try:
        return read_lexicon(os.fspath(source), phrases=words, findings=findings)
    except IsowordError as error:
        findings.fatal.append(str(error))  # the other checks go on, so that all problems are listed at once
        return None
