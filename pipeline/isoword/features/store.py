"""One front end's frames on disk, in shards: a memory-mapped array of frames and an index into it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np

from isoword.features.speech import bounds_of
from isoword.files import replacing


def shard_of(utterances: int, shard: int, shards: int) -> range:
    return range(utterances * shard // shards, utterances * (shard + 1) // shards)


@contextmanager
def writing_shard(frames: Path, index: Path) -> Iterator[Callable[[np.ndarray], None]]:
    """Yields a function that streams one utterance after another to disk, in the type that they have."""
    lengths: list[int] = []
    header: dict = {"descr": "<f4", "fortran_order": False, "shape": (0, 1)}
    with replacing(frames) as partial, partial.open("wb") as file:

        def add(utterance: np.ndarray) -> None:
            file.write(utterance.tobytes())
            lengths.append(len(utterance))
            header.update(descr=utterance.dtype.str, shape=(0, utterance.shape[1]))

        np.lib.format.write_array_header_1_0(file, header)  # NumPy pads it, so the final one has its size
        yield add
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header | {"shape": (sum(lengths), header["shape"][1])})
    with replacing(index) as partial:
        np.savez(partial, bounds=bounds_of(lengths))


def read_shards(shards: Sequence[tuple[Path, Path]]) -> list[np.ndarray]:
    """The frames of each utterance, as read-only views of the mapped files."""
    utterances = []
    for frames, index in shards:
        mapped = np.asarray(np.load(frames, mmap_mode="r"))
        bounds = np.load(index)["bounds"].tolist()
        utterances += [mapped[first:end] for first, end in pairwise(bounds)]
    return utterances
