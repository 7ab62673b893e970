"""The edges of a vault, as keyed ids that SQL can walk without opening anything."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from muniment.graph.schema import Schema
from muniment.shared.keys import Keys
from muniment.shared.links import Links, Place

_COLUMNS = {
    "file": "int8",
    "source": "int8",
    "target_file": "int8",
    "target": "int8",
    "line": "int4",
    "predicate": "int2",
}


class StoredEdge(NamedTuple):
    file: int
    source: int
    target_file: int
    target: int
    line: int
    predicate: int


class FileEdge(NamedTuple):
    """All the edges from one file into another."""

    file: int
    target_file: int
    first_line: int
    edges: int


def edge_rows(keys: Keys, linked: Mapping[Place, Links]) -> Iterator[tuple[int, ...]]:
    node = cache(keys.node)
    for place, links in linked.items():
        file = node(place, "")
        for source_key, predicate, target, target_key, line in links.edges:
            yield file, node(place, source_key), node(target, ""), node(target, target_key), line, predicate


class Edges:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def add(self, linked: Mapping[Place, Links]) -> None:
        self._schema.copy("edges", _COLUMNS, edge_rows(self._keys, linked))
        name_id = cache(self._keys.id)
        files = {self._keys.node(place): links.unresolved for place, links in linked.items()}
        rows = ((file, name_id(name), calls) for file, counts in files.items() for name, calls in counts.items())
        self._schema.copy("unresolved", {"file": "int8", "name": "int8", "calls": "int4"}, rows)

    def remove(self, files: list[int]) -> None:
        """Remove the edges that start in these files."""
        self._schema.run("DELETE FROM edges WHERE file = ANY(%b::int8[])", [files])
        self._schema.run("DELETE FROM unresolved WHERE file = ANY(%b::int8[])", [files])

    def into(self, targets: Collection[int], predicates: Iterable[int]) -> list[StoredEdge]:
        return self._select("target = ANY(%b::int8[])", predicates, list(targets))

    def from_files(self, files: Collection[int], predicates: Iterable[int]) -> list[StoredEdge]:
        return self._select("file = ANY(%b::int8[])", predicates, list(files))

    def documenting(self, nodes: Collection[int]) -> list[StoredEdge]:
        """The edges that tie notes to these nodes, from either end. The numbers are spelled out to meet two indexes."""
        columns = ", ".join(_COLUMNS)
        query = f"""SELECT {columns} FROM edges WHERE target = ANY(%(nodes)b::int8[]) AND predicate IN (7, 8)
                    UNION ALL SELECT {columns} FROM edges WHERE source = ANY(%(nodes)b::int8[]) AND predicate = 11"""
        return list(map(StoredEdge._make, self._schema.rows(query, {"nodes": list(nodes)})))

    def all(self, predicates: Iterable[int]) -> list[StoredEdge]:
        return self._select("true", predicates)

    def between_files(self, predicates: Iterable[int]) -> list[FileEdge]:
        rows = self._schema.rows(
            """SELECT file, target_file, min(line), count(*) FROM edges
               WHERE file <> target_file AND predicate = ANY(%s::int2[]) GROUP BY file, target_file""",
            [[int(predicate) for predicate in predicates]],
        )
        return list(map(FileEdge._make, rows))

    def unresolved(self, name: str) -> dict[int, int]:
        """For each file, how many of its calls of this name have no proven target."""
        return dict(self._schema.rows("SELECT file, calls FROM unresolved WHERE name = %s", [self._keys.id(name)]))

    def _select(self, condition: str, predicates: Iterable[int], *parameters: object) -> list[StoredEdge]:
        query = f"SELECT {', '.join(_COLUMNS)} FROM edges WHERE {condition} AND predicate = ANY(%s::int2[])"
        rows = self._schema.rows(query, [*parameters, [int(predicate) for predicate in predicates]])
        return list(map(StoredEdge._make, rows))
