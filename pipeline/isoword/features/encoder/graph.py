"""Whisper's encoder (Radford and others, 2022) as an ONNX graph, with its matrices as integers."""

import sys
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
TINY = 1e-7  # in place of a peak of 0
RANGE_BELS = 8.0  # below the clip's loudest band
# Processors without VNNI add two products of a byte and a weight in 16 bits. Larger weights would overflow.
LARGEST_WEIGHT = 63


def build_graph(tensors: Mapping[str, np.ndarray], heads: int, layers: Sequence[int]) -> bytes:
    """The model that takes `power`, (1, windows, bins), to float16 frames, (1, windows / 2, dimensions).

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
    frames = graph.node("Cast", graph.node("Concat", *outputs, axis=2), to=TensorProto.FLOAT16)
    return graph.serialise("power", frames)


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
        source = helper.make_tensor_value_info(first, TensorProto.FLOAT, None)
        result = helper.make_tensor_value_info(last, TensorProto.FLOAT16, None)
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

    def convolutions(self, mel: Value) -> Value:
        """The second has a stride of 2. As a linear layer on three neighbours, it gets integers too."""
        hidden = self.node("Gelu", self.node("Conv", mel, *self._weight_and_bias("conv1"), pads=[1, 1]))
        hidden = self.node("Transpose", hidden, perm=[0, 2, 1])
        padded = self.node("Pad", hidden, _indexes(1, 1), "", _indexes(1))
        neighbours = [
            self.node("Slice", padded, _indexes(start), _indexes(end), _indexes(1), _indexes(2))
            for start, end in ((0, -2), (1, -1), (2, sys.maxsize))
        ]
        weight, bias = self._weight_and_bias("conv2")
        flat = weight.transpose(0, 2, 1).reshape(len(weight), -1)
        return self.node("Gelu", self._linear(self.node("Concat", *neighbours, axis=2), flat, bias))

    def add_positions(self, hidden: Value) -> Value:
        """The clip takes the first rows of the position table, so it needs no padding to 30 seconds."""
        frames = self.node("Shape", hidden, start=1, end=2)
        rows = self.node("Slice", self._tensors["embed_positions.weight"], _indexes(0), frames)
        return self.node("Add", hidden, rows)

    def attention(self, hidden: Value, layer: str) -> Value:
        normalised = self._normalise(hidden, f"{layer}.self_attn_layer_norm")
        weights, biases = zip(
            *(self._weight_and_bias(f"{layer}.self_attn.{part}_proj") for part in "qkv"), strict=True
        )
        projected = self._linear(normalised, np.vstack(weights), np.concatenate(biases))
        width = len(weights[0])
        query_key_value = [
            self.node("Slice", projected, _indexes(n * width), _indexes((n + 1) * width), _indexes(2))
            for n in range(3)
        ]
        attended = self.node("MultiHeadAttention", *query_key_value, domain=RUNTIME, num_heads=self._heads)
        return self._linear(attended, *self._weight_and_bias(f"{layer}.self_attn.out_proj"))

    def feed_forward(self, hidden: Value, layer: str) -> Value:
        normalised = self._normalise(hidden, f"{layer}.final_layer_norm")
        wide = self.node("Gelu", self._linear(normalised, *self._weight_and_bias(f"{layer}.fc1")))
        return self._linear(wide, *self._weight_and_bias(f"{layer}.fc2"))

    def _normalise(self, hidden: Value, name: str) -> Value:
        return self.node("LayerNormalization", hidden, *self._weight_and_bias(name))

    def _linear(self, hidden: Value, weight: np.ndarray, bias: np.ndarray) -> Value:
        """A linear layer that multiplies in integers. weight: (outputs, inputs).

        The runtime rounds its whole input on one scale, and a few of Whisper's frames are far larger than
        the rest. So each frame is divided by its own peak before the product, and multiplied by it after.
        """
        steps = np.maximum(np.abs(weight).max(axis=1), TINY) / LARGEST_WEIGHT
        integers = np.round(weight.T / steps).astype(np.int8)
        peak = self.node("Max", self.node("ReduceMax", self.node("Abs", hidden), _indexes(2)), _number(TINY))
        levelled = self.node("Div", hidden, peak)
        product = self.node("DynamicQuantizeMatMul", levelled, integers, steps, domain=RUNTIME)
        return self.node("Add", self.node("Mul", product, peak), bias)

    def _weight_and_bias(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Whisper's keys have no bias."""
        weight = self._tensors[f"{name}.weight"]
        return weight, self._tensors.get(f"{name}.bias", np.zeros(len(weight), np.float32))


def _number(value: float | np.floating) -> np.ndarray:
    return np.array(value, np.float32)


def _indexes(*values: int) -> np.ndarray:
    return np.array(values, np.int64)
