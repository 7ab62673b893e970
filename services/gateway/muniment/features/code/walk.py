"""Walk the code graph backwards from a change, and rank what it reaches. It works on numbers, and opens no symbol."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.graph.numbering import Numbers, positions_in
from muniment.graph.vault.edge_table import EdgeTable
from muniment.shared.links import Predicate
from muniment.shared.outline import TestMark

Flags = NDArray[np.bool_]

_STRENGTH = np.zeros(max(Predicate) + 1, np.int64)
_STRENGTH[[Predicate.OVERRIDES, Predicate.INHERITS, Predicate.REFERENCES]] = 1, 2, 3
_STRENGTH[[Predicate.CALLS_UNCERTAIN, Predicate.IMPORTS]] = 4, 5
"""Of several edges between two nodes, the one with the lowest number here is shown."""
_PREDICATES = {int(predicate): predicate for predicate in Predicate}
_LINES = 1 << 24
_GUESS_COST = 1 << 62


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
        columns = table.nodes.ids[nodes], table.nodes.ids[others], depths, table.predicate[edges], proven
        rows = zip(*(column.tolist() for column in (*columns, table.line[edges] * is_source)), strict=True)
        yield from (Step(id, via, depth, _PREDICATES[kind], sure, line) for id, via, depth, kind, sure, line in rows)


class Reach(NamedTuple):
    callers: Steps
    callees: Steps
    tests: Steps


class Files(NamedTuple):
    """What a walk needs to know of a table's files, by their numbers."""

    is_visible: Flags
    is_of_tests: Flags
    path_rank: Numbers


