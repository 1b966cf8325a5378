"""Speakers that are not speakers: labels that give the word away.

Normalisation, adaptation and the bias all pool a speaker's utterances. If the label follows from the word,
that pooling tells the recogniser which utterances are the same word.
"""

import math
import re
from collections import Counter, defaultdict

from isoword.corpus.entry import Entry
from isoword.corpus.findings import Findings
from isoword.corpus.text import word_key
from isoword.corpus.words import unify

PLACEHOLDERS = ("unknown", "n/a", "#n/a", "?", "-")
DOMINANT = 0.9  # a speaker with this share of one word says "only" that word, allowing for stray labels
IMPROBABLE = 1e-4
LARGE = 10  # speakers with at least this many utterances are judged alone, smaller ones with their like


def settle_speakers(entries: list[Entry], findings: Findings) -> None:
    """Give each speaker one spelling, and make those that give the word away unknown."""
    spelling = unify((entry.speaker for entry in entries), "speaker", findings)
    spelling |= {name: "" for name in spelling if name.lower() in PLACEHOLDERS}
    parts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for entry in entries:
        entry.speaker = entry.group = spelling[entry.speaker]
        parts[entry.part][entry.speaker][entry.word] += 1
    leaks = {(part, speaker) for part, said in parts.items() for speaker in _revealing(said)}
    uses = Counter(entry.word for entry in entries)
    places: dict[str, str] = {}
    for entry in entries:
        if (entry.part, entry.speaker) in leaks:
            places.setdefault(entry.speaker, entry.place)
            if 2 * parts[entry.part][entry.speaker][entry.word] > uses[entry.word]:
                entry.group = ""  # holding it out would hold out the word
            entry.speaker = ""
    findings.note(
        "Speakers that give the word away, and so are treated as unknown",
        (f"{speaker} at {place}" for speaker, place in places.items()),
    )
    named = {part: {e.speaker for e in entries if e.part == part} - {""} for part in ("train", "test")}
    first = {entry.speaker: entry.place for entry in reversed(entries) if entry.part == "test"}
    findings.note(
        "Speakers in both train and test, so the figures don't speak for new speakers",
        (f"{speaker} at {first[speaker]}" for speaker in sorted(named["train"] & named["test"])),
    )


def _revealing(said: dict[str, Counter[str]]) -> set[str]:
    """The speakers that keep to one word and are named after it, or do so more often than chance explains."""
    totals: Counter[str] = Counter()
    for words in said.values():
        totals.update(words)
    if len(totals) < 2:
        return set()
    shares = Counter(uses / totals.total() for uses in totals.values())
    sizes = {speaker: words.total() for speaker, words in said.items() if speaker}
    top = {speaker: said[speaker].most_common(1)[0] for speaker in sizes}
    devoted = {speaker for speaker, size in sizes.items() if top[speaker][1] >= DOMINANT * size}
    named = {speaker for speaker in devoted if _names(speaker, top[speaker][0])}

    several = {speaker for speaker, size in sizes.items() if size > 1}
    leaks = named if 2 * len(named) > len(sizes) else {speaker for speaker in named if sizes[speaker] > 2}
    if all(len(said[speaker]) == 1 for speaker in several) and 2 * len(several) > len(sizes) > 1:
        leaks |= several
    alike = defaultdict(list)
    for speaker in several:
        alike[sizes[speaker], speaker if sizes[speaker] >= LARGE else ""].append(speaker)
    for (size, _), group in alike.items():
        suspects = devoted.intersection(group)
        if len(suspects) < (3 if size == 2 else 1):
            continue
        chance = sum(n * _tail(size, math.ceil(DOMINANT * size), share) for share, n in shares.items())
        if _tail(len(group), len(suspects), chance) < IMPROBABLE or len(suspects & named) > 2:
            leaks |= suspects
    return leaks


def _names(speaker: str, word: str) -> bool:
    """Whether `word` is a token of the speaker's name, as in seven or george_seven."""
    return re.search(rf"(?<!\w){re.escape(word_key(word))}(?!\w)", word_key(speaker)) is not None


def _tail(trials: int, successes: int, chance: float) -> float:
    """Chernoff's bound on the probability of at least `successes`: exp(-trials KL(share, chance))."""
    share = successes / trials
    if share <= chance or chance == 0:
        return float(chance > 0)
    rest = (1 - share) * math.log((1 - share) / (1 - chance)) if share < 1 else 0
    return math.exp(-trials * (share * math.log(share / chance) + rest))
