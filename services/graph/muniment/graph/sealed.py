"""Typed values in sealed columns."""

import threading
from typing import Generic, TypeVar

import msgspec
import zstandard

from muniment.shared.keys import Keys

Value = TypeVar("Value")


class _Zstd(threading.local):
    """Setting one of these up costs more than compressing a small file, and threads cannot share them."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=1)
        self.decompressor = zstandard.ZstdDecompressor()


_zstd = _Zstd()


def compress(plain: bytes) -> bytes:
    return _zstd.compressor.compress(plain)


def decompress(compressed: bytes) -> bytes:
    return _zstd.decompressor.decompress(compressed)


class SealedColumn(Generic[Value]):
    """Binds each value to its column and to its row's `id`, so that no value can stand in for another."""

    def __init__(self, name: str, value_type: type[Value], compressed: bool = False) -> None:
        self._name = name.encode()
        self._decode = msgspec.msgpack.Decoder(value_type).decode
        self._compressed = compressed

    def seal(self, keys: Keys, row: int | bytes, value: Value) -> bytes:
        return self.seal_bytes(keys, row, msgspec.msgpack.encode(value))

    def open(self, keys: Keys, row: int | bytes, sealed: bytes) -> Value:
        return self._decode(self.open_bytes(keys, row, sealed))

    def seal_bytes(self, keys: Keys, row: int | bytes, encoded: bytes) -> bytes:
        return keys.seal(self.label(row), compress(encoded) if self._compressed else encoded)

    def open_bytes(self, keys: Keys, row: int | bytes, sealed: bytes) -> bytes:
        plain = keys.open(self.label(row), sealed)
        return decompress(plain) if self._compressed else plain

    def label(self, row: int | bytes) -> bytes:
        return label_of(self._name, row)


def label_of(column: bytes, row: int | bytes) -> bytes:
    return column + (row.to_bytes(8, signed=True) if isinstance(row, int) else row)
