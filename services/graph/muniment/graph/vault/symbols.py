"""The symbols of a vault's files, found by keyed id and opened only when shown."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.keys import Keys
from muniment.shared.links import Place
from muniment.shared.outline import Symbol

_COLUMNS = {"id": "int8", "file": "int8", "name": "int8", "sealed": "bytea", "test_mark": "int2"}
_SEALED = SealedColumn("symbols.sealed", Symbol)


class StoredSymbol(NamedTuple):
    id: int
    file: int
    symbol: Symbol


class Symbols:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def add(self, files: Iterable[tuple[Place, list[Symbol]]]) -> None:
        keys, rows = self._keys, []
        for place, symbols in files:
            file = keys.node(place)
            for symbol in symbols:
                id = keys.node(place, symbol.key)
                rows.append((id, file, keys.id(symbol.name), _SEALED.seal(keys, id, symbol), symbol.test_mark))
        self._schema.copy("symbols", _COLUMNS, rows)

    def remove(self, files: list[int]) -> None:
        self._schema.run("DELETE FROM symbols WHERE file = ANY(%b::int8[])", [files])

    def named(self, name: str) -> list[StoredSymbol]:
        """The symbols with this bare name."""
        return self._select("WHERE name = %s", self._keys.id(name))

    def named_any(self, names: Collection[str]) -> list[StoredSymbol]:
        return self._select("WHERE name = ANY(%b::int8[])", list(map(self._keys.id, names))) if names else []

    def with_ids(self, ids: Collection[int]) -> list[StoredSymbol]:
        return self._select("WHERE id = ANY(%b::int8[])", list(ids)) if ids else []

    def in_files(self, files: Collection[int]) -> list[StoredSymbol]:
        return self._select("WHERE file = ANY(%b::int8[])", list(files)) if files else []

    def all(self) -> list[StoredSymbol]:
        return self._select("")

    def count_misfiled(self) -> int:
        """How many symbols would not be found under their name, or among the tests."""
        keys, rows = self._keys, self._schema.rows("SELECT id, sealed, name, test_mark FROM symbols")
        opened = ((_SEALED.open(keys, id, sealed), name, mark) for id, sealed, name, mark in rows)
        return sum((name, mark) != (keys.id(symbol.name), symbol.test_mark) for symbol, name, mark in opened)

    def _select(self, condition: str, *parameters: object) -> list[StoredSymbol]:
        rows = self._schema.rows(f"SELECT id, file, sealed FROM symbols {condition}", parameters)
        return [StoredSymbol(id, file, _SEALED.open(self._keys, id, sealed)) for id, file, sealed in rows]
