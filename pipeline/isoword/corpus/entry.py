"""An utterance as a corpus lists it, before it is checked."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from isoword.corpus.manifest import Utterance
from isoword.errors import IsowordError

PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
}
TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?([-+]?[\d.]+(?:e[-+]?\d+)?)(?: ?s)?", re.I)


@dataclass(slots=True)
class CorpusEntry:
    id: str
    word: str
    speaker: str
    source: str
    place: str  # the file and line that name its word, or else the recording's path
    audio_place: str = ""  # the file and line that name its audio, if any do
    start_s: float = 0.0
    end_s: float | None = None
    part: str = ""  # train, test or dev, where the corpus says
    group: str = ""  # a split keeps the entries of one group together
    duration_s: float = 0.0
    checksum: str = ""  # equal for the same audio
    distinctive: bool = False  # two silences, or two clicks, may be equal without being copies

    def utterance(self) -> Utterance:
        return Utterance(
            self.id,
            self.word,
            self.speaker,
            self.source,
            self.start_s,
            self.end_s,
            self.duration_s,
            self.checksum,
        )


def number_segments(entries: list[CorpusEntry]) -> None:
    """Where entries are spans of one recording, add each one's start in milliseconds to its id."""
    uses = Counter(entry.id for entry in entries)
    for entry in entries:
        if uses[entry.id] > 1 and (entry.start_s or entry.end_s):
            entry.id += f"-{round(1000 * entry.start_s):08d}"


def parse_part(text: str) -> str:
    if text.lower() not in PARTS:
        raise IsowordError(f"the split is {text!r}, and must be train, test or dev")
    return PARTS[text.lower()]


def parse_span(start: str, end: str) -> tuple[float, float | None]:
    """Two times in seconds. No start is 0; no end, or -1, is the end of the recording."""
    start_s, end_s = _seconds(start or "0"), _seconds(end or "-1")
    if start_s < 0 or (end_s <= start_s and end_s != -1):
        raise IsowordError(f"a segment can't start at {start or 0} and end at {end or -1}")
    return start_s, None if end_s == -1 else end_s


def _seconds(text: str) -> float:
    """Seconds, with a decimal point or comma, or [hours:]minutes:seconds."""
    time = TIME.fullmatch(text.replace(",", ".").replace("−", "-"))
    try:
        if time and math.isfinite(float(time[3])):
            return 3600 * int(time[1] or 0) + 60 * int(time[2] or 0) + float(time[3])
    except ValueError:
        pass
    raise IsowordError(f"{text!r} isn't a time in seconds, such as 1.25")


Entry = CorpusEntry  # until api/train.py has switched
