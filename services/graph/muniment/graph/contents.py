"""Outlines and passages, stored by content and shared by all vaults of a home."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeVar

from msgspec.msgpack import encode

from muniment.graph.catalog import File
from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.batches import batched
from muniment.shared.errors import VerificationError
from muniment.shared.file_versions import FileVersion
from muniment.shared.keys import Keys
from muniment.shared.outline import Interface, Outline, Passage

Value = TypeVar("Value")

_CHECKED_AT_ONCE = 1000
_INTERFACE = SealedColumn("outlines.interface", Interface, compressed=True)
_OUTLINE = SealedColumn("outlines.outline", Outline, compressed=True)
_PASSAGES = SealedColumn("readings.passages", list[Passage], compressed=True)


class Reading(NamedTuple):
    """Everything that one file's content yields."""

    interface: Interface
    outline: Outline
    passages: list[Passage]


class Contents:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def reading_id(self, content_hash: bytes, reader: str) -> bytes:
        return self._keys.digest(content_hash + reader.encode())

    def reading_of(self, version: FileVersion) -> bytes:
        return self.reading_id(version.content_hash, version.reader)

    def put(self, readings: Mapping[bytes, Reading], reader_version: int) -> dict[bytes, bytes]:
        """Store readings by their ids, and return the id of each one's outline."""
        keys = self._keys
        encoded = {id: (encode(reading.interface), encode(reading.outline)) for id, reading in readings.items()}
        outline_ids = {id: keys.digest(interface + outline) for id, (interface, outline) in encoded.items()}
        outlines = {outline_ids[id]: pair for id, pair in encoded.items()}
        # Two workers may meet the same contents. Inserting in the order of the ids keeps them from a deadlock.
        self._schema.run(
            """INSERT INTO outlines SELECT * FROM unnest(%b::bytea[], %b::bytea[], %b::bytea[]) ORDER BY 1
               ON CONFLICT DO NOTHING""",
            [
                list(outlines),
                [_INTERFACE.seal_bytes(keys, id, interface) for id, (interface, _) in outlines.items()],
                [_OUTLINE.seal_bytes(keys, id, outline) for id, (_, outline) in outlines.items()],
            ],
        )
        self._schema.run(
            """INSERT INTO readings SELECT id, %s, outline, passages
               FROM unnest(%b::bytea[], %b::bytea[], %b::bytea[]) AS new (id, outline, passages) ORDER BY id
               ON CONFLICT (id) DO UPDATE SET (reader_version, outline, passages)
                   = (excluded.reader_version, excluded.outline, excluded.passages)""",
            [
                reader_version,
                list(readings),
                list(outline_ids.values()),
                [_PASSAGES.seal(keys, id, reading.passages) for id, reading in readings.items()],
            ],
        )
        return outline_ids

    def outline_ids(self, readings: Collection[bytes], reader_version: int) -> dict[bytes, bytes]:
        """The outline of each content that this version of the readers has already read."""
        query = "SELECT id, outline FROM readings WHERE id = ANY(%b) AND reader_version = %s"
        return dict(self._schema.rows(query, [list(readings), reader_version]))

    def interfaces(self, outlines: Collection[bytes]) -> dict[bytes, Interface]:
        return self._logged(_INTERFACE, "SELECT id, interface FROM outlines WHERE id = ANY(%b)", outlines)

    def outlines(self, outlines: Collection[bytes]) -> dict[bytes, Outline]:
        return self._logged(_OUTLINE, "SELECT id, outline FROM outlines WHERE id = ANY(%b)", outlines)

    def outline(self, id: bytes) -> Outline:
        return self.outlines([id])[id]

    def passages_of(self, files: Iterable[File]) -> dict[int, list[Passage]]:
        """By each file's id. A file whose passages were lost from the cache has none."""
        readings = {file.id: self.reading_of(file.version) for file in files}
        passages = self.passages(set(readings.values()))
        return {id: passages.get(reading, []) for id, reading in readings.items()}

    def passages(self, readings: Collection[bytes]) -> dict[bytes, list[Passage]]:
        """Passages are cache, so those of an old version may be gone."""
        return self._open(_PASSAGES, "SELECT id, passages FROM readings WHERE id = ANY(%b)", readings)

    def check(self, outlines: Collection[bytes]) -> None:
        """Make sure that each of these outlines is stored, and is the one that its id is the digest of."""
        keys = self._keys
        for batch in batched(list(outlines), _CHECKED_AT_ONCE):
            rows = self._schema.rows("SELECT id, interface, outline FROM outlines WHERE id = ANY(%b)", [batch])
            digests = {
                id: keys.digest(_INTERFACE.open_bytes(keys, id, interface) + _OUTLINE.open_bytes(keys, id, outline))
                for id, interface, outline in rows
            }
            if any(digests.get(id) != id for id in batch):
                raise VerificationError("An outline that the log names is missing or altered.")

    def _logged(self, column: SealedColumn[Value], query: str, ids: Collection[bytes]) -> dict[bytes, Value]:
        found = self._open(column, query, ids)
        if not found.keys() >= set(ids):
            raise VerificationError("An outline that the log names is missing. Restore the home from a backup.")
        return found

    def _open(self, column: SealedColumn[Value], query: str, ids: Collection[bytes]) -> dict[bytes, Value]:
        rows = self._schema.rows(query, [list(ids)]) if ids else []
        return {id: column.open(self._keys, id, sealed) for id, sealed in rows}
