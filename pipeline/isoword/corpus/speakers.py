"""Speakers that are not speakers: labels that give the word away.

Normalisation, adaptation and the bias all pool a speaker's utterances. If the label follows from the word,
that pooling tells the recogniser which utterances are the same word.
"""

import math
import re
from collections import Counter, defaultdict

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.text import word_key
from isoword.corpus.words import unify

PLACEHOLDERS = ("unknown", "n/a", "#n/a", "?", "-")  # what people type for a speaker they don't know
DOMINANT = 0.9  # a speaker with this share of one word "keeps to" it, which allows for stray labels
IMPROBABLE = 1e-4  # real speakers lose their names about this rarely, since that costs them adaptation
LARGE = 10  # speakers with at least this many utterances are judged alone, smaller ones with their like
BEYOND_COINCIDENCE = 3  # a real Mark may say "mark" twice, and two people may each repeat a word

Said = dict[str, Counter[str]]
"""How often each speaker says each word. The unknown speaker is ""."""


def settle_speakers(entries: list[CorpusEntry], findings: Findings) -> None:
    """Give each speaker one spelling, and make those that give the word away unknown."""
    _unify_names(entries, findings)
    _hide_revealing(entries, findings)
    _note_shared(entries, findings)


def _unify_names(entries: list[CorpusEntry], findings: Findings) -> None:
    trained = [entry.speaker for entry in entries if entry.part != "test"]
    spelling = unify((entry.speaker for entry in entries), "speaker", findings, trained=trained)
    for entry in entries:
        entry.speaker = "" if entry.speaker.lower() in PLACEHOLDERS else spelling[entry.speaker]
        entry.group = entry.speaker


def _hide_revealing(entries: list[CorpusEntry], findings: Findings) -> None:
    """Train and test are judged apart, since they may be labelled in different ways."""
    said: dict[str, Said] = defaultdict(lambda: defaultdict(Counter))
    for entry in entries:
        said[entry.part][entry.speaker][entry.word] += 1
    revealing = {part: _revealing(said[part]) for part in said}
    uses = Counter(entry.word for entry in entries)
    places: dict[str, str] = {}
    for entry in entries:
        if entry.speaker not in revealing[entry.part]:
            continue
        places.setdefault(entry.speaker, entry.place)
        has_most_of_the_word = 2 * said[entry.part][entry.speaker][entry.word] > uses[entry.word]
        if has_most_of_the_word:
            entry.group = ""  # holding the group out would hold out the word
        entry.speaker = ""
    findings.note(
        "Speakers that give the word away, and so are treated as unknown",
        (f"{speaker} at {place}" for speaker, place in places.items()),
    )


def _note_shared(entries: list[CorpusEntry], findings: Findings) -> None:
    trained = {entry.speaker for entry in entries if entry.part == "train" and entry.speaker}
    first_tested = {entry.speaker: entry.place for entry in reversed(entries) if entry.part == "test"}
    findings.note(
        "Speakers in both train and test, so the figures don't speak for new speakers",
        (f"{speaker} at {first_tested[speaker]}" for speaker in sorted(trained & first_tested.keys())),
    )


def _revealing(said: Said) -> set[str]:
    """The speakers that keep to one word and are named after it, or do so more often than chance explains."""
    totals: Counter[str] = Counter()
    for words in said.values():
        totals.update(words)
    if len(totals) < 2:
        return set()
    known = {speaker: words for speaker, words in said.items() if speaker}
    kept_word = _kept_words(known)
    named = {speaker for speaker, word in kept_word.items() if _is_named_after(speaker, word)}
    return (
        _named_by_design(known, named)
        | _one_word_each(known)
        | _beyond_chance(known, totals, keeping=set(kept_word), named=named)
    )


def _kept_words(said: Said) -> dict[str, str]:
    """The word of each speaker who keeps to one."""
    kept = {}
    for speaker, words in said.items():
        word, uses = words.most_common(1)[0]
        if uses >= DOMINANT * words.total():
            kept[speaker] = word
    return kept


def _is_named_after(speaker: str, word: str) -> bool:
    """Whether `word` is a token of the speaker's name, as in seven or george_seven."""
    return re.search(rf"(?<!\w){re.escape(word_key(word))}(?!\w)", word_key(speaker)) is not None


def _named_by_design(said: Said, named: set[str]) -> set[str]:
    """All who are `named` after their word if most speakers are, and otherwise those who say it often."""
    if 2 * len(named) > len(said):
        return named
    return {speaker for speaker in named if said[speaker].total() >= BEYOND_COINCIDENCE}


def _one_word_each(said: Said) -> set[str]:
    """The speakers with several utterances, if they are the majority and none says a second word."""
    repeaters = {speaker for speaker, words in said.items() if words.total() > 1}
    are_most = len(said) > 1 and 2 * len(repeaters) > len(said)
    return repeaters if are_most and all(len(said[speaker]) == 1 for speaker in repeaters) else set()


def _beyond_chance(said: Said, totals: Counter[str], *, keeping: set[str], named: set[str]) -> set[str]:
    """Those `keeping` to one word, where too many of their like do for words drawn at random."""
    words_by_share = Counter(uses / totals.total() for uses in totals.values())
    revealing = set()
    for size, group in _groups_of_like_size(said):
        suspects = keeping.intersection(group)
        if len(suspects) < (BEYOND_COINCIDENCE if size == 2 else 1):
            continue
        needed = math.ceil(DOMINANT * size)
        chance_of_one = sum(words * _tail(size, needed, share) for share, words in words_by_share.items())
        chance_of_all = _tail(len(group), len(suspects), chance_of_one)
        if chance_of_all < IMPROBABLE or len(suspects & named) >= BEYOND_COINCIDENCE:
            revealing |= suspects
    return revealing


def _groups_of_like_size(said: Said) -> list[tuple[int, list[str]]]:
    """Each large speaker alone, and the small ones by size. A single utterance shows nothing."""
    large, small = [], defaultdict(list)
    for speaker, words in said.items():
        size = words.total()
        if size >= LARGE:
            large.append((size, [speaker]))
        elif size > 1:
            small[size].append(speaker)
    return [*large, *small.items()]


def _tail(trials: int, successes: int, chance: float) -> float:
    """Chernoff's bound on the probability of at least `successes`: exp(-trials KL(share, chance))."""
    share = successes / trials
    if chance == 0:
        return 0.0
    if share <= chance:
        return 1.0
    divergence = share * math.log(share / chance)
    if share < 1:
        divergence += (1 - share) * math.log((1 - share) / (1 - chance))
    return math.exp(-trials * divergence)
