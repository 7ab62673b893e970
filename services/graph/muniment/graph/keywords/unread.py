"""Which words the text files have that the index does not read. It is cache, so a row that does not open is skipped."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from msgspec import Struct

from muniment.graph.schema import Ids, Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.errors import VerificationError
from muniment.shared.keys import Keys


class Words(Struct, array_like=True, gc=False):
    version: tuple[int, ...]
    """Changes when the file does, or the way in which it is read."""
    checksums: bytes | None
    """Four bytes for each. None for a text that is too large or cannot be read."""
    has_credentials: bool = False


_SEALED = SealedColumn("unread_words.sealed", Words)


class StoredWords:
    """By the ids of the files."""

    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def all(self) -> dict[int, Words]:
        found = {}
        for id, sealed in self._schema.rows("SELECT id, sealed FROM unread_words"):
            with suppress(VerificationError):
                found[id] = _SEALED.open(self._keys, id, sealed)
        return found

    def put(self, words: Mapping[int, Words]) -> None:
        self._schema.run(
            """INSERT INTO unread_words SELECT * FROM unnest(%b, %b::bytea[])
               ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed""",
            [Ids(words), [_SEALED.seal(self._keys, id, each) for id, each in words.items()]],
        )

    def drop(self, ids: Collection[int]) -> None:
        if ids:
            self._schema.run("DELETE FROM unread_words WHERE id = ANY(%b)", [Ids(ids)])
