"""Tell whether an embedding model is still the one that made the stored vectors.

A hub or an endpoint can serve new weights under an old name. So each model is known by its vector for one fixed text.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.keys import Keys

# The same 8-bit weights give slightly different vectors on different processors.
_LEAST_COSINE = 0.98


class _Known(Struct):
    replacements: int
    """How many times the weights have changed."""
    probe: list[float]


_KNOWN = SealedColumn("embedders.sealed", _Known)


class KnownEmbedder:
    def __init__(self, schema: Schema, keys: Keys, name: str) -> None:
        self._schema, self._keys, self._name = schema, keys, name
        self._id = keys.digest(f"embedder {name}".encode())
        sealed = schema.value("SELECT sealed FROM embedders WHERE id = %s", [self._id])
        self._known = _KNOWN.open(keys, self._id, sealed) if sealed else None

    @property
    def identity(self) -> str:
        """Vectors can be compared only with those of the same identity."""
        replacements = self._known.replacements if self._known else 0
        return f"{self._name} {replacements}" if replacements else self._name

    def recognise(self, probe: NDArray[np.float32]) -> None:
        """Take the unit vector that the model now gives for the fixed text. If it is another, so is the identity."""
        earlier = self._known
        if earlier and len(earlier.probe) == len(probe) and np.dot(earlier.probe, probe) >= _LEAST_COSINE:
            return
        known = _Known(earlier.replacements + 1 if earlier else 0, probe.tolist())
        self._schema.run(
            "INSERT INTO embedders VALUES (%s, %s) ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed",
            [self._id, _KNOWN.seal(self._keys, self._id, known)],
        )
        self._known = known
