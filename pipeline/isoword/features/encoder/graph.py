"""Whisper's encoder (Radford and others, 2022) as an ONNX graph, with its matrices as integers."""

from collections.abc import Mapping, Sequence

import librosa.filters
import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from isoword.features.encoder.spectrum import SAMPLE_RATE, WINDOW

Value = str
"""The name of a node's output."""

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
OPSETS = {"": 20, RUNTIME: 1}
FLOOR_POWER = 1e-10
RANGE_BELS = 8.0  # below the clip's loudest band
# Processors without VNNI add two products of a byte and a weight in 16 bits. Larger weights would overflow.
LARGEST_WEIGHT = 63


def build_graph(tensors: Mapping[str, np.ndarray], heads: int, layers: Sequence[int]) -> bytes:
    """The model that takes `power`, (1, windows, bins), to `frames`, (1, half the windows, dimensions).

    tensors: the encoder's float32 weights, named as in `transformers`.
    layers: those whose outputs are normalised and set side by side, counted from 1. No later one is run.
    """
    graph = _Whisper(tensors, heads)
    hidden = graph.add_positions(graph.convolutions(graph.log_mel("power")))
    outputs = []
    for layer in range(max(layers)):
        hidden = graph.node("Add", hidden, graph.attention(hidden, f"layers.{layer}"))
        hidden = graph.node("Add", hidden, graph.feed_forward(hidden, f"layers.{layer}"))
        if layer + 1 in layers:
            outputs.append(graph.node("LayerNormalization", hidden, np.ones_like(tensors["conv2.bias"])))
    return graph.serialise("power", graph.node("Concat", *outputs, axis=2))


class _Graph:
    """A list of nodes that grows as operators are called."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(
        self, operator: str, *inputs: Value | np.ndarray, domain: str = "", **attributes: object
    ) -> Value:
        """Apply an operator. An array among its inputs becomes a constant, and "" leaves an input out."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        node = helper.make_node(operator, names, [output], domain=domain)
        node.attribute.extend(helper.make_attribute(*attribute) for attribute in attributes.items())
        self._nodes.append(node)
        return output

    def _constant(self, array: np.ndarray) -> Value:
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name

    def serialise(self, first: Value, last: Value) -> bytes:
        source, result = (
            helper.make_tensor_value_info(end, TensorProto.FLOAT, None) for end in (first, last)
        )
        graph = helper.make_graph(self._nodes, "encoder", [source], [result], self._constants)
        opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()


class _Whisper(_Graph):
    """The parts of the encoder. After the convolutions, values have the shape (1, frames, width)."""

    def __init__(self, tensors: Mapping[str, np.ndarray], heads: int) -> None:
        super().__init__()
        self._tensors, self._heads = tensors, heads

    def log_mel(self, power: Value) -> Value:
        """(1, bands, windows), scaled as in Whisper's training."""
        bands = self._tensors["conv1.weight"].shape[1]
        filters = librosa.filters.mel(sr=SAMPLE_RATE, n_fft=WINDOW, n_mels=bands)
        mel = self.node("Max", self.node("MatMul", power, filters.T), _number(FLOOR_POWER))
        bels = self.node("Div", self.node("Log", mel), _number(np.log(10)))
        floor = self.node("Sub", self.node("ReduceMax", bels), _number(RANGE_BELS))
        scaled = self.node("Add", self.node("Div", self.node("Max", bels, floor), _number(4)), _number(1))
        return self.node("Transpose", scaled, perm=[0, 2, 1])

    def convolutions(self, hidden: Value) -> Value:
        for name, stride in (("conv1", 1), ("conv2", 2)):
            hidden = self.node("Conv", hidden, *self._weight_and_bias(name), pads=[1, 1], strides=[stride])
            hidden = self.node("Gelu", hidden)
        return self.node("Transpose", hidden, perm=[0, 2, 1])

    def add_positions(self, hidden: Value) -> Value:
        """The clip takes the first rows of the position table, so it needs no padding to 30 seconds."""
        frames = self.node("Shape", hidden, start=1, end=2)
        rows = self.node("Slice", self._tensors["embed_positions.weight"], np.array([0], np.int64), frames)
        return self.node("Add", hidden, rows)

    def attention(self, hidden: Value, layer: str) -> Value:
        normalised = self._normalise(hidden, f"{layer}.self_attn_layer_norm")
        projections = self._linear(normalised, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
        attended = self.node("MultiHeadAttention", *projections, domain=RUNTIME, num_heads=self._heads)
        (output,) = self._linear(attended, f"{layer}.self_attn.out_proj")
        return output

    def feed_forward(self, hidden: Value, layer: str) -> Value:
        (wide,) = self._linear(self._normalise(hidden, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        (output,) = self._linear(self.node("Gelu", wide), f"{layer}.fc2")
        return output

    def _normalise(self, hidden: Value, name: str) -> Value:
        return self.node("LayerNormalization", hidden, *self._weight_and_bias(name))

    def _linear(self, hidden: Value, *names: str) -> list[Value]:
        """Apply each named linear layer to `hidden`, multiplying in integers.

        The runtime rounds its whole input on one scale, and a few of Whisper's frames are far larger than
        the rest. So each frame is divided by its own peak before the product, and multiplied by it after.
        """
        peak = self.node("ReduceMax", self.node("Abs", hidden), np.array([-1], np.int64))
        peak = self.node("Max", peak, _number(np.finfo(np.float32).eps))
        levelled = self.node("Div", hidden, peak)
        outputs = []
        for name in names:
            weight, bias = self._weight_and_bias(name)
            steps = np.maximum(np.abs(weight).max(axis=1), np.finfo(np.float32).eps) / LARGEST_WEIGHT
            integers = np.round(weight.T / steps).astype(np.int8)
            product = self.node("DynamicQuantizeMatMul", levelled, integers, steps, domain=RUNTIME)
            outputs.append(self.node("Add", self.node("Mul", product, peak), bias))
        return outputs

    def _weight_and_bias(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Whisper's keys have no bias."""
        weight = self._tensors[f"{name}.weight"]
        return weight, self._tensors.get(f"{name}.bias", np.zeros(len(weight), np.float32))


def _number(value: float | np.floating) -> np.ndarray:
    return np.array(value, np.float32)
