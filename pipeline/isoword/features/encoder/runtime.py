"""An encoder's weights, made ready to run in ONNX Runtime."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from isoword.files import replacing

Network = Callable[[np.ndarray], np.ndarray]
"""From a power spectrum, (windows, bins), to (half as many frames, dimensions). It releases the GIL."""

_GRAPH_CODE = [Path(__file__).with_name(name) for name in ("graph.py", "spectrum.py")]


def load_network(
    tensors: Mapping[str, np.ndarray], checksum: str, heads: int, layers: Sequence[int]
) -> Network:
    """The graph is kept in the user's cache, since the libraries that build it take seconds to import."""
    recipe = b"".join(path.read_bytes() for path in _GRAPH_CODE) + repr((checksum, heads, *layers)).encode()
    cached = user_cache_path("isoword") / f"encoder-{hashlib.sha256(recipe).hexdigest()[:16]}.onnx"
    with suppress(Exception):  # missing or damaged; the runtime's errors have no narrower base
        return _network(cached.read_bytes())
    from isoword.features.encoder.graph import build_graph

    graph = build_graph(tensors, heads, layers)
    with suppress(OSError), replacing(cached) as partial:
        partial.write_bytes(graph)
    return _network(graph)


def _network(graph: bytes) -> Network:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # threads take whole clips, so that no frame depends on their number
    options.enable_mem_pattern = False  # it would keep a plan for every length of clip
    options.log_severity_level = 4  # errors are raised, and needn't be printed too
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return lambda power: session.run(None, {"power": power[None]})[0][0]
