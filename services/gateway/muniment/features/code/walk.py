"""The graph that one caller may walk, and the steps that a walk finds. It works on numbers, and opens no symbol."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.graph.numbering import NO_NUMBERS, Numbers, distinct, positions_in, ranges
from muniment.graph.vault.edge_table import NO_OWNER, EdgeTable, flags
from muniment.graph.vault.symbols import Kind
from muniment.shared.links import UNCERTAIN_PREDICATES, Place, Predicate
from muniment.shared.outline import TestMark

Flags = NDArray[np.bool_]

MOST_EDGES = 200_000
"""A search that no depth ends takes no further step once it has followed this many, and says so."""
_PREDICATES = {int(predicate): predicate for predicate in Predicate}


def one_of(predicates: Iterable[Predicate]) -> Flags:
    """A table to look up edges' predicates in."""
    return flags(np.array(list(predicates), np.int64), max(Predicate) + 1)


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


class _Groups:
    """Nodes, found by a key that several may share."""

    def __init__(self, nodes: Numbers, keys: Numbers) -> None:
        order = np.argsort(keys)
        self._nodes, self._keys = nodes[order], keys[order].astype(np.int64)

    def of(self, keys: Numbers) -> tuple[Numbers, Numbers]:
        """The nodes with these keys, and for each the position of its key."""
        starts = self._keys.searchsorted(keys)
        counts = self._keys.searchsorted(keys, "right") - starts
        return self._nodes[ranges(starts, counts)], np.arange(len(keys)).repeat(counts)


class CodeGraph:
    """The edges that one caller may see. The flags are by node."""

    def __init__(self, table: EdgeTable, files: Files, entered: Sequence[int], routed: Sequence[int]) -> None:
        """`entered` are the ids of what entry points run, and `routed` those of what routes do."""
        self.table = table
        self.path_rank, self.places = files.path_rank, files.places
        """By file."""
        count, self._entered = len(table.file_of), frozenset(entered)
        self.is_entered, self.is_handler = flags(table.numbers(entered), count), flags(table.numbers(routed), count)
        self.is_visible = np.ones(count, bool) if files.is_visible.all() else files.is_visible.take(table.file_of)
        in_test_file = files.is_of_tests.take(table.file_of)
        self.is_marked = (table.test_mark == TestMark.TEST.value) | (in_test_file & (table.test_mark > 0))
        """A test, or a class of them."""
        self.in_tests = in_test_file | self.is_marked
        self.is_runnable = self.is_marked & (table.kind != Kind.TYPE.value) & self.is_visible
        """A test, and no class."""
        tests = np.flatnonzero(self.is_runnable)
        self._tests_by_owner, self._tests_by_file = (_Groups(tests, by[tests]) for by in (table.owner, table.file_of))
        self.holds_tests = flags(table.nodes.numbers(table.files.ids[distinct(table.file_of[tests])]), count)
        self.holds_tests[table.owner[tests[table.owner[tests] != NO_OWNER]]] = True

    def with_entry_points(self, ids: Iterable[int]) -> list[int]:
        return [id for id in ids if id in self._entered]

    def tests_in(self, holders: Numbers) -> tuple[Numbers, Numbers]:
        """The tests of these classes and files, and for each the nearest of them that holds it."""
        table, is_file = self.table, self.table.is_file[holders]
        classes, files = holders[~is_file], holders[is_file]
        members, of_class = self._tests_by_owner.of(classes)
        if not len(files):
            return members, classes[of_class]
        others, of_file = self._tests_by_file.of(table.file_of[files])
        is_apart = positions_in(np.sort(classes), table.owner[others]) < 0
        return np.concatenate([members, others[is_apart]]), np.concatenate(
            [classes[of_class], files[of_file[is_apart]]]
        )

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
        files: list[int] = table.files.ids[distinct(table.file_of[sources])].tolist()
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
        sources, is_left_out = table.source[edges], table.predicate[edges] == Predicate.OVERRIDES.value
        if is_base[nodes].any():
            to_bases = np.flatnonzero(is_base.take(table.target[edges]))
            users, bases = sources[to_bases].astype(np.int64), table.target[edges[to_bases]]
            pairs = users * len(is_base) + bases
            is_override = positions_in(np.sort(pairs[is_left_out[to_bases]]), pairs) >= 0
            is_left_out[to_bases] = is_override | (table.owner[bases] == users)
        kept: Numbers = edges[~is_left_out & self.is_visible.take(sources)]
        return kept

    def to_bases(self, nodes: Numbers) -> Numbers:
        """The edges to the methods that these override."""
        table, overrides = self.table, nodes[self.table.has_base[nodes]]
        if not len(overrides):
            return NO_NUMBERS
        edges = table.out_of(overrides)
        kept: Numbers = edges[
            (table.predicate[edges] == Predicate.OVERRIDES.value) & self.is_visible[table.target[edges]]
        ]
        return kept
