"""Write an ONNX network over a model's published weights, step by step.

Matrices are stored as small integers, which is about three times as fast on a processor as floats.
A network reads one text at a time, so it has no padding and a text's result never depends on its neighbours.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

RUNTIME = "com.microsoft"
MAX_TOKENS = 512
# One bit short of a byte: processors without VNNI overflow on full-range weights.
LARGEST_WEIGHT = 63


class Network:
    """Each step takes the names of earlier values and returns the name of its own."""

    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        self.weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def weight(self, name: str) -> NDArray[np.float32]:
        return self.weights[name].astype(np.float32)

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def step(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name

    def look_up(self, table: NDArray[np.float32], indexes: str) -> str:
        rows = self.step("Gather", self.constant(table.astype(np.float16)), indexes)
        return self.step("Cast", rows, to=onnx.TensorProto.FLOAT)

    def multiply(self, value: str, matrix: NDArray[np.float32], bias: NDArray[np.float32] | None = None) -> str:
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / LARGEST_WEIGHT
        integers = np.round(matrix.T / scales).astype(np.int8)
        offset = [] if bias is None else ["", self.constant(bias)]
        inputs = [value, self.constant(integers), self.constant(scales.astype(np.float32)), *offset]
        return self.step("DynamicQuantizeMatMul", *inputs, domain=RUNTIME)

    def linear(self, value: str, layer: str) -> str:
        return self.multiply(value, self.weight(f"{layer}.weight"), self._bias(layer))

    def exact_linear(self, value: str, layer: str) -> str:
        """For the small layers that give the final score, where rounding would show."""
        product = self.step("MatMul", value, self.constant(self.weight(f"{layer}.weight").T))
        return self.step("Add", product, self.constant(self.weight(f"{layer}.bias")))

    def normalize(self, value: str, layer: str, epsilon: float) -> str:
        bias = self._bias(layer)
        parameters = [self.weight(f"{layer}.weight"), *([] if bias is None else [bias])]
        return self.step("LayerNormalization", value, *map(self.constant, parameters), epsilon=epsilon)

    def first_tokens(self, value: str, count: int) -> str:
        if count >= MAX_TOKENS:
            return value
        start, end, axis = 0, count, 1
        return self.step("Slice", value, *(self.constant(np.array([number])) for number in (start, end, axis)))

    def finish(self, result: str, inputs: list[str]) -> bytes:
        describe = onnx.helper.make_tensor_value_info
        graph = onnx.helper.make_graph(
            self._nodes,
            "encoder",
            [describe(name, onnx.TensorProto.INT64, [1, "tokens"]) for name in inputs],
            [describe(result, onnx.TensorProto.FLOAT, None)],
            self._constants,
        )
        versions = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(RUNTIME, 1)]
        return bytes(onnx.helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _bias(self, layer: str) -> NDArray[np.float32] | None:
        return self.weight(f"{layer}.bias") if f"{layer}.bias" in self.weights else None
