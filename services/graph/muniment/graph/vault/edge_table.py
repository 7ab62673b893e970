"""The code edges of a vault as arrays in memory, for walks that touch thousands of them. It holds only keyed ids."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from muniment.graph.schema import Schema
from muniment.shared.links import Predicate

Numbers = NDArray[np.int64]

_EDGE = np.dtype(
    [(name, ">i8") for name in ("file", "source", "target_file", "target")] + [("line", ">i4"), ("predicate", ">i2")]
)
_EDGES_OF_EACH_FILE = """
    SELECT file, string_agg(int8send(file) || int8send(source) || int8send(target_file) || int8send(target)
                            || int4send(line) || int2send(predicate), '')
    FROM edges WHERE {} GROUP BY file"""
_MARK = np.dtype([("id", ">i8"), ("mark", ">i2")])


class EdgeTable:
    """Files and nodes are numbered by their position in `file_ids` and `node_ids`.

    Edges are sorted by target, and then by source.
    """

    def __init__(self, edges: bytes, marks: bytes) -> None:
        rows = np.frombuffer(edges, _EDGE)
        count = len(rows)
        self.node_ids, nodes = np.unique(_both(rows, "source", "target"), return_inverse=True)
        file_of_node = np.zeros(len(self.node_ids), np.int64)
        file_of_node[nodes] = _both(rows, "file", "target_file")
        self.file_ids, self.file_of = np.unique(file_of_node, return_inverse=True)
        self.is_file = file_of_node == self.node_ids
        order = np.argsort(nodes[count:] * len(self.node_ids) + nodes[:count])
        self.source: Numbers = nodes[:count][order]
        self.target: Numbers = nodes[count:][order]
        self.line: Numbers = rows["line"][order].astype(np.int64)
        self.predicate: Numbers = rows["predicate"][order].astype(np.int64)
        self._first_into = _starts(self.target, len(self.node_ids))
        self._by_source = np.argsort(self.source)
        self._first_from = _starts(self.source, len(self.node_ids))
        self.test_mark = np.zeros(len(self.node_ids), np.int8)
        marked = np.frombuffer(marks, _MARK)
        positions = positions_in(self.node_ids, marked["id"].astype(np.int64))
        self.test_mark[positions[positions >= 0]] = marked["mark"][positions >= 0]

    def nodes(self, ids: Sequence[int]) -> Numbers:
        """The numbers of those ids that have an edge."""
        positions = positions_in(self.node_ids, np.array(ids, np.int64))
        return positions[positions >= 0]

    def into(self, nodes: Numbers) -> Numbers:
        return _ranges(self._first_into[nodes], self._first_into[nodes + 1])

    def out_of(self, nodes: Numbers) -> Numbers:
        return self._by_source[_ranges(self._first_from[nodes], self._first_from[nodes + 1])]


class EdgeLoader:
    """Reads again only the edges of files that were linked since it last looked."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._versions: dict[int, str] = {}
        self._edges: dict[int, bytes] = {}
        self._marks: dict[int, bytes] = {}
        self._table = EdgeTable(b"", b"")

    def load(self) -> EdgeTable:
        with self._schema.snapshot():
            # Whatever changes a file's symbols or edges also writes its row here, and so changes that row's xmin.
            versions: dict[int, str] = dict(self._schema.rows("SELECT file, xmin::text FROM linking"))
            changed = [file for file in versions | self._versions if versions.get(file) != self._versions.get(file)]
            if not changed:
                return self._table
            edges = self._schema.rows(
                _EDGES_OF_EACH_FILE.format("file = ANY(%b::int8[]) AND predicate <= %s"),
                [changed, int(Predicate.REFERENCES)],
            )
            marks = self._schema.rows(
                """SELECT file, string_agg(int8send(id) || int2send(test_mark), '')
                   FROM symbols WHERE file = ANY(%b::int8[]) AND test_mark > 0 GROUP BY file""",
                [changed],
            )
        for file in changed:
            self._edges.pop(file, None)
            self._marks.pop(file, None)
        self._edges.update(edges)
        self._marks.update(marks)
        self._table = EdgeTable(b"".join(self._edges.values()), b"".join(self._marks.values()))
        self._versions = versions
        return self._table


def edge_columns(schema: Schema, predicates: Iterable[int]) -> tuple[Numbers, Numbers, Numbers]:
    """The source, the predicate and the target of every edge of these kinds."""
    files = schema.rows(_EDGES_OF_EACH_FILE.format("predicate = ANY(%s::int2[])"), [list(map(int, predicates))])
    rows = np.frombuffer(b"".join(edges for _, edges in files), _EDGE)
    return rows["source"].astype(np.int64), rows["predicate"].astype(np.int64), rows["target"].astype(np.int64)


def positions_in(ordered: Numbers, wanted: Numbers) -> Numbers:
    """Where each wanted number stands among the ordered ones, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    positions = np.searchsorted(ordered, wanted) % len(ordered)
    return np.where(ordered[positions] == wanted, positions, -1)


def _starts(numbers: Numbers, limit: int) -> Numbers:
    """Where each number below the limit would start if these were sorted, and then their end."""
    return np.concatenate([[0], np.bincount(numbers, minlength=limit).cumsum()])


def _both(rows: NDArray[np.void], first: str, second: str) -> Numbers:
    return np.concatenate([rows[first], rows[second]]).astype(np.int64)


def _ranges(starts: Numbers, ends: Numbers) -> Numbers:
    """Every number from each start up to its end."""
    lengths = ends - starts
    numbers: Numbers = np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    return numbers
