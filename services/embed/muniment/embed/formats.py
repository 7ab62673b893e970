"""The forms that a model's files and its vectors take."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from blake3 import blake3
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""One unit vector, or a matrix with one in each row."""

WEIGHTS = "model.safetensors"
EXPORTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
# Raise this when the same weights would be converted to another network.
FORMAT = 2
PROBE = "The library lends each member up to five books, and charges a fee for every day that one is late."
"""A text that any model takes, and that is no secret."""


class Reading(NamedTuple):
    """The characters of a text that best answer a question."""

    start: int
    end: int
    margin: float
    """By how much the model prefers them to there being no answer, in log-odds."""


def model_identity(name: str) -> str:
    """Changes whenever the model's results may. It needs neither the network nor the model."""
    folder = Path(name).expanduser()
    files = [folder / file for file in (WEIGHTS, *EXPORTS)] if folder.is_absolute() else []
    stats = [(stat.st_size, stat.st_mtime_ns) for stat in (file.stat() for file in files if file.exists())]
    return blake3(repr((FORMAT, name, stats)).encode()).hexdigest(8)


def unit(vectors: NDArray[np.floating]) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12), np.float32)
