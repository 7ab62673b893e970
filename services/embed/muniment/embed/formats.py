"""The forms that a model's files and its vectors take."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""One unit vector, or a matrix with one in each row."""

WEIGHTS = "model.safetensors"
EXPORTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


def unit(vectors: NDArray[np.floating]) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12), np.float32)
