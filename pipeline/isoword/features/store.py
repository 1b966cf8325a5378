"""A corpus's MFCCs on disk, in shards: a memory-mapped array of frames and an index into it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from isoword.features.endpoints import speech_span
from isoword.features.mfcc import Mfcc
from isoword.features.speech import Speech, bounds_of, number_speakers
from isoword.files import replacing


def shard_of(utterances: int, shard: int, shards: int) -> range:
    return range(utterances * shard // shards, utterances * (shard + 1) // shards)


def write_shard(frames: Path, index: Path, utterances: Iterable[np.ndarray], mfcc: Mfcc | None) -> None:
    """Stream the utterances to disk, one after another."""
    lengths: list[int] = []
    spans, dimensions = [], 1
    with replacing(frames) as partial, partial.open("wb") as file:

        def write_header() -> None:  # NumPy pads it, so that its size doesn't depend on the first axis
            header = {"descr": "<f4", "fortran_order": False, "shape": (sum(lengths), dimensions)}
            np.lib.format.write_array_header_1_0(file, header)

        write_header()
        for matrix in utterances:
            file.write(matrix.astype("<f4").tobytes())
            lengths.append(len(matrix))
            spans.append(speech_span(matrix))
            dimensions = matrix.shape[1]
        file.seek(0)
        write_header()
    with replacing(index) as partial:
        np.savez(
            partial,
            bounds=bounds_of(lengths),
            spans=np.reshape(spans, (-1, 2)),
            **(asdict(mfcc) if mfcc else {}),
        )


class Store:
    """The frames of each utterance of the corpus, by its place in the corpus."""

    def __init__(self, shards: Sequence[tuple[Path, Path]]) -> None:
        self.whole: list[np.ndarray] = []
        self._spans: list[list[int]] = []
        for frames, index in shards:
            mapped, arrays = np.asarray(np.load(frames, mmap_mode="r")), dict(np.load(index))
            bounds = arrays.pop("bounds").tolist()
            self.whole += map(mapped.__getitem__, map(slice, bounds[:-1], bounds[1:]))
            self._spans += arrays.pop("spans").tolist()
        self.mfcc = Mfcc(**{k: v if v.ndim else v.item() for k, v in arrays.items()}) if arrays else None

    def speech(self, utterances: Sequence[int], speakers: Sequence[str]) -> Speech:
        """Some utterances, without the silence far from their speech."""
        return Speech.of(
            [self.whole[u][slice(*self._spans[u])] for u in utterances], number_speakers(speakers)
        )
