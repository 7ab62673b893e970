"""What depends on a change, level by level, and what the changed code calls."""

import math
from collections.abc import Sequence

import numpy as np

from muniment.features.code.walk import ENDS_PATH, IS_GUESS, MOST_EDGES, PASSES_CONTROL, CodeGraph, Flags, Steps
from muniment.graph.numbering import Numbers
from muniment.graph.vault.edge_table import EdgeTable
from muniment.shared.links import Predicate

_STRONGEST_FIRST = [
    *(Predicate.CALLS, Predicate.RUNS, Predicate.OVERRIDES, Predicate.INHERITS, Predicate.REGISTERS),
    *(Predicate.REFERENCES, Predicate.CALLS_UNCERTAIN, Predicate.RUNS_UNCERTAIN, Predicate.REFERENCES_UNCERTAIN),
    Predicate.IMPORTS,
]
_STRENGTH = np.zeros(max(Predicate) + 1, np.int64)
_STRENGTH[_STRONGEST_FIRST] = range(len(_STRONGEST_FIRST))
"""Of several edges between two nodes, the one with the lowest number here is shown."""
_LINES = 1 << 24
_GUESS_COST = 1 << 62


def callers_of(graph: CodeGraph, ids: Sequence[int], depth: int) -> Steps:
    table = graph.table
    walk = _Walk(graph, table.numbers(ids))
    walk.run(depth)
    nodes, edges, depths, proven = walk.results(walk.is_reached)
    rank = _packed(
        (table.predicate[edges] == Predicate.IMPORTS, 2),
        (depths, depth + 1),
        (~proven, 2),
        (graph.in_tests[nodes], 2),
        (_STRENGTH[table.predicate[edges]], len(_STRONGEST_FIRST)),
        (graph.path_rank[table.file_of[nodes]], len(table.files.ids)),
        (table.line[edges] % _LINES, _LINES),
    )
    order = np.argsort(rank)
    return Steps(table, nodes[order], edges[order], depths[order], proven[order])


def entered_callers(graph: CodeGraph, ids: Sequence[int], depth: int) -> tuple[dict[int, tuple[int, bool]], bool]:
    """The callers outside tests that have an entry point, each with its depth and whether it is a guess.

    The flag says whether the search stopped short of this depth, because it had come to much of a large graph.
    """
    table, wanted = graph.table, graph.is_entered & ~graph.in_tests
    if not wanted.any():
        return {}, False
    walk = _Walk(graph, table.numbers(ids))
    is_cut = walk.run(depth, MOST_EDGES)
    return Steps(table, *walk.results(walk.is_reached & wanted)).running(wanted), is_cut


def callees_of(graph: CodeGraph, ids: Sequence[int]) -> Steps:
    table = graph.table
    edges = table.out_of(seeds := table.numbers(ids))
    edges = edges[PASSES_CONTROL[table.predicate[edges]] & graph.is_visible[table.target[edges]]]
    edges = edges[np.argsort(_preference(table, edges, table.target[edges]))]
    callees, firsts = np.unique(table.target[edges], return_index=True)
    edges = edges[np.sort(firsts[~np.isin(callees, seeds)])]
    return Steps(table, table.target[edges], edges, np.ones(len(edges), np.int64), ~IS_GUESS[table.predicate[edges]])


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

    def run(self, depth: int, most_edges: float = math.inf) -> bool:
        """Return whether a level was left out, since those before it had more than so many edges."""
        table = self._table
        frontier = implementers = self._seeds
        path_ends = []
        for level in range(1, depth + 1):
            if most_edges < 0 or not len(frontier):
                break
            edges = self._graph.dependents(self._with_bases(frontier, max(level - 1, 1)), self._is_base)
            # Overrides are followed down only from the change itself: a base's other overrides do not depend on it.
            downward = table.into(implementers)
            edges = np.concatenate([edges, downward[self._overrides(downward)]])
            if level > 1:
                # What imports a file does not run it again.
                is_import = table.predicate[edges] == Predicate.IMPORTS.value
                edges = edges[~(is_import & table.is_file[table.target[edges]])]
            most_edges -= len(edges)
            is_end = ENDS_PATH[table.predicate[edges]]
            path_ends.append(edges[is_end])
            frontier = self._follow(edges[~is_end], table.target, table.source, level)
            implementers = frontier[self._overrides(self._edge[frontier])]
        # These are followed last, so that they close no node from which another path goes on.
        for level, edges in enumerate(path_ends, 1):
            self._follow(edges, table.target, table.source, level, may_upgrade=False)
        return len(path_ends) < depth and len(frontier) > 0

    @property
    def is_reached(self) -> Flags:
        flags: Flags = (self._state == self._LIKELY) | (self._state == self._PROVEN)
        return flags

    def results(self, among: Flags) -> tuple[Numbers, Numbers, Numbers, Flags]:
        """These nodes, each with the edge that reached it, its depth and whether its path is proven."""
        nodes = np.flatnonzero(among)
        nodes = nodes[np.argsort(self._table.nodes.ids[nodes])]  # Their numbers depend on the order of past edits.
        return nodes, self._edge[nodes], self._depth[nodes], self._state[nodes] == self._PROVEN

    def _overrides(self, edges: Numbers) -> Flags:
        flags: Flags = self._table.predicate[edges] == Predicate.OVERRIDES.value
        return flags

    def _with_bases(self, nodes: Numbers, depth: int) -> Numbers:
        """A call of a base's method may run the override, so the base's callers are the override's too."""
        table, bases = self._table, nodes
        while len(edges := self._graph.to_bases(bases)):
            bases = self._follow(edges, table.source, table.target, depth)
            self._is_base[bases] = True
            nodes = np.concatenate([nodes, bases])
        return nodes

    def _follow(self, edges: Numbers, near: Numbers, far: Numbers, depth: int, may_upgrade: bool = True) -> Numbers:
        """Go along these edges, and return the nodes for which that is news. Each keeps its best edge."""
        if not len(edges):
            return edges
        is_guess = IS_GUESS.take(self._table.predicate[edges]) | (self._state.take(near[edges]) == self._LIKELY)
        nodes = far[edges].astype(np.int64)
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
    preference: Numbers = (_STRENGTH.take(table.predicate[edges]) * _LINES + table.line[edges] % _LINES) << 32
    return preference + (table.nodes.ids.take(ends) >> 32)
