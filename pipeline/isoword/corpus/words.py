"""One spelling for each word, and what the lexicon and the training data can model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from isoword.corpus.entry import Entry
from isoword.corpus.findings import Findings
from isoword.corpus.lexicon import pronounce, spell
from isoword.corpus.limits import MAX_VOCABULARY
from isoword.corpus.manifest import Fold, Lexicon
from isoword.corpus.text import tidy, word_key
from isoword.errors import IsowordError


def settle_words(entries: list[Entry], lexicon: Lexicon | None, findings: Findings) -> list[Entry]:
    """The entries that have a word, each word in one spelling. Refuses too many words."""
    _unify_words(entries, lexicon, findings)
    if (words := len({entry.word for entry in entries})) > MAX_VOCABULARY:
        raise IsowordError(f"the corpus has {words:,} different words; the limit is {MAX_VOCABULARY:,}")
    findings.bad += [f"{entry.place}: has no word" for entry in entries if not entry.word]
    return [entry for entry in entries if entry.word]


def spelled_lexicon(entries: list[Entry]) -> Lexicon:
    return {word: [spell(word)] for word in sorted({entry.word for entry in entries})}


def _unify_words(entries: list[Entry], lexicon: Lexicon | None, findings: Findings) -> None:
    """Give each word its commonest spelling, unless the lexicon pronounces the spellings differently."""

    def distinct(spellings: list[str]) -> bool:
        ways = {frozenset((lexicon or {}).get(spelling, ())) for spelling in spellings}
        if apart := len(ways) > 1 and all(ways):
            findings.notes.append(f"The lexicon tells {' and '.join(spellings)} apart, so they stay apart.")
        return apart

    spelling = unify((entry.word for entry in entries), "word", findings, distinct=distinct)
    for entry in entries:
        entry.word = spelling[entry.word]


def unify(
    names: Iterable[str],
    noun: str,
    findings: Findings,
    *,
    distinct: Callable[[list[str]], bool] | None = None,
) -> dict[str, str]:
    """Map each name to the commonest one with the same key."""
    uses = Counter(names)
    groups = defaultdict(list)
    for name in sorted(uses, key=lambda name: (-uses[name], name.swapcase())):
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


def in_lexicon(entries: list[Entry], lexicon: Lexicon, name: str, findings: Findings) -> list[Entry]:
    """The entries whose words `lexicon` covers. It gains those words as the corpus spells them."""
    lexicon |= pronounce(dict.fromkeys(entry.word for entry in entries), lexicon)
    findings.bad += [
        f"{entry.place}: {entry.word!r} isn't in the lexicon {name}"
        for entry in entries
        if entry.word not in lexicon
    ]
    return [entry for entry in entries if entry.word in lexicon]


def with_models(entries: list[Entry], trained: set[str], findings: Findings) -> list[Entry]:
    """The entries that whole-word models can recognise, when training has the words `trained`."""
    findings.bad += [
        f"{entry.place}: the test word {entry.word!r} has no model, since training never has it; "
        "give a lexicon, or --lexicon letters"
        for entry in entries
        if entry.part == "test" and entry.word not in trained
    ]
    return [entry for entry in entries if entry.part != "test" or entry.word in trained]


def note_weak_words(
    entries: list[Entry], folds: list[Fold], lexicon: Lexicon | None, findings: Findings
) -> None:
    """Note homophones, and words or phones that training has little or nothing of."""
    place = {entry.word: entry.place for entry in reversed(entries)}
    tested: set[str] = set()
    unmodelled: set[str] = set()
    unheard: dict[str, str] = {}
    for fold in folds:
        train, test = ({entries[i].word for i in side} for side in (fold.train, fold.test))
        tested |= test
        if lexicon is None:
            unmodelled |= test - train
        else:
            heard = {phone for word in train for way in lexicon[word] for phone in way}
            unheard |= {
                p: word for word in sorted(test) for way in lexicon[word] for p in way if p not in heard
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
    for word in sorted(tested or place):
        for way in lexicon[word]:
            sounds[way].append(word)
    groups = dict.fromkeys(tuple(words) for words in sounds.values() if len(words) > 1)
    findings.note(
        "Homophones, which no recogniser can tell apart",
        (f"{' = '.join(words)} at {place[words[-1]]}" for words in groups),
    )
