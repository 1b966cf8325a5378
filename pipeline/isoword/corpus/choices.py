"""The closed list of words that a run's test chooses among."""

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings, some
from isoword.corpus.lexicon import pronounce
from isoword.corpus.manifest import Fold, Lexicon
from isoword.corpus.words import in_spelling_of
from isoword.errors import IsowordError


def settle_list(
    listed: list[str],
    entries: list[CorpusEntry],
    folds: list[Fold],
    findings: Findings,
    *,
    path: str,
    lexicon: Lexicon | None,
    spelled: bool,
) -> list[str]:
    """The words of the list at `path`, sorted, as the corpus spells them. The model must build each."""
    words = sorted(set(in_spelling_of([entry.word for entry in entries], listed)))
    if lexicon is None:
        buildable = {entries[i].word for i in folds[-1].train}
        cause = "it is of whole words (see --lexicon), and training never has"
    else:
        buildable = set(words if spelled else pronounce(words, lexicon))
        cause = "the lexicon lacks"
    if missing := [repr(word) for word in words if word not in buildable]:
        raise IsowordError(
            f"{path}: the model can't build every word: {cause} {some(missing, separator=', ')}"
        )
    candidates = set(words)
    tested = (entries[i] for fold in folds for i in fold.test)
    findings.note(
        f"Test utterances whose words aren't in {path}, and so count as errors",
        (f"{entry.word} at {entry.place}" for entry in tested if entry.word not in candidates),
    )
    return words
