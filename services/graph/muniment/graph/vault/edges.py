"""The edges of a vault, between keyed ids.

Edges from code to code are many, and are read a file at a time or all at once, so each file's lie packed in one row.
Those that start or end in a note are asked for by either end, so each has a row.
"""

import struct
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import starmap
from typing import NamedTuple

from zstandard import ZstdError

from muniment.graph.schema import Ids, Schema
from muniment.graph.sealed import compress, decompress
from muniment.graph.vault.entry_points import EntryPoints
from muniment.shared.errors import VerificationError
from muniment.shared.keys import Keys
from muniment.shared.links import CODE_PREDICATES, Links, Place, Predicate

_COLUMNS = {
    "file": "int8",
    "source": "int8",
    "target_file": "int8",
    "target": "int8",
    "line": "int4",
    "predicate": "int2",
}
PACKED_FIELDS = "qqqqihh"
_PACKED = struct.Struct(f"={PACKED_FIELDS}")


class StoredEdge(NamedTuple):
    file: int
    source: int
    target_file: int
    target: int
    line: int
    predicate: int
    branches: int = 0
    """How many the use lies in. It is not kept for the edges of notes."""


_PREDICATE = StoredEdge._fields.index("predicate")


def edge_rows(keys: Keys, linked: Mapping[Place, Links]) -> Iterator[list[tuple[int, ...]]]:
    """The edges of each file, with the fields of `StoredEdge`."""
    node = cache(keys.node)
    for place, links in linked.items():
        file, branches = node(place, ""), links.branches
        yield [
            (
                file,
                node(place, e.source_key),
                node(e.target, ""),
                node(e.target, e.target_key),
                e.line,
                e.predicate,
                branches[e.line] if e.line < len(branches) and e.predicate in CODE_PREDICATES else 0,
            )
            for e in links.edges
        ]


def packed_code_edges(schema: Schema, files: Collection[int] | None = None) -> Iterator[bytes]:
    """Those that start in each of these files, or in each file."""
    query = "SELECT packed, is_compressed FROM code_edges"
    rows = schema.rows(query) if files is None else schema.rows(f"{query} WHERE file = ANY(%b)", [Ids(files)])
    try:
        yield from (decompress(packed) if is_compressed else packed for packed, is_compressed in rows)
    except ZstdError:
        raise VerificationError("The table of edges is damaged. Run `muniment store rebuild`.") from None


class Edges:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys
        self.entry_points = EntryPoints(schema, keys)

    def add(self, linked: Mapping[Place, Links]) -> None:
        packed, of_notes = [], []
        for edges in edge_rows(self._keys, linked):
            of_notes += [edge[: len(_COLUMNS)] for edge in edges if edge[_PREDICATE] not in CODE_PREDICATES]
            if of_code := [edge for edge in edges if edge[_PREDICATE] in CODE_PREDICATES]:
                packed.append((of_code[0][0], compress(b"".join(starmap(_PACKED.pack, of_code))), True))
        self._schema.copy("code_edges", {"file": "int8", "packed": "bytea", "is_compressed": "bool"}, packed)
        self._schema.copy("note_edges", _COLUMNS, of_notes)
        name_id = cache(self._keys.id)
        files = {self._keys.node(place): links.unresolved for place, links in linked.items()}
        rows = [(file, name_id(name), calls) for file, counts in files.items() for name, calls in counts.items()]
        self._schema.copy("unresolved", {"file": "int8", "name": "int8", "calls": "int4"}, rows)
        self.entry_points.add(linked)

    def remove(self, files: list[int]) -> None:
        """Remove the edges that start in these files, and the entry points that they declare."""
        self._schema.run(
            """WITH code AS (DELETE FROM code_edges WHERE file = ANY(%(files)b::int8[])),
                    notes AS (DELETE FROM note_edges WHERE file = ANY(%(files)b::int8[])),
                    entries AS (DELETE FROM entry_points WHERE file = ANY(%(files)b::int8[]))
               DELETE FROM unresolved WHERE file = ANY(%(files)b::int8[])""",
            {"files": files},
        )

    def of_code(
        self, predicates: Collection[int] = tuple(Predicate), files: Collection[int] | None = None
    ) -> list[StoredEdge]:
        """Those that start in these files, or all."""
        wanted, rows = set(predicates), packed_code_edges(self._schema, files)
        edges = (edge for row in rows if not wanted.isdisjoint(_predicates(row)) for edge in _PACKED.iter_unpack(row))
        return [StoredEdge._make(edge) for edge in edges if edge[_PREDICATE] in wanted]

    def files_with_code_edges(self) -> set[int]:
        return {file for (file,) in self._schema.rows("SELECT file FROM code_edges")}

    def into_code(self, targets: Collection[int], predicate: Predicate) -> list[StoredEdge]:
        wanted = set(targets)
        rows = (row for row in packed_code_edges(self._schema) if not wanted.isdisjoint(_targets(row)))
        edges = map(StoredEdge._make, _PACKED.iter_unpack(b"".join(rows)))
        return [edge for edge in edges if edge.target in wanted and edge.predicate == predicate]

    def of_notes(self) -> list[StoredEdge]:
        return self._select("true")

    def links_into(self, notes: Collection[int]) -> list[StoredEdge]:
        return self._select(f"target = ANY(%b::int8[]) AND predicate = {Predicate.LINKS_TO:d}", list(notes))

    def links_from(self, note: int) -> list[StoredEdge]:
        return self._select(f"file = %s AND predicate = {Predicate.LINKS_TO:d}", note)

    def documenting(self, nodes: Collection[int]) -> list[StoredEdge]:
        """The edges that tie notes to these nodes, from either end."""
        mentions = f"predicate IN ({Predicate.DOCUMENTS:d}, {Predicate.DOCUMENTS_UNCERTAIN:d})"
        pointers = f"predicate = {Predicate.DOCUMENTED_BY:d}"
        condition = f"target = ANY(%b) AND {mentions} OR source = ANY(%b) AND {pointers}"
        return self._select(condition, Ids(nodes), Ids(nodes))

    def unresolved(self, name: str) -> dict[int, int]:
        """For each file, how many of its calls of this name have no proven target."""
        return dict(self._schema.rows("SELECT file, calls FROM unresolved WHERE name = %s", [self._keys.id(name)]))

    def _select(self, condition: str, *parameters: object) -> list[StoredEdge]:
        rows = self._schema.rows(f"SELECT {', '.join(_COLUMNS)} FROM note_edges WHERE {condition}", parameters)
        return list(starmap(StoredEdge, rows))


def _predicates(packed: bytes) -> Iterable[int]:
    return memoryview(packed).cast("h")[struct.calcsize(f"={PACKED_FIELDS[:_PREDICATE]}") // 2 :: _PACKED.size // 2]


def _targets(packed: bytes) -> Iterable[int]:
    return memoryview(packed).cast("q")[StoredEdge._fields.index("target") :: _PACKED.size // 8]
