"""Finding an encoder's weights, on the Hugging Face hub or in a folder, and reading them."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct, convert, field

from isoword.errors import IsowordError

SHORT_NAMES = {f"whisper-{size}": f"openai/whisper-{size}" for size in ("tiny", "base", "small")}
CONFIG, TENSORS = "config.json", "model.safetensors"
LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors")
FOLDER_VARIABLE = "ISOWORD_ENCODER"  # says where a model's weights are now


class Source(NamedTuple):
    name: str  # an absolute folder, or a repository on the hub
    revision: str = ""  # the hub's commit, so that a later upload doesn't orphan a model

    def __str__(self) -> str:
        return f"{self.name} (revision {self.revision})" if self.revision else self.name


Size = Annotated[int, Meta(gt=0)]


class Shape(Struct):
    """What isoword reads of config.json."""

    depth: Size = field(name="encoder_layers")
    width: Size = field(name="d_model")
    heads: Size = field(name="encoder_attention_heads")
    inner_width: Size = field(name="encoder_ffn_dim")
    bands: Size = field(name="num_mel_bins")
    positions: Size = field(name="max_source_positions")  # frames in the longest clip that it takes at once

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError("the heads don't divide d_model")

    def tensors(self, layers: int) -> dict[str, tuple[int, ...]]:
        """The name and shape of each tensor up to the end of so many layers."""
        width = self.width
        weights: dict[str, tuple[int, ...]] = {"conv1": (width, self.bands, 3), "conv2": (width, width, 3)}
        for layer in (f"layers.{n}" for n in range(layers)):
            weights |= {f"{layer}.self_attn.{part}_proj": (width, width) for part in ("q", "k", "v", "out")}
            weights |= {f"{layer}.{part}_layer_norm": (width,) for part in ("self_attn", "final")}
            weights |= {f"{layer}.fc1": (self.inner_width, width), f"{layer}.fc2": (width, self.inner_width)}
        return {
            "embed_positions.weight": (self.positions, width),
            **{f"{name}.weight": shape for name, shape in weights.items()},
            **{f"{name}.bias": shape[:1] for name, shape in weights.items() if not name.endswith("k_proj")},
        }


def require_libraries() -> None:
    if not all(map(find_spec, LIBRARIES)):
        raise IsowordError(
            "a pretrained encoder needs more libraries; in isoword's clone: pip install '.[encoder]'"
        )


def source_named(name: str) -> Source:
    """What the setting `features.encoder` stands for. Weights on the hub are fetched unless cached."""
    require_libraries()
    if Path(name).expanduser().is_dir():
        return Source(str(Path(name).expanduser().resolve()))
    repository = SHORT_NAMES.get(name, name)
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository):
        raise IsowordError(
            f"features.encoder: {name} is not a folder, a Hugging Face name such as openai/whisper-base, "
            f"or one of {', '.join(SHORT_NAMES)}"
        )
    snapshot = _fetch(Source(repository), "give features.encoder a folder")
    return Source(repository, revision=snapshot.name)


def folder_of(source: Source) -> Path:
    """Where the weights that a model names are. Those on the hub are fetched unless cached."""
    require_libraries()
    remedy = f"set {FOLDER_VARIABLE} to a folder"
    if source.revision:
        return _fetch(source, remedy)
    if not Path(source.name).is_dir():
        raise IsowordError(
            f"the encoder's weights were in {source}, which is gone; put them back, or {remedy} with them"
        )
    return Path(source.name)


def moved_source() -> Source | None:
    """The folder that the user gives in place of the one that a model names."""
    folder = os.environ.get(FOLDER_VARIABLE)
    if folder and not Path(folder).is_dir():
        raise IsowordError(f"{FOLDER_VARIABLE} is set to {folder}, which is not a folder")
    return Source(folder) if folder else None


def _fetch(source: Source, remedy: str) -> Path:
    """The folder in the hub's cache. The network is asked only for what the cache lacks."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    def file(name: str, revision: str | None) -> Path:
        cached = try_to_load_from_cache(source.name, name, revision=revision)
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(source.name, name, revision=revision)
        )

    files = f"that holds its {CONFIG} and {TENSORS}"
    try:
        snapshot = file(CONFIG, source.revision or None).parent
        read_shape(snapshot)  # another kind of model is refused before its weights are downloaded
        return file(TENSORS, snapshot.name).parent
    except IsowordError:
        raise
    except errors.LocalEntryNotFoundError:
        raise IsowordError(
            f"the encoder {source} is not in the Hugging Face cache, and the hub can't be reached or won't "
            f"give it; check the name and run this once with a network, or {remedy} {files}"
        ) from None
    except Exception as error:  # the hub's client raises those of its transports too, which share no base
        reason = str(error).strip().partition("\n")[0]
        raise IsowordError(
            f"can't fetch the encoder {source}: {reason}\nCheck its name and try again, or {remedy} {files}."
        ) from None


def read_shape(folder: Path) -> Shape:
    path = folder / CONFIG
    try:
        config = json.loads(path.read_bytes())
        if config["model_type"] != "whisper":
            raise IsowordError(f"{path}: the encoder must be a Whisper model, not {config['model_type']}")
        return convert(config, Shape)
    except OSError as error:
        raise IsowordError(f"{path}: {error.strerror}; an encoder's folder holds it and {TENSORS}") from None
    except (KeyError, TypeError, ValueError) as error:
        raise IsowordError(f"{path}: not a Whisper model's configuration ({error})") from None


def read_tensors(folder: Path, layers: int) -> dict[str, np.ndarray]:
    """The float32 weights up to the end of so many layers, by their names within the encoder."""
    from safetensors import SafetensorError, safe_open

    path, wanted, tensors = folder / TENSORS, read_shape(folder).tensors(layers), {}
    if not path.is_file():
        raise IsowordError(
            f"{folder} has no {TENSORS}; isoword reads weights from that one file, and never from a pickle"
        )
    try:
        with safe_open(path, "numpy") as file:
            keys = {key.removeprefix("model.").removeprefix("encoder."): key for key in file.offset_keys()}
            for name, shape in wanted.items():
                if name not in keys or tuple(file.get_slice(keys[name]).get_shape()) != shape:
                    raise IsowordError(f"{path}: has no {name} of the shape {shape} that {CONFIG} describes")
                if file.get_slice(keys[name]).get_dtype() == "BF16":
                    import ml_dtypes  # noqa: F401 (it teaches NumPy the type, and is slow to load)
                tensors[name] = file.get_tensor(keys[name]).astype(np.float32, copy=False)
    except (OSError, SafetensorError, TypeError) as error:
        raise IsowordError(f"{path}: can't read these weights ({error}); fetch the file again") from None
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise IsowordError(f"{path}: some of these weights are not finite numbers")
    return tensors


def checksum(tensors: Mapping[str, np.ndarray]) -> str:
    """SHA-256 of the names and numbers. Layers that aren't run, and the decoder, have no part in it."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].data)
    return digest.hexdigest()
