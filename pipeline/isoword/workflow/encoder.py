"""The weights of a pretrained encoder, as the workflow sees them."""

from contextlib import suppress
from pathlib import Path

from isoword.features.encoder import weights
from isoword.settings import Config


def fetch_encoder(config: Config) -> None:
    """Refuse a bad name, and download the weights unless they are cached, so that no job needs a network."""
    if name := config["features"]["encoder"]:
        weights.source_named(name)


def cached_revision(name: str) -> str:
    """The commit of the hub's weights that `name` stands for on this machine; "" until they are fetched."""
    weights.require_libraries()
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # it is no name on the hub, which `fetch_encoder` says better
        cached = try_to_load_from_cache(weights.SHORT_NAMES.get(name, name), weights.CONFIG)
        if isinstance(cached, str):
            return Path(cached).parent.name
    return ""
