"""An utterance as a corpus lists it, before it is checked."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from operator import attrgetter

from isoword.corpus.manifest import Utterance
from isoword.errors import IsowordError
from isoword.tables.numbers import parse_number

PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
}
TIME = re.compile(r"(?:(?:(?P<h>\d+):)?(?P<m>\d+):)?(?P<s>[-+−]?[\d.,]+(?:e[-+]?\d+)?)(?: ?s)?", re.I)
UTTERANCE_FIELDS = attrgetter(*Utterance._fields)
CHANNELS = {"a": 0, "b": 1, "l": 0, "r": 1, "left": 0, "right": 1}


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
    channel: int | None = None
    recording: str = ""
    rounding_s: float = 0.0  # an end this near the recording's is that end, rounded
    labelled_s: float | None = None  # how long its label file says that the recording is
    duration_s: float = 0.0
    checksum: str = ""  # equal for the same audio
    distinctive: bool = False  # two silences, or two clicks, may be equal without being copies

    def utterance(self) -> Utterance:
        return Utterance(*UTTERANCE_FIELDS(self))


def number_segments(entries: list[CorpusEntry]) -> None:
    """Where entries are spans of one recording, add their channels and starts in ms to their ids."""
    channels = defaultdict(set)
    for entry in entries:
        channels[entry.id].add(entry.channel)
    for entry in entries:
        if len(channels[entry.id]) > 1 and entry.channel is not None:
            entry.id += f"-{entry.channel}"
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
    start_s, end_s = parse_seconds(start or "0"), parse_seconds(end or "-1")
    if start_s < 0 or (end_s <= start_s and end_s != -1):
        raise IsowordError(f"a segment can't start at {start or 0} and end at {end or -1}")
    return start_s, None if end_s == -1 else end_s


def parse_seconds(text: str) -> float:
    """Seconds, with a decimal point or comma, or [hours:]minutes:seconds."""
    time = TIME.fullmatch(text)
    try:
        if time and math.isfinite(seconds := parse_number(time["s"], decimal_commas="," in text)):
            return 3600 * int(time["h"] or 0) + 60 * int(time["m"] or 0) + seconds
    except ValueError:
        pass
    raise IsowordError(f"{text!r} isn't a time in seconds, such as 1.25")


def parse_channel(text: str) -> int:
    if not (text.isdecimal() or text.lower() in CHANNELS):
        raise IsowordError(f"the channel is {text!r}, and must be a number from 0, or A or B")
    return int(text) if text.isdecimal() else CHANNELS[text.lower()]
