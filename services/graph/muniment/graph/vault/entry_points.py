"""The entry points of a vault: routes, commands and the like, found by the keyed id of the symbol that they run."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from muniment.graph.schema import Ids, Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.keys import Keys
from muniment.shared.links import EntryPoint, Links, Place
from muniment.shared.routes import ROUTE

_COLUMNS = {"id": "int8", "file": "int8", "symbol": "int8", "has_route": "bool", "sealed": "bytea"}
_SEALED = SealedColumn("entry_points.sealed", list[EntryPoint])


class StoredEntryPoint(NamedTuple):
    file: int
    """The file that declares it."""
    symbol: int
    entry_point: EntryPoint


def entry_point_rows(keys: Keys, linked: Mapping[Place, Links]) -> Iterator[StoredEntryPoint]:
    for place, links in linked.items():
        yield from (StoredEntryPoint(keys.node(place), keys.node(e.place, e.key), e) for e in links.entry_points)


class EntryPoints:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def add(self, linked: Mapping[Place, Links]) -> None:
        grouped: dict[tuple[int, int], list[EntryPoint]] = defaultdict(list)
        for file, symbol, entry_point in entry_point_rows(self._keys, linked):
            grouped[file, symbol].append(entry_point)
        rows = []
        for (file, symbol), entry_points in grouped.items():
            id, has_route = self._keys.id(f"{file} {symbol}"), any(each.kind == ROUTE for each in entry_points)
            rows.append((id, file, symbol, has_route, _SEALED.seal(self._keys, id, entry_points)))
        self._schema.copy("entry_points", _COLUMNS, rows)

    def of(self, symbols: Collection[int]) -> list[StoredEntryPoint]:
        return self._select("symbol = ANY(%b)", Ids(symbols)) if symbols else []

    def routes(self) -> list[StoredEntryPoint]:
        return [each for each in self._select("has_route") if each.entry_point.kind == ROUTE]

    def symbols(self) -> tuple[list[int], list[int]]:
        """Those that have an entry point, and those that have a route. Either may come several times."""
        query = "SELECT array_agg(symbol), array_agg(symbol) FILTER (WHERE has_route) FROM entry_points"
        [(entered, routed)] = self._schema.rows(query)
        return entered or [], routed or []

    def all(self) -> list[StoredEntryPoint]:
        return self._select("true")

    def _select(self, condition: str, *parameters: object) -> list[StoredEntryPoint]:
        rows = self._schema.rows(f"SELECT id, file, symbol, sealed FROM entry_points WHERE {condition}", parameters)
        return [
            StoredEntryPoint(file, symbol, entry_point)
            for id, file, symbol, sealed in rows
            for entry_point in _SEALED.open(self._keys, id, sealed)
        ]
