"""What the headings of a user's table mean."""

import re
from collections.abc import Sequence

from isoword.errors import IsowordError

# The headings of each kind of column, best first, as `heading_key` spells them.
HEADINGS = {
    kind: names.split()
    for kind, names in {
        "utterance": "utterance utt id utteranceid uttid",
        "path": "path filepath audiopath audiofilepath wavpath file filename audiofile wavfile wavfilename "
        "audio wav recording",
        "word": "word words keyword label text transcript transcription sentence class",
        "speaker": "speaker speakerid speakername spk spkid talker clientid participant participantid "
        "subjectid informant",
        "split": "split set subset partition",
        "start": "start starttime starts startsec startseconds starttimes begin begintime begintimes onset "
        "offset tmin xmin",
        "end": "end endtime ends endsec endseconds endtimes stop stoptime tmax xmax",
        "duration": "duration dur durations durationsec durationsecs durationseconds",
        "index": "index idx row rowid n number unnamed0 sample sampleid item trial",
        "truth": "target truth true truelabel trueclass ytrue y gold reference ref actual labels "
        "prediction predicted pred ypred",
        "confidence": "confidence",
        "channel": "channel",
        "phones": "phones phonemes pronunciation pronunciations pron transcription ipa arpabet",
        "weight": "weight prior probability prob count frequency freq",
    }.items()
}


def heading_key(heading: str) -> str:
    """Equal for `File name`, `file_name` and `FILENAME`."""
    return re.sub(r"[\W_]", "", heading.lower())


def is_heading(cell: str, *kinds: str) -> bool:
    """Whether `cell` names one of these kinds of column."""
    key = heading_key(cell)
    return any(key in HEADINGS[kind] for kind in kinds)


def find_column(header: Sequence[str], kind: str, *, place: str) -> int | None:
    """The index of the column with the best heading of this kind, if there is one."""
    keys = [heading_key(cell) for cell in header]
    for name in HEADINGS[kind]:
        if keys.count(name) > 1:
            raise IsowordError(f"{place}: two columns are called {name}")
        if name in keys:
            return keys.index(name)
    return None
