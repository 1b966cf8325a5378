"""The model file: a zip of JSON and .npy files, which docs/formats.md describes."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from isoword.errors import IsowordError
from isoword.features.mfcc import Mfcc
from isoword.features.normalise import Normaliser
from isoword.files import replacing
from isoword.model.history import Summary
from isoword.model.model import Member, Model
from isoword.model.pool import Pool
from isoword.model.tying import Tying

FORMAT = 1


def _plain(value: Any, name: str, files: dict[str, bytes]) -> Any:
    """A dataclass as JSON. Each array goes into `files`, and its name there stands for it."""
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        files[f"{name}.npy"] = buffer.getvalue()
        return f"{name}.npy"
    if fields := getattr(value, "__dataclass_fields__", None):
        return {field: _plain(getattr(value, field), f"{name}/{field}", files) for field in fields}
    if isinstance(value, list) and value and isinstance(value[0], Member):
        return [_plain(member, f"{name}/{i}", files) for i, member in enumerate(value)]
    return value


def save_model(model: Model, path: Path) -> None:
    files: dict[str, bytes] = {}
    header = {"format": FORMAT, **_plain(model, "arrays", files)}
    summary = Summary(
        states=sum(member.pool.states for member in model.members),
        gaussians=sum(len(member.pool.state) for member in model.members),
        members=len(model.members),
        steps=header.pop("steps"),
        unused=header.pop("unused"),
    )
    texts = {"model.json": header, "summary.json": summary}
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, content in ({k: json.dumps(v).encode() for k, v in texts.items()} | files).items():
            archive.writestr(zipfile.ZipInfo(name), content)  # undated, so that equal models are equal files


def load_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read("model.json"))
            if (version := header.pop("format")) > FORMAT:
                raise IsowordError(
                    f"{path}: this model has format {version}, and this isoword reads up to {FORMAT}; "
                    "upgrade isoword"
                )
            return _build(header, archive)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise IsowordError(
            f"{path}: can't read a model here ({error.strerror}); a run writes OUT/model"
        ) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        RuntimeError,
    ) as error:
        raise IsowordError(f"{path}: not an isoword model, or a damaged one ({error})") from None


def _build(header: dict[str, Any], archive: zipfile.ZipFile) -> Model:
    arrays = {name for name in archive.namelist() if name.endswith(".npy")}

    def make(kind: type, fields: dict[str, Any]) -> Any:
        for key, value in fields.items():
            if isinstance(value, str) and value in arrays:
                fields[key] = np.load(io.BytesIO(archive.read(value)))
        return kind(**fields)

    summary, lexicon = json.loads(archive.read("summary.json")), header["lexicon"]
    members = [
        make(Member, m | {"tying": make(Tying, m["tying"]), "pool": make(Pool, m["pool"])})
        for m in header["members"]
    ]
    parts = {
        "mfcc": header["mfcc"] and make(Mfcc, header["mfcc"]),
        "normaliser": make(Normaliser, header["normaliser"]),
        "members": members,
        "lexicon": lexicon and {word: [tuple(way) for way in ways] for word, ways in lexicon.items()},
    }
    model = Model(**(header | parts), steps=summary["steps"], unused=summary["unused"])
    for member in members:
        _check_shapes(member, len(model.normaliser.mean))
    return model


def _check_shapes(member: Member, inputs: int) -> None:
    """The kernels trust their indexes, so a file's arrays must agree with each other."""
    pool, nodes = member.pool, member.tying.nodes
    span, spare = divmod(member.matrix.shape[1] - 1, inputs)
    if not (
        (span % 2, spare) == (1, 0)
        and pool.means.shape == pool.variances.shape == (len(pool.state), len(member.matrix))
        and np.array_equal(np.unique(pool.state), np.arange(pool.states))
        and np.isin(nodes[nodes[:, 0] < 0, 1], pool.state).all()
    ):
        raise ValueError("its arrays disagree")
