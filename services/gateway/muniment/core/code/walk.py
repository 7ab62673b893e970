"""Walk the code graph backwards from a change, and rank what it reaches. It works on numbers, and opens no symbol."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.core.context import Context
from muniment.core.vault import Vault
from muniment.graph.vault.edge_table import EdgeLoader, EdgeTable, Numbers, positions_in
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.links import Predicate
from muniment.shared.outline import TestMark

Flags = NDArray[np.bool_]

_STRENGTH = np.zeros(max(Predicate) + 1, np.int64)
_STRENGTH[[Predicate.OVERRIDES, Predicate.INHERITS, Predicate.REFERENCES]] = 1, 2, 3
_STRENGTH[[Predicate.CALLS_UNCERTAIN, Predicate.IMPORTS]] = 4, 5
"""Of several edges between two nodes, the one with the lowest number here is shown."""
_LINES = 1 << 24
_GUESS_COST = 1 << 62
_REST_PER_BUILD = 20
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
        self.measured: list[Step] = []
        """They need no edge, and come first."""

    def __len__(self) -> int:
        return len(self.measured) + len(self._columns[0])

    def between(self, start: int, end: int) -> Iterator[Step]:
        yield from self.measured[start:end]
        table, start, end = self._table, max(start - len(self.measured), 0), max(end - len(self.measured), 0)
        nodes, edges, depths, proven = (column[start:end] for column in self._columns)
        is_source = table.source[edges] == nodes
        others = np.where(is_source, table.target[edges], table.source[edges])
        columns = table.node_ids[nodes], table.node_ids[others], depths, table.predicate[edges], proven
        rows = zip(*(column.tolist() for column in (*columns, table.line[edges] * is_source)), strict=True)
        yield from (Step(id, via, depth, Predicate(kind), sure, line) for id, via, depth, kind, sure, line in rows)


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
        self.is_visible = np.array([file is not None for file in files], bool)[table.file_of]
        in_test_file = np.array([_is_test_path(path) for _, path in places], bool)[table.file_of]
        self._is_marked = (table.test_mark == TestMark.TEST) | (in_test_file & (table.test_mark > TestMark.NONE))
        self.in_tests = in_test_file | self._is_marked
        by_path = np.array(sorted(range(len(files)), key=places.__getitem__), np.int64)
        self._path_rank = np.argsort(by_path)[table.file_of]
        self.is_override = table.predicate == Predicate.OVERRIDES
        self.has_base = np.zeros(len(table.node_ids), bool)
        self.has_base[table.source[self.is_override]] = True
        pairs = table.source * len(table.node_ids) + table.target
        self.joins_override_to_base = positions_in(pairs[self.is_override], pairs) >= 0
        self.is_guess = table.predicate == Predicate.CALLS_UNCERTAIN
        self.preference = _packed(
            (_STRENGTH[table.predicate], len(_STRENGTH)),
            (table.line % _LINES, _LINES),
            (np.arange(len(pairs)), len(pairs)),
        )
        """A number for each edge that orders them by strength and then by line."""

    def reach(self, ids: Sequence[int], depth: int, test_depth: int, measured: Sequence[int] = ()) -> Reach:
        """What depends on these nodes. Beyond `depth` the walk goes on among tests, to pass helpers and fixtures.

        `measured` holds the tests that were seen to run them, which outrank those that the walk finds.
        """
        table, seeds = self.table, self.table.nodes(ids)
        walk = _Walk(self, seeds)
        walk.run(depth, test_depth)
        nodes, edges, depths, proven = walk.results()
        is_import, in_tests = table.predicate[edges] == Predicate.IMPORTS, self.in_tests[nodes]
        rank = _packed(
            (is_import, 2),
            (depths, test_depth + depth),
            (~proven, 2),
            (in_tests, 2),
            (_STRENGTH[table.predicate[edges]], len(_STRENGTH)),
            (self._path_rank[nodes], len(table.file_ids)),
            (table.line[edges] % _LINES, _LINES),
        )
        order = np.argsort(rank)
        # Code at the top of a test file is a test too, as in a shell script.
        is_test = self._is_marked[nodes] | (in_tests & table.is_file[nodes] & ~is_import)

        def steps(chosen: Flags) -> Steps:
            kept = order[chosen[order]]
            return Steps(table, nodes[kept], edges[kept], depths[kept], proven[kept])

        tests = steps(is_test & ~np.isin(table.node_ids[nodes], measured) if measured else is_test)
        tests.measured = [Step(id, ids[0], 1, Predicate.COVERS, True, 0) for id in measured]
        return Reach(steps(depths <= depth), self._callees(seeds), tests)

    def is_test(self, id: int) -> bool:
        return bool(self._is_marked[self.table.nodes([id])].any())

    def files_using(self, id: int) -> list[int]:
        table = self.table
        sources = table.source[table.into(table.nodes([id]))]
        files: list[int] = table.file_ids[np.unique(table.file_of[sources])].tolist()
        return files

    def _callees(self, seeds: Numbers) -> Steps:
        table = self.table
        edges = table.out_of(seeds)
        edges = edges[(table.predicate[edges] <= Predicate.CALLS_UNCERTAIN) & self.is_visible[table.target[edges]]]
        edges = edges[np.argsort(self.preference[edges])]
        callees, firsts = np.unique(table.target[edges], return_index=True)
        edges = edges[np.sort(firsts[~np.isin(callees, seeds)])]
        return Steps(table, table.target[edges], edges, np.ones(len(edges), np.int64), ~self.is_guess[edges])


class _Walk:
    """One search, level by level. A node that was reached by a guess is reached again if a proven path turns up."""

    _OPEN, _LIKELY, _PROVEN, _CLOSED = range(4)

    def __init__(self, graph: CodeGraph, seeds: Numbers) -> None:
        self._graph = graph
        self._table = graph.table
        self._seeds = seeds
        self._state = ~graph.is_visible * np.int8(self._CLOSED)
        self._state[seeds] = self._CLOSED
        self._is_base = np.zeros(len(self._state), bool)
        self._edge = np.empty(len(self._state), np.int64)
        self._depth = np.empty(len(self._state), np.int64)
        self._best = np.empty(len(self._state), np.int64)

    def run(self, depth: int, test_depth: int) -> None:
        graph, table = self._graph, self._table
        frontier = implementers = self._seeds
        for level in range(1, max(depth, test_depth) + 1):
            frontier = self._with_bases(frontier, max(level - 1, 1), may_upgrade=level <= depth)
            edges = table.into(frontier)
            # What another override does with its `super` has nothing to do with the override that led to this base.
            wanted = ~(
                graph.is_override[edges] | (graph.joins_override_to_base[edges] & self._is_base[table.target[edges]])
            )
            edges = edges[wanted if level <= depth else wanted & graph.in_tests[table.source[edges]]]
            if len(implementers) and level <= depth:
                # Overrides are followed down only from the change itself: a base's other overrides do not depend on it.
                downward = table.into(implementers)
                edges = np.concatenate([edges, downward[graph.is_override[downward]]])
            nodes = self._follow(edges, table.target, table.source, level, may_upgrade=level <= depth)
            implementers = nodes[graph.is_override[self._edge[nodes]]]
            # What imports a file does not run it again, so a file ends a path.
            frontier = nodes[~table.is_file[nodes]]
            if not len(frontier):
                break

    def results(self) -> tuple[Numbers, Numbers, Numbers, Flags]:
        """The nodes reached, each with the edge that reached it, its depth and whether its path is proven."""
        nodes = np.flatnonzero((self._state == self._LIKELY) | (self._state == self._PROVEN))
        return nodes, self._edge[nodes], self._depth[nodes], self._state[nodes] == self._PROVEN

    def _with_bases(self, nodes: Numbers, depth: int, *, may_upgrade: bool) -> Numbers:
        """A call of a base's method may run the override, so the base's callers are the override's too."""
        graph, table, bases = self._graph, self._table, nodes
        while len(overrides := bases[graph.has_base[bases]]):
            edges = table.out_of(overrides)
            bases = self._follow(edges[graph.is_override[edges]], table.source, table.target, depth, may_upgrade)
            self._is_base[bases] = True
            nodes = np.concatenate([nodes, bases])
        return nodes

    def _follow(self, edges: Numbers, near: Numbers, far: Numbers, depth: int, may_upgrade: bool) -> Numbers:
        """Go along these edges, and return the nodes for which that is news. Each keeps its best edge."""
        is_guess = self._graph.is_guess[edges] | (self._state[near[edges]] == self._LIKELY)
        nodes = far[edges]
        is_news = self._state[nodes] < (self._PROVEN - is_guess if may_upgrade else self._LIKELY)
        edges, nodes, is_guess = edges[is_news], nodes[is_news], is_guess[is_news]
        cost = self._graph.preference[edges] + is_guess * _GUESS_COST
        self._best[nodes] = cost
        np.minimum.at(self._best, nodes, cost)
        is_best = self._best[nodes] == cost
        reached: Numbers = nodes[is_best]
        self._state[reached] = self._PROVEN - is_guess[is_best]
        self._edge[reached] = edges[is_best]
        self._depth[reached] = depth
        return reached