class CodeGraph:
    """The edges that one caller may see."""

    def __init__(self, table: EdgeTable, files: Files) -> None:
        self.table = table
        self._path_rank = files.path_rank
        self.is_visible = files.is_visible[table.file_of]
        in_test_file = files.is_of_tests[table.file_of]
        self._is_marked = (table.test_mark == TestMark.TEST) | (in_test_file & (table.test_mark > TestMark.NONE))
        self.in_tests = in_test_file | self._is_marked

    def reach(self, ids: Sequence[int], depth: int, test_depth: int, measured: Sequence[int] = ()) -> Reach:
        """What depends on these nodes. Beyond `depth` the walk goes on among tests, to pass helpers and fixtures.

        `measured` holds the tests that were seen to run them, which outrank those that the walk finds.
        """
        table, seeds = self.table, self.table.numbers(ids)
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
            (self._path_rank[table.file_of[nodes]], len(table.files.ids)),
            (table.line[edges] % _LINES, _LINES),
        )
        order = np.argsort(rank)
        # Code at the top of a test file is a test too, as in a shell script.
        is_test = self._is_marked[nodes] | (in_tests & table.is_file[nodes] & ~is_import)

        def steps(chosen: Flags) -> Steps:
            kept = order[chosen[order]]
            return Steps(table, nodes[kept], edges[kept], depths[kept], proven[kept])

        tests = steps(is_test & ~np.isin(table.nodes.ids[nodes], measured) if measured else is_test)
        tests.measured = [Step(id, ids[0], 1, Predicate.COVERS, True, 0) for id in measured]
        return Reach(steps(depths <= depth), self._callees(seeds), tests)

    def is_test(self, id: int) -> bool:
        return bool(self._is_marked[self.table.numbers([id])].any())

    def files_using(self, id: int) -> list[int]:
        table = self.table
        sources = table.source[table.into(table.numbers([id]))]
        files: list[int] = table.files.ids[np.unique(table.file_of[sources])].tolist()
        return files

    def _callees(self, seeds: Numbers) -> Steps:
        table = self.table
        edges = table.out_of(seeds)
        edges = edges[(table.predicate[edges] <= Predicate.CALLS_UNCERTAIN) & self.is_visible[table.target[edges]]]
        edges = edges[np.argsort(_preference(table, edges, table.target[edges]))]
        callees, firsts = np.unique(table.target[edges], return_index=True)
        edges = edges[np.sort(firsts[~np.isin(callees, seeds)])]
        proven = table.predicate[edges] == Predicate.CALLS
        return Steps(table, table.target[edges], edges, np.ones(len(edges), np.int64), proven)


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
            edges = self._uses_of(frontier)
            if level > depth:
                edges = edges[graph.in_tests[table.source[edges]]]
            if len(implementers) and level <= depth:
                # Overrides are followed down only from the change itself: a base's other overrides do not depend on it.
                downward = table.into(implementers)
                edges = np.concatenate([edges, downward[self._overrides(downward)]])
            nodes = self._follow(edges, table.target, table.source, level, may_upgrade=level <= depth)
            implementers = nodes[self._overrides(self._edge[nodes])]
            # What imports a file does not run it again, so a file ends a path.
            frontier = nodes[~table.is_file[nodes]]
            if not len(frontier):
                break

    def results(self) -> tuple[Numbers, Numbers, Numbers, Flags]:
        """The nodes reached, each with the edge that reached it, its depth and whether its path is proven."""
        nodes = np.flatnonzero((self._state == self._LIKELY) | (self._state == self._PROVEN))
        nodes = nodes[np.argsort(self._table.nodes.ids[nodes])]  # Their numbers depend on the order of past edits.
        return nodes, self._edge[nodes], self._depth[nodes], self._state[nodes] == self._PROVEN

    def _overrides(self, edges: Numbers) -> Flags:
        flags: Flags = self._table.predicate[edges] == Predicate.OVERRIDES.value
        return flags

    def _uses_of(self, nodes: Numbers) -> Numbers:
        table, edges = self._table, self._table.into(nodes)
        is_left_out = self._overrides(edges)
        if is_left_out.any():
            # What another override does with its `super` has nothing to do with the override that led to this base.
            to_bases = np.flatnonzero(self._is_base[table.target[edges]])
            pairs = table.source[edges[to_bases]] * len(self._state) + table.target[edges[to_bases]]
            is_left_out[to_bases] = positions_in(np.sort(pairs[is_left_out[to_bases]]), pairs) >= 0
        uses: Numbers = edges[~is_left_out]
        return uses

    def _with_bases(self, nodes: Numbers, depth: int, *, may_upgrade: bool) -> Numbers:
        """A call of a base's method may run the override, so the base's callers are the override's too."""
        table, bases = self._table, nodes
        while len(overrides := bases[table.has_base[bases]]):
            edges = table.out_of(overrides)
            bases = self._follow(edges[self._overrides(edges)], table.source, table.target, depth, may_upgrade)
            self._is_base[bases] = True
            nodes = np.concatenate([nodes, bases])
        return nodes

    def _follow(self, edges: Numbers, near: Numbers, far: Numbers, depth: int, may_upgrade: bool) -> Numbers:
        """Go along these edges, and return the nodes for which that is news. Each keeps its best edge."""
        if not len(edges):
            return edges
        is_guess = self._table.predicate[edges] == Predicate.CALLS_UNCERTAIN.value
        is_guess |= self._state[near[edges]] == self._LIKELY
        nodes = far[edges]
        is_news = self._state[nodes] < (self._PROVEN - is_guess if may_upgrade else self._LIKELY)
        edges, nodes, is_guess = edges[is_news], nodes[is_news], is_guess[is_news]
        cost = _preference(self._table, edges, near[edges]) + is_guess * _GUESS_COST
        self._best[nodes] = cost
        np.minimum.at(self._best, nodes, cost)
        is_best = self._best[nodes] == cost
        self._edge[nodes[is_best]] = edges[is_best]
        is_best &= self._edge[nodes] == edges  # A line may use a name twice.
        reached: Numbers = nodes[is_best]
        self._state[reached] = self._PROVEN - is_guess[is_best]
        self._depth[reached] = depth
        return reached


def _packed(*digits: tuple[Numbers | Flags, int]) -> Numbers:
    """One sort key from several, each given with a number that is greater than all its values."""
    key = np.zeros(len(digits[0][0]), np.int64)
    for values, limit in digits:
        key = key * limit + values
    return key


def _preference(table: EdgeTable, edges: Numbers, ends: Numbers) -> Numbers:
    """Orders edges by strength, then by line, and then by the id of these ends, which no series of edits changes."""
    preference: Numbers = (_STRENGTH[table.predicate[edges]] * _LINES + table.line[edges] % _LINES) << 32
    return preference + (table.nodes.ids[ends] >> 32)
