"""One front end's frames on disk, found by a key such as the checksum of an utterance's audio.

The store only grows. Each job adds a pack: an array of frames that readers map, and an index into it, which
is written last. So jobs may read the store while others add to it, and a killed job leaves no wrong frames.
"""

import errno
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from isoword.files import replacing

INDEX = ".index.npz"


def shard_of(utterances: int, shard: int, shards: int) -> range:
    return range(utterances * shard // shards, utterances * (shard + 1) // shards)


@dataclass(frozen=True)
class Store:
    folder: Path

    def keys(self) -> set[str]:
        return {key for _, keys, _ in self._packs() for key in keys}

    def read(self, keys: Sequence[str]) -> list[np.ndarray]:
        """The frames of each key, as read-only views of the mapped files."""
        wanted = set(keys)
        found: dict[str, np.ndarray] = {}
        for pack, stored, bounds in self._packs():
            if rows := [row for row, key in enumerate(stored) if key in wanted]:
                mapped = np.asarray(np.load(pack, mmap_mode="r"))
                found |= {stored[row]: mapped[bounds[row] : bounds[row + 1]] for row in rows}
        if missing := len(wanted) - len(found):
            raise FileNotFoundError(errno.ENOENT, f"{missing} utterances have no frames", str(self.folder))
        return [found[key] for key in keys]

    @contextmanager
    def adding(self) -> Iterator[Callable[[str, np.ndarray], None]]:
        """Yields a function that streams a key's frames to a new pack, in the type that they have."""
        pack = self.folder / f"{uuid.uuid4().hex}.npy"
        keys, bounds = [], [0]
        header: dict = {"descr": "<f4", "fortran_order": False, "shape": (0, 1)}
        with replacing(pack) as partial, partial.open("wb") as file:

            def add(key: str, frames: np.ndarray) -> None:
                file.write(frames.tobytes())
                keys.append(key)
                bounds.append(bounds[-1] + len(frames))
                header.update(descr=frames.dtype.str, shape=(bounds[-1], frames.shape[1]))

            np.lib.format.write_array_header_1_0(file, header)  # NumPy pads it, so the final one has its size
            yield add
            file.seek(0)
            np.lib.format.write_array_header_1_0(file, header)
        with replacing(pack.with_suffix(INDEX)) as partial:
            np.savez(partial, keys=np.array(keys, str), bounds=bounds)

    def _packs(self) -> Iterator[tuple[Path, list[str], list[int]]]:
        """Each pack's file of frames, its keys, and the row at which each key's frames start."""
        for index in sorted(self.folder.glob(f"*{INDEX}")):
            with np.load(index) as arrays:
                keys, bounds = arrays["keys"].tolist(), arrays["bounds"].tolist()
            yield index.with_name(index.name.replace(INDEX, ".npy")), keys, bounds


def keys_in_all(parent: Path) -> set[str]:
    """The keys that every store under `parent` holds."""
    held = [Store(folder).keys() for folder in parent.glob("*") if folder.is_dir()]
    return set.intersection(*held) if held else set()
