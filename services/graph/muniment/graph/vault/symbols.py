"""The symbols of a vault's files, found by keyed id and opened only when shown."""

from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.keys import Keys
from muniment.shared.links import Place
from muniment.shared.outline import Symbol

_COLUMNS = {"id": "int8", "file": "int8", "name": "int8", "sealed": "bytea", "test_mark": "int2"}
_COLUMNS |= {"owner": "int8", "kind": "int2"}
_SEALED = SealedColumn("symbols.sealed", Symbol)


class Kind(IntEnum):
    """What using a symbol does. The numbers are stored."""

    OTHER = 0
    FUNCTION = 1
    VARIABLE = 2
    TYPE = 3
    SPECIAL_METHOD = 4
    """The language runs it for an operator or a built-in function, where no call names it."""


_KINDS = {
    **dict.fromkeys(("fn", "test", "macro", "property"), Kind.FUNCTION),
    **dict.fromkeys(("const", "var", "field"), Kind.VARIABLE),
}
_CONSTRUCTORS = ("__init__", "__construct")


def kind_of(symbol: Symbol) -> Kind:
    name = symbol.name
    is_special = name.endswith("__") and name.startswith("__") and name not in _CONSTRUCTORS
    kind = _KINDS.get(symbol.kind, Kind.TYPE)
    return Kind.SPECIAL_METHOD if is_special and kind is Kind.FUNCTION else kind


def describe(keys: Keys, place: Place, symbols: list[Symbol]) -> Iterator[tuple[Symbol, int, int, Kind]]:
    """Each symbol with its id, its owner's id or 0, and its kind. A type comes before the members written in it."""
    types: dict[str, int] = {}
    for symbol in symbols:
        id, kind, name = keys.node(place, symbol.key), kind_of(symbol), symbol.qualified_name
        yield symbol, id, types.get(name.rpartition(".")[0], 0), kind
        if kind is Kind.TYPE:
            types[name] = id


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
            for symbol, id, owner, kind in describe(keys, place, symbols):
                sealed = _SEALED.seal(keys, id, symbol)
                rows.append((id, file, keys.id(symbol.name), sealed, symbol.test_mark, owner, kind))
        self._schema.copy("symbols", _COLUMNS, rows)

    def remove(self, files: list[int]) -> None:
        self._schema.run("DELETE FROM symbols WHERE file = ANY(%b::int8[])", [files])

    def named(self, *names: str) -> list[StoredSymbol]:
        """The symbols with one of these bare names."""
        return self._select("WHERE name = ANY(%b::int8[])", list(map(self._keys.id, names)))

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
