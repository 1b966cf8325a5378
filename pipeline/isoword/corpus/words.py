"""One spelling for each word, and what the lexicon and the training data can model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.limits import MAX_VOCABULARY
from isoword.corpus.manifest import Fold, Lexicon
from isoword.corpus.text import check_length, tidy, without_punctuation, word_key
from isoword.errors import IsowordError


def settle_words(
    entries: list[CorpusEntry], lexicon: Lexicon | None, findings: Findings
) -> list[CorpusEntry]:
    """The entries that have a word within the limit, each word in one spelling. Refuses too many words."""
    _drop_punctuation(entries, lexicon or {}, findings)
    _unify_words(entries, lexicon, findings)
    if (words := len({entry.word for entry in entries})) > MAX_VOCABULARY:
        raise IsowordError(f"the corpus has {words:,} different words; the limit is {MAX_VOCABULARY:,}")
    kept = []
    for entry in entries:
        try:
            if not entry.word:
                raise IsowordError(f"{entry.place}: has no word")
            check_length(entry.word, place=entry.place)
            kept.append(entry)
        except IsowordError as error:
            findings.bad.append(str(error))
    return kept


def in_spelling_of(vocabulary: Iterable[str], words: Iterable[str]) -> list[str]:
    """Each of `words` as `vocabulary` spells it, or as it is if `vocabulary` lacks it."""
    exact = set(vocabulary)
    by_key = {word_key(word): word for word in sorted(exact)}
    by_bare_key = {_bare_key(word): word for word in sorted(exact, reverse=True)}
    return [
        word if word in exact else by_key.get(word_key(word)) or by_bare_key.get(_bare_key(word), word)
        for word in words
    ]


def _bare_key(word: str) -> str:
    return word_key(without_punctuation(word))


def _drop_punctuation(entries: list[CorpusEntry], lexicon: Lexicon, findings: Findings) -> None:
    """Where words differ only in punctuation, as `Yes.` and `yes` do, drop it, unless the lexicon has it."""
    words = sorted({entry.word for entry in entries})
    keys = defaultdict(set)
    for word in words:
        keys[_bare_key(word)].add(word_key(word))
    bare = {
        word: without_punctuation(word)
        for word in words
        if len(keys[_bare_key(word)]) > 1 and word_key(word) != _bare_key(word) and word not in lexicon
    }
    findings.note("Words taken without their punctuation", (f"{word!r} as {bare[word]!r}" for word in bare))
    for entry in entries:
        entry.word = bare.get(entry.word, entry.word)


def _unify_words(entries: list[CorpusEntry], lexicon: Lexicon | None, findings: Findings) -> None:
    """Give each word its commonest spelling, unless the lexicon pronounces the spellings differently."""

    def distinct(spellings: list[str]) -> bool:
        ways = {frozenset((lexicon or {}).get(spelling, ())) for spelling in spellings}
        if apart := len(ways) > 1 and all(ways):
            findings.notes.append(f"The lexicon tells {' and '.join(spellings)} apart, so they stay apart.")
        return apart

    trained = [entry.word for entry in entries if entry.part != "test"]
    spelling = unify((entry.word for entry in entries), "word", findings, trained=trained, distinct=distinct)
    for entry in entries:
        entry.word = spelling[entry.word]


def unify(
    names: Iterable[str],
    noun: str,
    findings: Findings,
    *,
    trained: Iterable[str] = (),
    distinct: Callable[[list[str]], bool] | None = None,
) -> dict[str, str]:
    """Map each name to the commonest one with the same key.

    Those in `trained` count first, so that a model's spellings don't depend on its test set.
    """
    uses, training_uses = Counter(names), Counter(trained)
    groups = defaultdict(list)
    for name in sorted(
        uses,
        key=lambda name: (-training_uses[name], 0 if training_uses[name] else -uses[name], name.swapcase()),
    ):
        groups[word_key(name)].append(name)
    chosen: dict[str, str] = {}
    merged = []
    for group in groups.values():
        tidied = list(dict.fromkeys(map(tidy, group)))
        apart = len(tidied) > 1 and distinct is not None and distinct(tidied)
        chosen |= {name: tidy(name) if apart else tidied[0] for name in group}
        if len(group) > 1 and not apart:
            merged.append(" = ".join(group if len(tidied) == len(group) else map(ascii, group)))
    findings.note(f"Spellings taken as one {noun}", merged)
    return chosen


def note_weak_words(
    entries: list[CorpusEntry],
    folds: list[Fold],
    lexicon: Lexicon | None,
    findings: Findings,
    *,
    listed: list[str],
) -> None:
    """Note homophones among the choices, and words or phones that training has little or nothing of."""
    place = {entry.word: entry.place for entry in reversed(entries)}
    unmodelled: set[str] = set()
    unheard: dict[str, str] = {}
    for fold in folds:
        train, test = ({entries[i].word for i in side} for side in (fold.train, fold.test))
        if lexicon is None:
            unmodelled |= test - train
        else:
            heard = {phone for word in train for way in lexicon[word] for phone in way}
            unheard |= {
                p: word
                for word in sorted(test)
                for way in lexicon.get(word, ())
                for p in way
                if p not in heard
            }
    if lexicon is None:
        uses = Counter(entries[i].word for i in folds[-1].train)
        rare = sorted(word for word in uses if uses[word] == 1)
        findings.note("Words with one example to learn from", (f"{w} at {place[w]}" for w in rare))
        findings.note(
            "Words that have no model when they are tested (--train tests nothing), and so count as errors",
            (f"{word} at {place[word]}" for word in sorted(unmodelled)),
        )
        return
    findings.note(
        "Phones of test words that training never has, for which a generic phone stands in",
        (f"{phone} in {word} at {place[word]}" for phone, word in sorted(unheard.items())),
    )
    sounds = defaultdict(list)
    for word in sorted(place.keys() & (listed or place)):
        for way in lexicon.get(word, ()):
            sounds[way].append(word)
    groups = dict.fromkeys(tuple(words) for words in sounds.values() if len(words) > 1)
    findings.note(
        "Homophones, which no recogniser can tell apart",
        (f"{' = '.join(words)} at {place[words[-1]]}" for words in groups),
    )
