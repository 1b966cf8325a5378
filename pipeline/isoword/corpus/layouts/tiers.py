"""The labels of one recording, and the choice among its tiers."""

import re
from pathlib import Path
from typing import NamedTuple

from isoword.corpus.findings import some
from isoword.errors import IsowordError

# What HTK and the aligners write between words.
SILENCES = {
    *("sil", "sp", "<sil>", "<eps>", "<p:>"),
    *("<s>", "</s>", "sent-start", "sent-end", "!sent_start", "!sent_end", "!enter", "!exit"),
}
# A speaker's tier, as the Montreal Forced Aligner names it, and as ELAN's users do.
SPEAKER_TIERS = (re.compile(r"(?P<speaker>.+) - (?P<kind>.+)"), re.compile(r"(?P<kind>.+)@(?P<speaker>.+)"))
WORD_TIERS = ("words", "word")


class Label(NamedTuple):
    place: str  # the file and line
    word: str
    start_s: float = 0.0
    end_s: float | None = None
    speaker: str = ""
    problem: str = ""  # why it can't be used, if it can't


class Tier(NamedTuple):
    name: str
    labels: list[Label]


class Annotation(NamedTuple):
    """What a label file says about its recording."""

    labels: list[Label]
    media: tuple[str, ...] = ()  # the recording's path, where the file names it
    duration_s: float | None = None  # of the recording, where the file says


def is_word(text: str) -> bool:
    return bool(text.strip()) and text.strip().lower() not in SILENCES


def chosen_labels(path: Path | str, tiers: list[Tier], wanted: str | None) -> list[Label]:
    """The words of the `wanted` tier, or of the one called words, or of the only one that has any.

    Tiers that add a speaker to that name, such as `ann - words` and `bob - words`, are read together.
    """
    filled = [tier for tier in tiers if tier.labels]
    chosen = [tier for tier in tiers if tier.name == wanted]
    if not chosen:
        names = [wanted.lower()] if wanted else WORD_TIERS
        chosen = [t for t in tiers if t.name.lower() in names or _kind_and_speaker(t.name)[0] in names]
    if not chosen and wanted and wanted.isdecimal() and 1 <= int(wanted) <= len(tiers):
        chosen = [tiers[int(wanted) - 1]]
    if not chosen and not wanted and len(filled) <= 1:
        chosen = filled or tiers
    listed = some((repr(tier.name) for tier in tiers), separator=", ")
    if tiers and not chosen:
        problem = f"has no tier {wanted!r}" if wanted else "can't tell which tier holds the words"
        raise IsowordError(f"{path}: {problem}; choose among {listed} with --tier NAME")
    if len({tier.name for tier in chosen}) < len(chosen):
        raise IsowordError(f"{path}: two tiers are called {chosen[0].name!r}; give --tier a number, from 1")
    labels = [
        label._replace(
            word=" ".join(label.word.split()), speaker=label.speaker or _kind_and_speaker(tier.name)[1]
        )
        for tier in chosen
        for label in tier.labels
    ]
    if not labels:
        raise IsowordError(f"{path}: has no word" + (f" in the tier {chosen[0].name!r}" if chosen else ""))
    return labels


def _kind_and_speaker(name: str) -> tuple[str, str]:
    for form in SPEAKER_TIERS:
        if match := form.fullmatch(name):
            return match["kind"].lower(), match["speaker"]
    return name.lower(), ""
