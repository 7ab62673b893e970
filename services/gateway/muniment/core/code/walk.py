"""Walk the code graph backwards from a change, and rank what it reaches. It works on numbers, and opens no symbol."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.core.context import Context
from muniment.core.vault import Vault
from muniment.graph.edge_table import EdgeLoader, EdgeTable, Numbers
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.links import Predicate
from muniment.shared.outline import TestMark

Flags = NDArray[np.bool_]

_STRENGTH = np.zeros(max(Predicate) + 1, np.int64)
_STRENGTH[[Predicate.OVERRIDES, Predicate.INHERITS, Predicate.REFERENCES]] = 1, 2, 3
_STRENGTH[[Predicate.CALLS_UNCERTAIN, Predicate.IMPORTS]] = 4, 5
"""Of several edges between two nodes, the one with the lowest number here is shown."""
_LINES = 1 << 24
_is_test_path = lru_cache(1 << 17)(is_test_path)


class Step(NamedTuple):
    """How one node was reached."""

    id: int
    via: int
    """The id of the node at the other end of the edge."""
    depth: int
    predicate: Predicate
    is_proven: bool
    """Whether every edge on the way is."""
    line: int
    """Where the edge is written, if that is in this node's file. Otherwise 0."""


class Steps:
    """Ranked steps. They are made as they are read, since few of them are shown."""

    def __init__(self, table: EdgeTable, nodes: Numbers, edges: Numbers, depths: Numbers, proven: Flags) -> None:
        self._table = table
        self._columns = nodes, edges, depths, proven
        self.proven_count = int(proven.sum())

    def __len__(self) -> int:
        return len(self._columns[0])

    def between(self, start: int, end: int) -> Iterator[Step]:
        table = self._table
        nodes, edges, depths, proven = (column[start:end] for column in self._columns)
        is_source = table.source[edges] == nodes
        others = np.where(is_source, table.target[edges], table.source[edges])
        columns = table.node_ids[nodes], table.node_ids[others], depths, table.predicate[edges], proven
        rows = zip(*(column.tolist() for column in (*columns, table.line[edges] * is_source)), strict=True)
        return (Step(id, via, depth, Predicate(kind), sure, line) for id, via, depth, kind, sure, line in rows)


class Reach(NamedTuple):
    callers: Steps
    callees: Steps
    tests: Steps


