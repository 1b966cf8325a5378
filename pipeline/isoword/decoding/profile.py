"""A speaker's profile: what adaptation learned, kept for later utterances. docs/profiles.md has the file."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

import numpy as np

from isoword.decoding.speaker_state import SpeakerState
from isoword.errors import IsowordError, reading_stored
from isoword.features.normalise import Scaling
from isoword.files import replacing
from isoword.model.model import Model

FORMAT = 1
FORMAT_KEY = "isoword_profile"


@dataclass(frozen=True, eq=False)
class Profile:
    """One speaker's voice, as one model hears it. Get one from `Recognizer.enroll` or `load_profile`."""

    utterances: int  # that it was made from
    labelled: int  # those of them whose word was given
    frames: int  # in them all
    weight: float  # of its scores beside those of the utterance alone; below 1 if its words were few
    model: str = field(repr=False)  # that model's fingerprint
    state: SpeakerState = field(repr=False)
    shifts: list[np.ndarray] = field(repr=False)  # for each member: (states, dimensions), added to its means

    def adapt(self, model: Model) -> Model:
        """The model with this speaker's means."""
        members = []
        for member, shift in zip(model.members, self.shifts, strict=True):
            if shift.any():
                means = member.pool.means + shift[member.pool.state]
                member = replace(member, pool=replace(member.pool, means=means))
            members.append(member)
        return replace(model, members=members)

    def check_against(self, model: Model) -> None:
        if self.model != fingerprint(model):
            raise IsowordError("this profile was made for another model; enroll the speaker with this one")
        found = [
            [(scaling.mean.shape, scaling.deviation.shape) for scaling in self.state.scalings],
            [transform.shape for transform in self.state.transforms],
            [shift.shape for shift in self.shifts],
        ]
        widths = [member.pool.means.shape[1] for member in model.members]
        needed = [
            [(feature_set.normaliser.mean.shape,) * 2 for feature_set in model.feature_sets],
            [(width, width + 1) for width in widths],
            [(member.pool.states, width) for member, width in zip(model.members, widths, strict=True)],
        ]
        if found != needed:
            raise IsowordError("this profile is damaged: its arrays don't fit its model")

    def save(self, file: str | os.PathLike[str] | IO[bytes]) -> None:
        """To a path, where it replaces nothing but another profile; or to a file open for writing bytes."""
        if isinstance(file, str | os.PathLike):
            check_replaceable(Path(file))
            with replacing(Path(file)) as partial, partial.open("wb") as opened:
                self.save(opened)
            return
        arrays: dict = {FORMAT_KEY: FORMAT}
        for name in ("model", "utterances", "labelled", "frames", "weight"):
            arrays[name] = getattr(self, name)
        for n, scaling in enumerate(self.state.scalings):
            arrays[f"mean_{n}"], arrays[f"deviation_{n}"] = scaling
        for m, (transform, shift) in enumerate(zip(self.state.transforms, self.shifts, strict=True)):
            arrays[f"transform_{m}"], arrays[f"shift_{m}"] = transform, shift
        np.savez_compressed(file, **arrays)


def fingerprint(model: Model) -> str:
    """A digest of the model's Gaussians. Another vocabulary or lexicon leaves it the same."""
    digest = hashlib.sha256()
    for member in model.members:
        digest.update(member.pool.means.astype("<f4").tobytes())
    return digest.hexdigest()


def read_profile(source: Path | IO[bytes]) -> Profile:
    """From a path, or an open file that can seek."""
    name = source if isinstance(source, Path) else "the profile"
    with (
        reading_stored(name, kind="profile", source="isoword enroll makes one"),
        source.open("rb") if isinstance(source, Path) else source as file,
    ):
        return _from_arrays(np.lib.npyio.NpzFile(file, allow_pickle=False))


def check_replaceable(path: Path | str) -> None:
    """Refuse to put a profile in the place of anything but another profile, or an empty file."""
    path = Path(path)
    if not path.exists() or (path.is_file() and path.stat().st_size == 0):
        return
    try:
        read_profile(path)
    except IsowordError:
        raise IsowordError(f"{path} exists and is no profile, so it is kept; choose another name") from None


def _from_arrays(arrays: Mapping[str, np.ndarray]) -> Profile:
    if (version := int(arrays[FORMAT_KEY])) > FORMAT:
        raise IsowordError(
            f"this profile has format {version}, and this isoword reads up to {FORMAT}; upgrade isoword"
        )

    def numbered(name: str) -> list[np.ndarray]:
        count = sum(key.startswith(f"{name}_") for key in arrays)
        found = [arrays[f"{name}_{n}"].astype(np.float32) for n in range(count)]
        if not all(np.isfinite(array).all() for array in found):
            raise ValueError(f"{name} holds more than finite numbers")
        return found

    scalings = [Scaling(*pair) for pair in zip(numbered("mean"), numbered("deviation"), strict=True)]
    weight = float(arrays["weight"])
    if not (0 < weight <= 1 and all((scaling.deviation > 0).all() for scaling in scalings)):
        raise ValueError("the weight or a deviation is out of range")
    return Profile(
        utterances=int(arrays["utterances"]),
        labelled=int(arrays["labelled"]),
        frames=int(arrays["frames"]),
        weight=weight,
        model=str(arrays["model"]),
        state=SpeakerState(scalings, numbered("transform")),
        shifts=numbered("shift"),
    )
