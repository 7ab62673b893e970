"""The shards that a vault keeps between starts. They are cache: one that does not open is dropped, and built again."""

import time
from collections.abc import Collection
from typing import Generic, TypeVar

import msgspec

from muniment.graph.keywords.shards import Shard
from muniment.graph.schema import Ids, Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.errors import VerificationError
from muniment.shared.keys import Keys

Files = TypeVar("Files")
Value = TypeVar("Value")

_FILES = SealedColumn("keyword_shards.files", tuple[str, bytes], compressed=True)
_SHARD = SealedColumn("keyword_shards.sealed", Shard)


class StoredShards(Generic[Files]):
    """Beside each shard lies an account of its files. `version` names all else that the two depend on."""

    def __init__(self, schema: Schema, keys: Keys, files_type: type[Files], version: str) -> None:
        self._schema = schema
        self._keys = keys
        self._files_type = files_type
        self._version = version

    def ids(self) -> list[int]:
        """Oldest first."""
        return [id for (id,) in self._schema.rows("SELECT id FROM keyword_shards ORDER BY id")]

    def current_actions(self, files: list[int]) -> set[bytes]:
        """The versions that these files have now."""
        rows = self._schema.rows("SELECT action FROM files WHERE id = ANY(%b)", [Ids(files)])
        return {action for (action,) in rows}

    def add(self, files: Files, shard: Shard) -> None:
        """Call this in a transaction."""
        self._schema.lock("keyword_shards")
        # An id is never used twice, or a shard could be passed off with the account of another.
        id = self._schema.value("SELECT greatest(max(id) + 1, %s) FROM keyword_shards", [time.time_ns()])
        account = _FILES.seal(self._keys, id, (self._version, msgspec.msgpack.encode(files)))
        row = [id, account, _SHARD.seal(self._keys, id, shard)]
        self._schema.run("INSERT INTO keyword_shards VALUES (%s, %b, %b)", row)

    def files(self, id: int) -> Files | None:
        """None if it is gone, damaged or of another version."""
        version, files = self._open(_FILES, "files", id) or (None, b"")
        return msgspec.msgpack.decode(files, type=self._files_type) if version == self._version else None

    def shard(self, id: int) -> Shard | None:
        """None if it is gone or damaged. Ask for its files first."""
        return self._open(_SHARD, "sealed", id)

    def drop(self, ids: Collection[int]) -> None:
        if ids:
            self._schema.run("DELETE FROM keyword_shards WHERE id = ANY(%b)", [Ids(ids)])
            # Later shards then take their room.
            self._schema.run("VACUUM (SKIP_LOCKED, TRUNCATE false) keyword_shards")

    def _open(self, column: SealedColumn[Value], name: str, id: int) -> Value | None:
        sealed = self._schema.value(f"SELECT {name} FROM keyword_shards WHERE id = %s", [id])
        try:
            return None if sealed is None else column.open(self._keys, id, sealed)
        except VerificationError:
            return None
