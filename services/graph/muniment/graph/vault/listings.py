"""For each file of a large vault, the lookups that it answers. A listing goes when its file's row does."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from muniment.graph.catalog import File
from muniment.graph.schema import Ids, Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.batches import batched
from muniment.shared.keys import Keys

_READ_AT_ONCE = 5000


class Listing(NamedTuple):
    reader: str
    """That of the file's interface."""
    entries: bytes


_SEALED = SealedColumn("listings.sealed", tuple[bytes, Listing])
"""With the action of the version that was listed."""


class Listings:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def put(self, listings: Mapping[File, Listing], reader_version: int) -> None:
        """That of a file which has changed meanwhile is dropped."""
        self._schema.run(
            """INSERT INTO listings SELECT id, %s, sealed
               FROM unnest(%b::int8[], %b::bytea[], %b::bytea[]) AS new (id, action, sealed)
               JOIN files USING (id, action) ORDER BY id FOR KEY SHARE OF files
               ON CONFLICT (id) DO UPDATE SET reader_version = excluded.reader_version, sealed = excluded.sealed""",
            [
                reader_version,
                [file.id for file in listings],
                [file.action for file in listings],
                [_SEALED.seal(self._keys, file.id, (file.action, listing)) for file, listing in listings.items()],
            ],
        )

    def of(self, files: Collection[File], reader_version: int) -> dict[int, Listing]:
        """By each file's id. One whose interface has left the cache has none."""
        query = """SELECT id, sealed FROM listings JOIN files USING (id)
                   WHERE id = ANY(%b) AND reader_version = %s
                     AND EXISTS (SELECT FROM readings WHERE readings.id = reading)"""
        found = {}
        for batch in batched(list(files), _READ_AT_ONCE):
            actions = {file.id: file.action for file in batch}
            for id, sealed in self._schema.rows(query, [Ids(actions), reader_version]):
                action, listing = _SEALED.open(self._keys, id, sealed)
                if action == actions[id]:
                    found[id] = listing
        return found
