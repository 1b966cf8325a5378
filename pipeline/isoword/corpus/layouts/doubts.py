"""Signs that the folders of a corpus aren't its words. They only ever lead to a refusal."""

import re
from collections.abc import Sequence

from isoword.corpus.entry import PARTS

# Words that many corpora have, and that no speaker or session is called.
COMMON_WORDS = set(
    "zero one two three four five six seven eight nine ten yes no up down left right on off go stop".split()  # noqa: SIM905
)
SPEAKER_NAME = re.compile(
    r"(speaker|spkr?|subj(ect)?|participant|talker|user|actor)[\W_]*\d+|[spfm]\d{2,}", re.I
)
GROUP_NAME = re.compile(r"(session|day|fold|batch|part|set|take)[\W_]*(\d+|\b[a-z]|_[a-z])|(fe)?male", re.I)
FIELD_MARKS = re.compile(r"([_-])")


def better_pattern(files: Sequence[tuple[str, str]]) -> str | None:
    """A pattern that seems likelier than a folder for each word, given each file's (folder, stem)."""
    folders = sorted({folder for folder, _ in files})
    if _mostly_common(folders):
        return None
    marks, fields = _fields(files)
    own = [k for k, field in enumerate(fields) if _follows_folder(field)]
    varying = [k for k, field in enumerate(fields) if k not in own and len({v for _, v in field}) > 1]
    common = [k for k in varying if _mostly_common(sorted({value for _, value in fields[k]}))]
    are_speakers = all(SPEAKER_NAME.fullmatch(folder) for folder in folders)
    are_groups = all(_part_in(folder) or GROUP_NAME.fullmatch(folder) for folder in folders)
    # {word}_{speaker}_{take}, whose first field doesn't follow the folder
    is_three_part = len(fields) == 3 and 0 in varying and all(value.isdecimal() for _, value in fields[2])
    has_speaker_field = (
        is_three_part and 1 in varying and all(not value.isdecimal() for _, value in fields[1])
    )
    if not (common or are_speakers or are_groups or has_speaker_field or (is_three_part and 1 in own)):
        return None

    names = ["*"] * len(fields) or ["{word}"]
    word = (common or varying or [0])[0]
    if has_speaker_field:
        names[1] = "{speaker}"
    if len(names) > 1 and all(value.isdecimal() for _, value in fields[-1]):
        names[-1] = "{take}"
    names[word] = "{word}"
    stem = "".join(name + mark for name, mark in zip(names, [*marks, ""], strict=True))
    return f"{_folder_pattern(folders, is_speaker='{speaker}' not in names and not are_groups)}{stem}.wav"


def _mostly_common(names: Sequence[str]) -> bool:
    return 2 * sum(name.lower() in COMMON_WORDS for name in names) >= max(len(names), 3)


def _fields(files: Sequence[tuple[str, str]]) -> tuple[list[str], list[set[tuple[str, str]]]]:
    """The marks between the fields of most stems, and each field's pairs of (folder, value)."""
    pieces = [(folder, FIELD_MARKS.split(stem)) for folder, stem in files]
    marks = pieces[len(pieces) // 2][1][1::2]
    alike = [(folder, split[::2]) for folder, split in pieces if split[1::2] == marks]
    if 2 * len(alike) <= len(files):
        return [], []
    return marks, [{(folder, values[k]) for folder, values in alike} for k in range(len(marks) + 1)]


def _follows_folder(field: set[tuple[str, str]]) -> bool:
    """Whether the field and the folder determine each other."""
    return len(field) == len({folder for folder, _ in field}) == len({value for _, value in field})


def _part_in(folder: str) -> str:
    """The token of a folder's name that is a part of a split, as in train_audio."""
    tokens = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", folder)
    parts = [token for token in tokens if token.lower() in PARTS]
    return parts[0] if parts else next(iter(re.findall(r"(?i)^(train|test)(?=set|data)", folder)), "")


def _folder_pattern(folders: Sequence[str], *, is_speaker: bool) -> str:
    if is_speaker:
        return "{speaker}/"
    forms = {folder.replace(part, "{split}", 1) if (part := _part_in(folder)) else "" for folder in folders}
    return f"{forms.pop()}/".lstrip("/") if len(forms) == 1 else ""
