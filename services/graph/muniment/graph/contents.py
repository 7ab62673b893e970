"""What reading each content gave, shared by all vaults of a home.

The outline belongs to the logs. The interface, the sites and the passages are cache: they are there only for contents
that today's readers have read, and a file that lacks them is read again by the next full scan.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeVar

from msgspec.msgpack import encode

from muniment.graph.catalog import File
from muniment.graph.outlines import Outlines
from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.errors import VerificationError
from muniment.shared.file_versions import FileVersion
from muniment.shared.keys import Keys
from muniment.shared.outline import Interface, Outline, Passage

Value = TypeVar("Value")

# These two are asked for by their outline's id, so it is sealed in with them.
_INTERFACE = SealedColumn("readings.interface", tuple[bytes, Interface], compressed=True)
_SITES = SealedColumn("readings.sites", tuple[bytes, bytes], compressed=True)
_PASSAGES = SealedColumn("readings.passages", list[Passage], compressed=True)


class Reading(NamedTuple):
    """Everything that one file's content yields."""

    interface: Interface
    outline: Outline
    passages: list[Passage]


class SealedInterface(NamedTuple):
    reading: bytes
    outline: bytes
    sealed: bytes


class Contents:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys
        self.logged = Outlines(schema, keys)

    def reading_id(self, content_hash: bytes, reader: str) -> bytes:
        return self._keys.digest(content_hash + reader.encode())

    def reading_of(self, version: FileVersion) -> bytes:
        return self.reading_id(version.content_hash, version.reader)

    def put(
        self, readings: Mapping[bytes, Reading], reader_version: int, files: Mapping[int, bytes] | None = None
    ) -> dict[bytes, bytes]:
        """Store readings by their ids, and return the id of each one's outline.

        `files` gives the reading that each file is about to have. Its outline is then stored as a change to its last.
        """
        keys = self._keys
        outlines = {
            id: self.logged.encode(interface.reader, outline, encode((interface, outline.sites)))
            for id, (interface, outline, _) in readings.items()
        }
        ids = {id: outline.id for id, outline in outlines.items()}
        self.logged.put(outlines.values(), self._earlier_outlines(files, ids) if files else {})
        self._schema.run(
            """INSERT INTO readings SELECT id, %s, outline, interface, sites, passages
               FROM unnest(%b::bytea[], %b::bytea[], %b::bytea[], %b::bytea[], %b::bytea[])
                   AS new (id, outline, interface, sites, passages) ORDER BY id
               ON CONFLICT (id) DO UPDATE SET reader_version = excluded.reader_version, outline = excluded.outline,
                   interface = excluded.interface, sites = excluded.sites, passages = excluded.passages""",
            [
                reader_version,
                list(readings),
                list(ids.values()),
                [_INTERFACE.seal(keys, id, (ids[id], reading.interface)) for id, reading in readings.items()],
                [_SITES.seal(keys, id, (ids[id], reading.outline.sites)) for id, reading in readings.items()],
                [_PASSAGES.seal(keys, id, reading.passages) for id, reading in readings.items()],
            ],
        )
        return ids

    def outline_ids(self, readings: Collection[bytes], reader_version: int) -> dict[bytes, bytes]:
        """The outline of each content that this version of the readers has already read."""
        query = "SELECT id, outline FROM readings WHERE id = ANY(%b) AND reader_version = %s"
        return dict(self._schema.rows(query, [list(readings), reader_version]))

    def outlines(self, ids: Collection[bytes]) -> dict[bytes, Outline]:
        """Every one of them. One that is not cached has no sites."""
        cached = self.cached_outlines(ids)
        return cached | self.logged.get(set(ids) - cached.keys())

    def outline(self, id: bytes) -> Outline:
        return self.outlines([id])[id]

    def interfaces(self, ids: Collection[bytes]) -> dict[bytes, Interface]:
        """Every one of them. One that is not cached has no detail."""
        interfaces = self.cached_interfaces(ids)
        missing = set(ids) - interfaces.keys()
        readers = self.logged.readers(missing)
        for id, outline in self.logged.get(missing).items():
            interfaces[id] = Interface(readers[id], [symbol.key for symbol in outline.symbols])
        return interfaces

    def cached_outlines(self, ids: Collection[bytes]) -> dict[bytes, Outline]:
        """Only those that have their sites."""
        sites = self.cached_sites(ids)
        outlines = self.logged.get(sites)
        for id, outline in outlines.items():
            outline.sites = sites[id]
        return outlines

    def cached_sites(self, ids: Collection[bytes]) -> dict[bytes, bytes]:
        return self._cached(_SITES, "sites", ids)

    def cached_interfaces(self, ids: Collection[bytes]) -> dict[bytes, Interface]:
        """Only those that have their detail."""
        return self._cached(_INTERFACE, "interface", ids)

    def sealed_interfaces(self, ids: Collection[bytes]) -> dict[bytes, SealedInterface]:
        """Those that are cached, for `open_interface`."""
        query = "SELECT DISTINCT ON (outline) id, outline, interface FROM readings WHERE outline = ANY(%b)"
        return {row.outline: row for row in map(SealedInterface._make, self._schema.rows(query, [list(ids)]))}

    def open_interface(self, row: SealedInterface) -> Interface:
        outline, interface = _INTERFACE.open(self._keys, row.reading, row.sealed)
        if outline != row.outline:
            raise VerificationError("A stored value was altered or moved. Run `muniment verify`.")
        return interface

    def passages_of(self, files: Iterable[File]) -> dict[int, list[Passage]]:
        """By each file's id. A file whose passages were lost from the cache has none."""
        readings = {file.id: self.reading_of(file.version) for file in files}
        passages = self.passages(set(readings.values()))
        return {id: passages.get(reading, []) for id, reading in readings.items()}

    def passages(self, readings: Collection[bytes]) -> dict[bytes, list[Passage]]:
        """Passages are cache, so those of an old version may be gone."""
        return self._open(_PASSAGES, "SELECT id, passages FROM readings WHERE id = ANY(%b)", readings)

    def _earlier_outlines(self, files: Mapping[int, bytes], outline_ids: Mapping[bytes, bytes]) -> dict[bytes, bytes]:
        """By the id of each file's new outline, that of the one which it has now."""
        rows = self._schema.rows(
            """SELECT files.id, outline FROM files JOIN readings ON readings.id = reading
               WHERE files.id = ANY(%b::int8[])""",
            [[file for file, reading in files.items() if reading in outline_ids]],
        )
        return {outline_ids[files[file]]: outline for file, outline in rows}

    def _cached(
        self, column: SealedColumn[tuple[bytes, Value]], name: str, ids: Collection[bytes]
    ) -> dict[bytes, Value]:
        query = f"SELECT DISTINCT ON (outline) id, {name} FROM readings WHERE outline = ANY(%b)"
        return dict(self._open(column, query, ids).values())

    def _open(self, column: SealedColumn[Value], query: str, ids: Collection[bytes]) -> dict[bytes, Value]:
        rows = self._schema.rows(query, [list(ids)]) if ids else []
        return {id: column.open(self._keys, id, sealed) for id, sealed in rows}