class CodeGraph:
    """The edges that one caller may see."""

    def __init__(self, table: EdgeTable, context: Context) -> None:
        self.table = table
        files = [context.file(id) for id in table.file_ids.tolist()]
        places = [file.place if file else ("", "") for file in files]
        by_path = np.array(sorted(range(len(files)), key=places.__getitem__), np.int64)
        self._is_visible = np.array([file is not None for file in files], bool)[table.file_of]
        in_test_file = np.array([_is_test_path(path) for _, path in places], bool)[table.file_of]
        self._is_marked = (table.test_mark == TestMark.TEST) | (in_test_file & (table.test_mark > TestMark.NONE))
        self._in_tests = in_test_file | self._is_marked
        self._path_rank = np.argsort(by_path)[table.file_of]

    def reach(self, ids: Sequence[int], depth: int, test_depth: int) -> Reach:
        """What depends on these nodes. Beyond `depth` the walk goes on among tests, to pass helpers and fixtures."""
        seeds = self.table.nodes(ids)
        proven = self._walk(seeds, depth, test_depth, follows_guesses=False)
        likely = self._walk(seeds, depth, test_depth, follows_guesses=True)
        is_proven = np.zeros(len(self._is_visible), bool)
        is_proven[proven[0]] = True
        only_likely = ~is_proven[likely[0]]
        nodes, edges, depths = (
            np.concatenate([sure, more[only_likely]]) for sure, more in zip(proven, likely, strict=True)
        )
        table, sure = self.table, is_proven[nodes]
        predicates = table.predicate[edges]
        is_import = predicates == Predicate.IMPORTS
        place = self._path_rank[nodes] * _LINES + table.line[edges] % _LINES
        order = np.lexsort((nodes, place, _STRENGTH[predicates], self._in_tests[nodes], ~sure, depths, is_import))
        # Code at the top of a test file is a test too, as when tests are callbacks.
        is_test = self._is_marked[nodes] | (self._in_tests[nodes] & table.is_file[nodes] & ~is_import)

        def steps(chosen: Flags) -> Steps:
            kept = order[chosen[order]]
            return Steps(table, nodes[kept], edges[kept], depths[kept], sure[kept])

        return Reach(steps(depths <= depth), self._callees(seeds), steps(is_test))

    def files_using(self, id: int) -> list[int]:
        table = self.table
        sources = table.source[table.into(table.nodes([id]))]
        files: list[int] = table.file_ids[np.unique(table.file_of[sources])].tolist()
        return files

    def _walk(self, seeds: Numbers, depth: int, test_depth: int, *, follows_guesses: bool) -> tuple[Numbers, ...]:
        """The nodes reached, each with the edge that reached it and its depth."""
        table = self.table
        is_open = self._is_visible.copy()
        is_open[seeds] = False
        found = [(seeds[:0], seeds[:0], seeds[:0])]
        frontier = implementers = seeds
        for level in range(1, max(depth, test_depth) + 1):
            if not len(frontier):
                break
            # A call of a base's method may run the override, so the base's callers are the override's too.
            bases = frontier
            while len(bases):
                edges = table.out_of(bases)
                bases, edges = self._take(edges[table.predicate[edges] == Predicate.OVERRIDES], table.target, is_open)
                found.append((bases, edges, np.full(len(bases), max(level - 1, 1))))
                frontier = np.concatenate([frontier, bases])
            edges = table.into(frontier)
            predicates = table.predicate[edges]
            wanted = predicates != Predicate.OVERRIDES
            if not follows_guesses:
                wanted &= predicates != Predicate.CALLS_UNCERTAIN
            if level > depth:
                wanted &= self._in_tests[table.source[edges]]
            # Overrides are followed down only from the change itself: a base's other overrides do not depend on it.
            downward = table.into(implementers)
            downward = downward[table.predicate[downward] == Predicate.OVERRIDES]
            nodes, edges = self._take(np.concatenate([edges[wanted], downward]), table.source, is_open)
            found.append((nodes, edges, np.full(len(nodes), level)))
            implementers = nodes[(table.predicate[edges] == Predicate.OVERRIDES) & (level < depth)]
            # What imports a file does not run it again, so a file ends a path.
            frontier = nodes[~table.is_file[nodes]]
        return tuple(np.concatenate(column) for column in zip(*found, strict=True))

    def _take(self, edges: Numbers, ends: Numbers, is_open: Flags) -> tuple[Numbers, Numbers]:
        """The open nodes at one end of these edges, each with its strongest and earliest edge. It closes them."""
        table = self.table
        edges = edges[is_open[ends[edges]]]
        if not len(edges):
            return edges, edges
        keys = (ends[edges] * len(_STRENGTH) + _STRENGTH[table.predicate[edges]]) * _LINES + table.line[edges] % _LINES
        edges = edges[np.argsort(keys, kind="stable")]
        nodes = ends[edges]
        is_first = np.concatenate([[True], nodes[1:] != nodes[:-1]])
        is_open[nodes] = False
        return nodes[is_first], edges[is_first]

    def _callees(self, seeds: Numbers) -> Steps:
        table = self.table
        is_open = self._is_visible.copy()
        is_open[seeds] = False
        edges = table.out_of(seeds)
        nodes, edges = self._take(edges[table.predicate[edges] <= Predicate.CALLS_UNCERTAIN], table.target, is_open)
        order = np.lexsort((table.line[edges], table.predicate[edges]))
        proven = table.predicate[edges[order]] == Predicate.CALLS
        return Steps(table, nodes[order], edges[order], np.ones(len(nodes), np.int64), proven)


class _Graphs:
    def __init__(self, vault: Vault) -> None:
        self._loader = EdgeLoader(vault.store.schema)
        self._lock = threading.Lock()
        self._revision = -1
        self._by_exclusions: dict[tuple[str, ...], CodeGraph] = {}

    def get(self, context: Context) -> CodeGraph:
        excluded = context.caller.excluded_folders
        with self._lock:
            revision = context.vault.revision
            if revision != self._revision:
                self._revision, self._by_exclusions = revision, {}
            if excluded not in self._by_exclusions:
                self._by_exclusions[excluded] = CodeGraph(self._loader.load(), context)
            return self._by_exclusions[excluded]


def code_graph(context: Context) -> CodeGraph:
    return context.vault.part(_Graphs).get(context)
