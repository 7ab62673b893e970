"""The graph that one caller may walk, and the steps that a walk finds. It works on numbers, and opens no symbol."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.graph.numbering import Numbers, positions_in
from muniment.graph.vault.edge_table import NO_OWNER, EdgeTable
from muniment.graph.vault.symbols import Kind
from muniment.shared.links import UNCERTAIN_PREDICATES, Place, Predicate
from muniment.shared.outline import TestMark

Flags = NDArray[np.bool_]

_PREDICATES = {int(predicate): predicate for predicate in Predicate}


def one_of(predicates: Iterable[Predicate]) -> Flags:
    """A table to look up edges' predicates in."""
    flags = np.zeros(max(Predicate) + 1, bool)
    flags[list(predicates)] = True
    return flags


IS_GUESS = one_of(UNCERTAIN_PREDICATES)
ENDS_PATH = one_of((Predicate.IMPORTS, Predicate.REGISTERS))
"""Neither importing a function nor handing it to a router runs it: every test builds the whole router."""
PASSES_CONTROL = one_of((Predicate.CALLS, Predicate.CALLS_UNCERTAIN, Predicate.RUNS, Predicate.RUNS_UNCERTAIN))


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
    """Where the edge is written, if that is in this node. Otherwise 0."""


class Steps:
    """Ranked steps. They are made as they are read, since few of them are shown."""

    def __init__(self, table: EdgeTable, nodes: Numbers, edges: Numbers, depths: Numbers, proven: Flags) -> None:
        self._table = table
        self._columns = nodes, edges, depths, proven
        self.proven_count = int(proven.sum())
        self.has_more = False
        """Whether less likely ones may have been left out."""
        self.leading: list[Step] = []
        """They come before the others, and need no edge."""

    def __len__(self) -> int:
        return len(self.leading) + len(self._columns[0])

    @property
    def ids(self) -> list[int]:
        return [*(step.id for step in self.leading), *self._table.nodes.ids[self._columns[0]].tolist()]

    def running(self, among: Flags) -> dict[int, tuple[int, bool]]:
        """The depth of each of these nodes that may run the target, and whether that is a guess."""
        nodes, edges, depths, proven = self._columns
        kept = among[nodes] & ~ENDS_PATH[self._table.predicate[edges]]
        ways = zip(depths[kept].tolist(), (~proven[kept]).tolist(), strict=True)
        return dict(zip(self._table.nodes.ids[nodes[kept]].tolist(), ways, strict=True))

    def between(self, start: int, end: int) -> Iterator[Step]:
        yield from self.leading[start:end]
        table, start, end = self._table, max(start - len(self.leading), 0), max(end - len(self.leading), 0)
        nodes, edges, depths, proven = (column[start:end] for column in self._columns)
        is_source = table.source[edges] == nodes
        others = np.where(table.target[edges] == nodes, table.source[edges], table.target[edges])
        columns = table.nodes.ids[nodes], table.nodes.ids[others], depths, table.predicate[edges], proven
        rows = zip(*(column.tolist() for column in (*columns, table.line[edges] * is_source)), strict=True)
        yield from (Step(id, via, depth, _PREDICATES[kind], sure, line) for id, via, depth, kind, sure, line in rows)


class Files(NamedTuple):
    """What a walk needs to know of a table's files, by their numbers."""

    is_visible: Flags
    is_of_tests: Flags
    path_rank: Numbers
    places: Sequence[Place]


class CodeGraph:
    """The edges that one caller may see. The flags are by node."""

    def __init__(self, table: EdgeTable, files: Files, handlers: Sequence[int]) -> None:
        """`handlers` are the ids of what routes run."""
        self.table = table
        self.path_rank, self.places = files.path_rank, files.places
        """By file."""
        self.is_handler = np.zeros(len(table.file_of), bool)
        self.is_handler[table.numbers(handlers)] = True
        self.is_visible = files.is_visible[table.file_of]
        in_test_file = files.is_of_tests[table.file_of]
        self.is_marked = (table.test_mark == TestMark.TEST) | (in_test_file & (table.test_mark > TestMark.NONE))
        """A test, or a class of them."""
        self.in_tests = in_test_file | self.is_marked
        self.tests = np.flatnonzero(self.is_marked & (table.kind != Kind.TYPE) & self.is_visible)
        has_tests = np.zeros(len(table.files.ids), bool)
        has_tests[table.file_of[self.tests]] = True
        self.holds_tests = table.is_file & has_tests[table.file_of]
        self.holds_tests[table.owner[self.tests[table.owner[self.tests] != NO_OWNER]]] = True

    def is_test(self, id: int) -> bool:
        return bool(self.is_marked[self.table.numbers([id])].any())

    def owners(self, ids: Sequence[int]) -> dict[int, int]:
        """The type of each of these that is a member of one."""
        table, numbers = self.table, self.table.numbers(ids)
        members = numbers[table.owner[numbers] != NO_OWNER]
        return dict(zip(table.nodes.ids[members].tolist(), table.nodes.ids[table.owner[members]].tolist(), strict=True))

    def files_using(self, id: int) -> list[int]:
        table = self.table
        sources = table.source[table.into(table.numbers([id]))]
        files: list[int] = table.files.ids[np.unique(table.file_of[sources])].tolist()
        return files

    def uses(self, ids: Sequence[int]) -> list[tuple[int, int, bool]]:
        """Of each edge into these nodes: its file, its line, and whether it is a call."""
        table = self.table
        edges = table.into(table.numbers(ids))
        files = table.files.ids[table.file_of[table.source[edges]]]
        columns = files, table.line[edges], PASSES_CONTROL[table.predicate[edges]]
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def dependents(self, nodes: Numbers, is_base: Flags) -> Numbers:
        """The edges by which a change to these nodes spreads. `is_base` marks those reached from an override.

        Of a base method, only the uses count that may mean that override. Its other overrides' `super` does not, and
        neither does its own class, which names a set-up method only so that the class's tests depend on it.
        """
        table, edges = self.table, self.table.into(nodes)
        sources, targets, predicates = table.source[edges], table.target[edges], table.predicate[edges]
        is_left_out = predicates == Predicate.OVERRIDES.value
        if len(to_bases := np.flatnonzero(is_base[targets])):
            pairs = sources[to_bases] * len(is_base) + targets[to_bases]
            is_override = positions_in(np.sort(pairs[is_left_out[to_bases]]), pairs) >= 0
            is_left_out[to_bases] = is_override | (table.owner[targets[to_bases]] == sources[to_bases])
        kept: Numbers = edges[~is_left_out & self.is_visible[sources]]
        return kept

    def to_bases(self, nodes: Numbers) -> Numbers:
        """The edges to the methods that these override."""
        table = self.table
        edges = table.out_of(nodes[table.has_base[nodes]])
        kept: Numbers = edges[
            (table.predicate[edges] == Predicate.OVERRIDES.value) & self.is_visible[table.target[edges]]
        ]
        return kept
