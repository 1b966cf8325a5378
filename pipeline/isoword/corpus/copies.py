"""The same audio in two utterances, which must not be both trained and tested on."""

from collections.abc import Iterator
from itertools import chain, pairwise

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.splits import splits_by_speaker


def without_copies(entries: list[CorpusEntry], findings: Findings) -> list[CorpusEntry]:
    """The entries, but for copies that are or could be across the split. Of two, the test copy stays."""
    by_speaker = splits_by_speaker(entries)
    crossing, harmless = {}, {}
    for pair in chain(_equal(entries), _overlapping(entries)):
        kept, copy = sorted(pair, key=lambda entry: entry.part != "test")
        finding = f"{copy.place}: the same audio as {kept.place}"
        if copy.word != kept.word:
            finding += f", but as the word {copy.word!r} and not {kept.word!r}"
        if copy.part == kept.part and (copy.part or (by_speaker and copy.speaker == kept.speaker != "")):
            harmless[copy.id] = finding
        else:
            crossing[copy.id] = f"{finding}, so it {'is' if copy.part else 'may be'} in both train and test"
    findings.bad += crossing.values()
    findings.note("Copies on one side of the split", harmless.values())
    return [entry for entry in entries if entry.id not in crossing]


def _equal(entries: list[CorpusEntry]) -> Iterator[tuple[CorpusEntry, CorpusEntry]]:
    first: dict[str, CorpusEntry] = {}
    for entry in sorted(entries, key=lambda entry: entry.part != "test"):
        if entry.distinctive and (other := first.setdefault(entry.checksum, entry)) is not entry:
            yield other, entry


def _overlapping(entries: list[CorpusEntry]) -> Iterator[tuple[CorpusEntry, CorpusEntry]]:
    """Neighbouring segments of one recording that share more than half of each."""

    def track(entry: CorpusEntry) -> tuple[str, str]:
        return entry.source, str(entry.channel)

    for one, other in pairwise(sorted(entries, key=lambda entry: (track(entry), entry.start_s))):
        shared_s = min(one.start_s + one.duration_s - other.start_s, other.duration_s)
        if track(one) == track(other) and 2 * shared_s > max(one.duration_s, other.duration_s):
            yield one, other
