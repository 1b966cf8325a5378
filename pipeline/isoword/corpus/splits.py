"""Which utterances train and which test, in each fold."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings, count
from isoword.corpus.manifest import Fold
from isoword.errors import IsowordError
from isoword.settings import CorpusSettings

MAX_SPEAKERS_LEFT_OUT = 6
MAX_UTTERANCES_IN_FOLDS = 20_000
CAVEAT = "so the figures don't speak for new speakers"

Shuffle = Callable[[Iterable[str]], list[str]]
Tests = dict[str, list[int]]
"""The test utterances of each fold."""


def make_folds(
    entries: list[CorpusEntry], settings: CorpusSettings, findings: Findings, *, seed: int
) -> tuple[list[Fold], str]:
    """The folds, of which the last trains the final model, and how they were chosen, in words."""
    everything = list(range(len(entries)))
    if any(entry.part for entry in entries):
        train, test = ([i for i in everything if entries[i].part == part] for part in ("train", "test"))
        if not train or (not test and (settings["test"] or settings["data"])):
            raise IsowordError(f"no usable utterances are left to {'test' if train else 'train'} on")
        return [
            Fold("main", train, test)
        ], "train and test as given" if test else "training only, with no test"

    def shuffle(names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest())

    tests, description = _choose_tests(entries, settings, findings, shuffle)
    folds = [Fold(name, sorted(set(everything) - set(test)), sorted(test)) for name, test in tests.items()]
    return [*folds, Fold("all", everything, [])], description


def splits_by_speaker(entries: list[CorpusEntry]) -> bool:
    """Whether there are several speakers, and they are known for at least half of the entries."""
    known = [entry.speaker for entry in entries if entry.speaker]
    return len(set(known)) > 1 and 2 * len(known) >= len(entries)


def _choose_tests(
    entries: list[CorpusEntry], settings: CorpusSettings, findings: Findings, shuffle: Shuffle
) -> tuple[Tests, str]:
    sizes = Counter(entry.speaker for entry in entries if entry.speaker)
    by_speaker = splits_by_speaker(entries)
    method = settings["split"]
    if method == "auto":
        if by_speaker and len(sizes) <= MAX_SPEAKERS_LEFT_OUT:
            method = "leave-one-out"
        else:
            method = "folds" if len(entries) <= MAX_UTTERANCES_IN_FOLDS else "holdout"
    if not by_speaker:
        reason = "there is one speaker" if sizes.total() == len(entries) else "the speakers are unknown"
        if method == "leave-one-out":
            raise IsowordError(f"corpus.split is leave-one-out, but {reason}; see --pattern, or use folds")
        findings.notes.append(f"The split is by utterance, since {reason}, {CAVEAT}.")
        sizes.clear()

    # Each speaker goes to one fold. The other utterances are dealt out in turn, word by word.
    speakers = shuffle(sizes)
    loose = _loose_units(entries, sizes, shuffle)
    if method == "holdout":
        share = settings["holdout"]
        held = min(max(round(share * len(speakers)), 1), len(speakers) - 1)
        names, home = ["holdout"], dict.fromkeys(speakers[:held], 0)
        dealt = [(0, unit) for n, unit in enumerate(loose) if int((n + 1) * share) > int(n * share)]
        description = (
            f"{held:,} of {len(speakers):,} speakers held out" if by_speaker else f"{share:.0%} held out"
        )
    else:
        k = len(speakers) if method == "leave-one-out" else min(settings["folds"], len(speakers or loose))
        names = [f"fold{n + 1:0{len(str(k))}d}" for n in range(k)]
        dealt = [(n % k, unit) for n, unit in enumerate(loose)]
        if method == "leave-one-out":
            home = {speaker: n for n, speaker in enumerate(sorted(speakers))}
            description = f"leave one speaker out, over {k:,} speakers"
        else:
            home = _balance(speakers, sizes, k)
            description = f"{k:,} folds by speaker" if by_speaker else f"{k:,} folds"
    tests: Tests = {name: [] for name in names}
    for index, entry in enumerate(entries):
        if entry.speaker in home:
            tests[names[home[entry.speaker]]].append(index)
    for fold, unit in dealt:
        tests[names[fold]] += unit
    if not all(0 < len(test) < len(entries) for test in tests.values()):
        raise IsowordError(f"too few utterances to split ({len(entries)}); use --train to make only a model")
    if not by_speaker:
        description += f", by utterance within each word, {CAVEAT}"
    elif loose:
        unknown = count(len(entries) - sizes.total(), "utterance")
        findings.notes.append(f"The speakers of {unknown} are unknown, and may be on both sides of a split.")
    return tests, description


def _loose_units(entries: list[CorpusEntry], speakers: Counter[str], shuffle: Shuffle) -> list[list[int]]:
    """The utterances of no speaker in `speakers`, in units that stay together, sorted by word."""
    units = defaultdict(list)
    for index, entry in enumerate(entries):
        if entry.speaker not in speakers:
            units[f"group {entry.group}" if speakers and entry.group else f"id {entry.id}"].append(index)
    return sorted((units[name] for name in shuffle(units)), key=lambda unit: entries[unit[0]].word)


def _balance(speakers: list[str], sizes: Counter[str], k: int) -> dict[str, int]:
    """Each speaker's fold: the largest speakers first, each to the fold with the fewest utterances."""
    loads, home = [0] * k, {}
    for speaker in sorted(speakers, key=lambda speaker: -sizes[speaker]):
        home[speaker] = loads.index(min(loads))
        loads[home[speaker]] += sizes[speaker]
    return home
