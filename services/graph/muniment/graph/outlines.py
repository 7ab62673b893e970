"""The outlines that the logs name: what history needs of each version of a file, kept for as long as its log.

An outline's id is the keyed digest of its two encoded columns, and a file version signs that id. The linker's input is
cache, so the first column holds only the reader's name, and `sites` only a digest of that input. Rows of format 1 hold
the input itself in those places. It is never read, but their ids cover it, so it stays.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import zstandard
from msgspec import msgpack
from msgspec.structs import replace

from muniment.graph.schema import Row, Schema
from muniment.graph.sealed import SealedColumn, compress, decompress
from muniment.shared.batches import batched
from muniment.shared.errors import VerificationError
from muniment.shared.keys import Keys
from muniment.shared.outline import Interface, Outline

_CHECKED_AT_ONCE = 1000
_SMALL_BYTES = 500
"""An outline that compresses to less is stored whole."""
_LEAST_SAVING = 3
"""A difference holds every change since its base. Once it saves less than this factor, a new base is stored."""
_DIFFERENCE_LEVEL = 6

_INTERFACE = SealedColumn("outlines.interface", Interface, compressed=True)
_OUTLINE = SealedColumn("outlines.outline", bytes)
_decode_outline = msgpack.Decoder(Outline).decode


class EncodedOutline(NamedTuple):
    id: bytes
    interface: bytes
    outline: bytes


class Outlines:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def encode(self, reader: str, outline: Outline, linker_input: bytes) -> EncodedOutline:
        """The id covers the linker's input, so the log tells whoever follows it when that has changed."""
        columns = (
            msgpack.encode(Interface(reader)),
            msgpack.encode(replace(outline, sites=self._keys.digest(linker_input))),
        )
        return EncodedOutline(self._keys.digest(b"".join(columns)), *columns)

    def put(self, outlines: Collection[EncodedOutline], earlier: Mapping[bytes, bytes]) -> None:
        """`earlier` gives, for the id of a saved file's outline, the id of the outline that the file had before."""
        query = "SELECT id, coalesce(base, id) FROM outlines WHERE id = ANY(%b)"
        base_ids: dict[bytes, bytes] = dict(self._schema.rows(query, [list(earlier.values())])) if earlier else {}
        bases = self._encoded(set(base_ids.values()))
        rows = [self._row(each, base_ids.get(earlier.get(each.id, b"")), bases) for each in outlines]
        # Two workers may meet the same contents. Inserting in the order of the ids keeps them from a deadlock.
        self._schema.run(
            """INSERT INTO outlines (id, interface, outline, base)
               SELECT * FROM unnest(%b::bytea[], %b::bytea[], %b::bytea[], %b::bytea[]) ORDER BY 1
               ON CONFLICT DO NOTHING""",
            [[row[column] for row in rows] for column in range(4)],
        )

    def get(self, ids: Collection[bytes]) -> dict[bytes, Outline]:
        """Without their sites."""
        return {id: replace(_decode_outline(encoded), sites=b"") for id, encoded in self._encoded(ids).items()}

    def readers(self, ids: Collection[bytes]) -> dict[bytes, str]:
        return {id: msgpack.decode(encoded)[0] for id, encoded in self._interfaces(ids).items()}

    def check(self, ids: Collection[bytes]) -> None:
        """Make sure that each of these outlines is stored, and is the one that its id is the digest of."""
        for batch in batched(list(ids), _CHECKED_AT_ONCE):
            interfaces, outlines = self._interfaces(batch), self._encoded(batch)
            if any(self._keys.digest(interfaces[id] + outlines[id]) != id for id in batch):
                raise _damaged()

    def drop_unused(self, logged: Collection[bytes]) -> None:
        """Keep these, and those of cached readings. Call this between jobs: workers store outlines before logging."""
        query = "SELECT id FROM outlines EXCEPT SELECT outline FROM readings EXCEPT SELECT unnest(%b::bytea[])"
        unused = [id for (id,) in self._schema.rows(query, [list(logged)])]
        # A base may be a version of a forgotten file, so it does not stay for the sake of its differences.
        query = """SELECT id FROM outlines WHERE base IN (SELECT unnest(%(unused)b::bytea[]))
                   EXCEPT SELECT unnest(%(unused)b::bytea[])"""
        for id, encoded in self._encoded([id for (id,) in self._schema.rows(query, {"unused": unused})]).items():
            whole = _OUTLINE.seal_bytes(self._keys, id, compress(encoded))
            self._schema.run("UPDATE outlines SET outline = %b, base = NULL WHERE id = %b", [whole, id])
        self._schema.run("DELETE FROM outlines WHERE id IN (SELECT unnest(%b::bytea[]))", [unused])

    def _row(self, new: EncodedOutline, base: bytes | None, bases: Mapping[bytes, bytes]) -> tuple[bytes | None, ...]:
        stored, used_base = compress(new.outline), None
        if base and len(stored) > _SMALL_BYTES:
            difference = _difference(bases[base], new.outline)
            if len(difference) * _LEAST_SAVING < len(stored):
                stored, used_base = difference, base
        interface = _INTERFACE.seal_bytes(self._keys, new.id, new.interface)
        return new.id, interface, _OUTLINE.seal_bytes(self._keys, new.id, stored), used_base

    def _interfaces(self, ids: Collection[bytes]) -> dict[bytes, bytes]:
        rows = self._rows("SELECT id, interface FROM outlines WHERE id = ANY(%b)", ids)
        return {id: _INTERFACE.open_bytes(self._keys, id, sealed) for id, sealed in rows}

    def _encoded(self, ids: Collection[bytes]) -> dict[bytes, bytes]:
        rows = self._rows(
            """SELECT own.id, own.outline, base.id, base.outline
               FROM outlines AS own LEFT JOIN outlines AS base ON base.id = own.base WHERE own.id = ANY(%b)""",
            ids,
        )
        try:
            return {id: self._open(id, *columns) for id, *columns in rows}
        except zstandard.ZstdError:
            raise _damaged() from None

    def _open(self, id: bytes, sealed: bytes, base: bytes | None, sealed_base: bytes) -> bytes:
        stored = _OUTLINE.open_bytes(self._keys, id, sealed)
        if base is None:
            return decompress(stored)
        return apply_difference(decompress(_OUTLINE.open_bytes(self._keys, base, sealed_base)), stored)

    def _rows(self, query: str, ids: Collection[bytes]) -> list[Row]:
        rows = self._schema.rows(query, [list(ids)]) if ids else []
        if len(rows) < len(set(ids)):
            raise _damaged()
        return rows


def _difference(base: bytes, new: bytes) -> bytes:
    """Its checksum shows if it is ever applied to another base."""
    return zstandard.ZstdCompressor(_DIFFERENCE_LEVEL, _dictionary(base), write_checksum=True).compress(new)


def apply_difference(base: bytes, difference: bytes) -> bytes:
    return zstandard.ZstdDecompressor(_dictionary(base)).decompress(difference)


def _dictionary(base: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(base, zstandard.DICT_TYPE_RAWCONTENT)


def _damaged() -> VerificationError:
    return VerificationError("An outline that the log names is missing or altered. Restore the home from a backup.")
