"""Noisy copies on disk: a `Store` for each front end, and one for the timings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from isoword.features.copier import Copy
from isoword.features.copies import Timing
from isoword.features.store import Store

TIMINGS = "timings"


def write_copies(folder: Path, kinds: Sequence[str], copies: Iterable[tuple[str, list[Copy]]]) -> int:
    """Store each utterance's copies under its key, and return how many there were."""
    count = 0
    with ExitStack() as packs:
        add = {kind: packs.enter_context(Store(folder / kind).adding()) for kind in (TIMINGS, *kinds)}
        for key, own in copies:
            for copy in own:
                for kind, frames in {TIMINGS: np.array([[*copy.timing, copy.dry]]), **copy.clip}.items():
                    add[kind](f"{key}.{copy.number}", frames)
            count += len(own)
    return count


def read_copies(folders: Iterable[Path], kinds: Sequence[str], keys: Sequence[str]) -> list[list[Copy]]:
    """The copies of each of `keys`, in the order of their numbers."""
    parts: dict[str, dict[int, dict[str, np.ndarray]]] = {key: defaultdict(dict) for key in keys}
    for folder in folders:
        for kind in (TIMINGS, *kinds):
            store = Store(folder / kind)
            names = [name for name in store.keys() if name.rpartition(".")[0] in parts]  # noqa: SIM118
            for name, frames in zip(names, store.read(names), strict=True):
                key, _, number = name.rpartition(".")
                parts[key][int(number)][kind] = frames
    return [[_copy(number, arrays) for number, arrays in sorted(parts[key].items())] for key in keys]


def _copy(number: int, arrays: dict[str, np.ndarray]) -> Copy:
    clip = {kind: frames for kind, frames in arrays.items() if kind != TIMINGS}
    delay_s, speed, dry = arrays[TIMINGS][0].tolist()
    return Copy(number, Timing(delay_s, speed), clip, bool(dry))
