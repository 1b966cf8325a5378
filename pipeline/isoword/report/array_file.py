"""Saving a dataclass of arrays between stages."""

from pathlib import Path
from typing import Self

import numpy as np

from isoword.files import replacing


class ArrayFile:
    """The file is a NumPy .npz with one array for each field."""

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            np.savez(partial, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)