def _packed(*digits: tuple[Numbers | Flags, int]) -> Numbers:
    """One sort key from several, each given with a number that is greater than all its values."""
    key = np.zeros(len(digits[0][0]), np.int64)
    for values, limit in digits:
        key = key * limit + values
    return key


class _Graphs:
    def __init__(self, vault: Vault) -> None:
        self._loader = EdgeLoader(vault.store.schema)
        self._lock = threading.Lock()
        self._revision = -1
        self._resting_until = 0.0
        self._by_exclusions: dict[tuple[str, ...], CodeGraph] = {}

    def get(self, context: Context) -> CodeGraph:
        excluded = context.caller.excluded_folders
        # During an index every commit changes the edges, and answers already say that they may be incomplete.
        may_lag = not context.vault.indexer.is_ready and time.monotonic() < self._resting_until
        if may_lag and (graph := self._by_exclusions.get(excluded)):
            return graph
        with self._lock:
            if context.vault.revision != self._revision or excluded not in self._by_exclusions:
                start, self._resting_until = time.monotonic(), math.inf
                try:
                    self._build(context)
                finally:
                    self._resting_until = start + (time.monotonic() - start) * _REST_PER_BUILD
            return self._by_exclusions[excluded]

    def _build(self, context: Context) -> None:
        revision, excluded = context.vault.revision, context.caller.excluded_folders
        table = self._loader.load()
        # A file that the catalog did not have yet was taken to be hidden, so such a graph is not kept.
        graphs = {
            key: old
            for key, old in self._by_exclusions.items()
            if old.table is table and (revision == self._revision or old.is_visible.all())
        }
        graphs[excluded] = graphs.get(excluded) or CodeGraph(table, context)
        self._by_exclusions, self._revision = graphs, revision


def code_graph(context: Context) -> CodeGraph:
    return context.vault.part(_Graphs).get(context)
