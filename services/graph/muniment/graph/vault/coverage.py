"""Which tests were measured to run each symbol."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.keys import Keys


class Measured(Struct, array_like=True, gc=False):
    digest: int
    """The symbol's digest at the time. The measurement holds until that changes."""
    tests: list[int]
    has_run: bool
    """A report may say that it ran, and not which test ran it."""


_SEALED = SealedColumn("coverage.sealed", Measured)


class Coverage:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def put(self, symbols: Mapping[int, Measured]) -> None:
        with self._schema.transaction():
            self._schema.lock("coverage")
            self._schema.run("DELETE FROM coverage WHERE id = ANY(%b::int8[])", [list(symbols)])
            rows = ((id, _SEALED.seal(self._keys, id, measured)) for id, measured in symbols.items())
            self._schema.copy("coverage", {"id": "int8", "sealed": "bytea"}, rows)

    def of(self, symbols: Collection[int]) -> dict[int, Measured]:
        rows = self._schema.rows("SELECT id, sealed FROM coverage WHERE id = ANY(%b::int8[])", [list(symbols)])
        return {id: _SEALED.open(self._keys, id, sealed) for id, sealed in rows}

    def is_empty(self) -> bool:
        return not self._schema.value("SELECT EXISTS (SELECT FROM coverage)")
