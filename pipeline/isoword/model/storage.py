"""The model file: a zip of JSON and .npy files, which docs/formats.md describes."""

import io
import json
import zipfile
from pathlib import Path
from typing import IO

import msgspec
import numpy as np

from isoword.errors import IsowordError, reading_stored
from isoword.files import replacing
from isoword.model.history import Summary
from isoword.model.migrations import MIGRATIONS
from isoword.model.model import Model
from isoword.model.records import model_from, model_record
from isoword.model.schema import FORMAT, ModelRecord
from isoword.model.validation import validate


def summary_of(model: Model) -> Summary:
    return Summary(
        states=sum(member.pool.states for member in model.members),
        gaussians=sum(len(member.pool.state) for member in model.members),
        members=len(model.members),
        steps=model.steps,
        unused=model.unused,
    )


def model_bytes(model: Model) -> bytes:
    """The whole file. Equal models give equal bytes."""
    arrays: dict[str, bytes] = {}

    def keep(path: str, array: np.ndarray) -> str:
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        arrays[f"arrays/{path}.npy"] = buffer.getvalue()
        return f"arrays/{path}.npy"

    texts = {"model.json": msgspec.to_builtins(model_record(model, keep)), "summary.json": summary_of(model)}
    files = {name: json.dumps(value).encode() for name, value in texts.items()} | arrays
    with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # undated
    return whole.getvalue()


def save_model(model: Model, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_bytes(model_bytes(model))


def load_model(source: Path | IO[bytes]) -> Model:
    """From a path, or an open file that can seek."""
    name = source if isinstance(source, Path) else getattr(source, "name", "the model")
    with (
        reading_stored(name, kind="model", source="a run writes OUT/model"),
        zipfile.ZipFile(source) as archive,
    ):
        return _read(archive)


def _read(archive: zipfile.ZipFile) -> Model:
    def fetch(name: str) -> np.ndarray:
        array = np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
        if array.dtype.kind not in "bif" or not np.isfinite(array).all():
            raise ValueError(f"{name} holds more than finite numbers")
        return array

    header = json.loads(archive.read("model.json"))
    if (version := header["format"]) > FORMAT:
        raise IsowordError(
            f"this model has format {version}, and this isoword reads up to {FORMAT}; upgrade isoword"
        )
    while header["format"] < FORMAT:
        header = MIGRATIONS[header["format"]](header, fetch)
    summary = msgspec.convert(json.loads(archive.read("summary.json")), Summary)
    model = model_from(msgspec.convert(header, ModelRecord), summary, fetch)
    validate(model)
    return model
