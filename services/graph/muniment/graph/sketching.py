"""Keyed binary sketches: a vector is centred, turned by a secret rotation, and cut down to its signs.

Vectors that are alike keep sketches that are alike, but without the key no sketch can be compared with a known text's.
"""

from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from pgvector import Bit

from muniment.shared.keys import Keys

BITS = 512


class Space(Struct):
    """What the sketches of one corpus are relative to."""

    model: str
    centre: bytes
    centred_on: int
    """How many vectors the centre is the mean of."""


def space_around(model: str, vectors: NDArray[np.float32]) -> Space:
    return Space(model, vectors.mean(axis=0).astype("<f4").tobytes(), len(vectors))


class Sketcher:
    def __init__(self, keys: Keys, vault: str, corpus: int, space: Space) -> None:
        self.space = space
        self.centre = np.frombuffer(space.centre, "<f4")
        self._keys, self._label = keys, f"rotation {vault} {corpus} {space.model}".encode()

    def sketch(self, vectors: NDArray[np.float32]) -> list[str]:
        """As Postgres writes bit strings."""
        # einsum stays in this thread, where a matrix product would wake others and leave them spinning.
        return [Bit(signs).to_text() for signs in np.einsum("nd,db->nb", vectors - self.centre, self._rotation) > 0]

    @cached_property
    def _rotation(self) -> NDArray[np.float32]:
        width = len(self.centre)
        secret = np.frombuffer(self._keys.digest(self._label, 2 * width * BITS), "<i2").astype(np.float64)
        orthonormal = np.linalg.qr(secret.reshape(max(width, BITS), -1)).Q
        return np.ascontiguousarray(orthonormal.T if width < BITS else orthonormal, np.float32)
