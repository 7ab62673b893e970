"""How likely it is that running each node runs the changed code.

Each edge has a doubt, in bits: with a doubt of 1, running its source runs its target half of the time. A node's doubt
is the least sum over its paths to the change. No number of steps ends a path, only too much doubt.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.features.code.walk import ENDS_PATH, IS_GUESS, MOST_EDGES, PASSES_CONTROL, CodeGraph, Flags, one_of
from muniment.graph.numbering import NO_NUMBERS, Numbers, distinct
from muniment.graph.vault.edge_table import NO_OWNER, Column, flags
from muniment.graph.vault.symbols import Kind
from muniment.shared.links import Predicate

Doubts = NDArray[np.float64]

_CALL = 0.3
_IN_TESTS = 0.05
"""Tests and their helpers seldom branch."""
_GUESS = 2.0
_BRANCH = 2.0
"""For each branch that the use lies in."""
_DISPATCH = 0.5
"""For each doubling of the number of a base method's overrides."""
_UNNAMED_CALL = 2.0
"""That the language or a framework calls a method for a user of its class."""
_SET_UP = 3.0
"""What a fixture or a hook runs is seldom what its tests are about."""
_LINK = 10.0
"""A page that links to a route, or a view that redirects there, leaves it to a browser to make the request."""
_IN_PROCESS = one_of((Predicate.CALLS, Predicate.CALLS_UNCERTAIN, Predicate.INHERITS))
_IS_REFERENCE = ~PASSES_CONTROL & ~one_of((Predicate.INHERITS,))
_REFERENCE = np.zeros(len(Kind))
_REFERENCE[[Kind.FUNCTION, Kind.SPECIAL_METHOD]] = 0.3
_REFERENCE[[Kind.VARIABLE, Kind.OTHER]] = 1.0
_REFERENCE[Kind.TYPE] = 2.0
NO_EDGE = -1


class Paths(NamedTuple):
    """The least doubtful path from each node, by its number. A node that has none has an infinite doubt."""

    doubt: Doubts
    edge: Column
    """The first on the path."""
    depth: Column
    is_guess: Flags
    needs: Column
    """A class without an instance of which the path cannot be taken, or `NO_OWNER`."""


Limit = Callable[[float, int], float]
"""The most doubt that is worth following, given that of the best test so far and how many have been found."""


def find_paths(
    graph: CodeGraph, seeds: Numbers, hooks: Numbers, limit: Limit | float, most_edges: float = MOST_EDGES
) -> tuple[Paths, bool]:
    """The flag says whether a limit left any out. `hooks` are those of the seeds which a framework calls."""
    return _Search(graph, seeds, hooks).run(limit, most_edges)


class _Search:
    """It goes in rounds, and each of its steps costs little where it has nothing to do, as is the case in most."""

    def __init__(self, graph: CodeGraph, seeds: Numbers, hooks: Numbers) -> None:
        self._graph = graph
        self._table = graph.table
        self._seeds = seeds
        count = len(graph.is_visible)
        no_edges, no_owners = np.full(count, NO_EDGE, np.int32), np.full(count, NO_OWNER, np.int32)
        self._paths = Paths(
            np.full(count, np.inf), no_edges, np.zeros(count, np.int16), np.zeros(count, bool), no_owners
        )
        self._paths.doubt[seeds] = 0
        self._is_base = np.zeros(count, bool)
        # A method that nothing calls is unused, unless it is known to be a hook. Further up, there is no telling.
        self._may_be_hook = ~graph.in_tests
        self._may_be_hook[seeds] = False
        self._may_be_hook[hooks] = True
        self._limit = np.inf
        self._too_far: list[Numbers] = []
        self._tests = NO_NUMBERS
        """Those that have been reached."""
        self._is_listed = ~graph.is_runnable
        self._least = np.empty(count, np.int64)

    def run(self, limit: Limit | float, most_edges: float) -> tuple[Paths, bool]:
        graph, frontier = self._graph, self._seeds
        while len(frontier) and most_edges >= 0:
            self._limit = limit(*self._best_test(frontier)) if callable(limit) else limit
            edges = graph.dependents(frontier, self._is_base)
            edges = edges[~ENDS_PATH.take(self._table.predicate[edges])]
            most_edges -= len(edges)
            reached = self._to_users(edges), self._to_bases(frontier), self._to_owners(frontier, edges)
            frontier = distinct(np.concatenate([*reached, self._to_members(frontier)]))
        return self._paths, len(frontier) > 0 or any(np.isinf(self._paths.doubt[far]).any() for far in self._too_far)

    def _best_test(self, reached: Numbers) -> tuple[float, int]:
        """Its doubt, and how many tests there are. One that needs an instance may yet turn out to have none."""
        if len(new := reached[~self._is_listed[reached]]):
            self._is_listed[new], self._tests = True, np.concatenate([self._tests, new])
        found = self._paths.doubt[self._tests[self._paths.needs[self._tests] == NO_OWNER]]
        found = found[found > 0]
        return found.min(initial=np.inf), len(found)

    def _to_users(self, edges: Numbers) -> Numbers:
        graph, table, paths = self._graph, self._table, self._paths
        if not len(edges):
            return NO_NUMBERS
        users, used, predicates = (
            column[edges].astype(np.int64) for column in (table.source, table.target, table.predicate)
        )
        by_tests = graph.in_tests[users]
        doubts = np.where(by_tests, _IN_TESTS, _CALL + _BRANCH * table.branches[edges])
        if len(odd := np.flatnonzero(predicates != Predicate.CALLS.value)):
            kinds, ends = predicates[odd], used[odd]
            of_reference = np.where(graph.in_tests[ends], _SET_UP, _REFERENCE.take(table.kind[ends]))
            is_link = graph.is_handler[ends] & ~by_tests[odd] & ~_IN_PROCESS[kinds]
            doubts[odd] = doubts[odd] + _IS_REFERENCE[kinds] * of_reference + IS_GUESS[kinds] * _GUESS + is_link * _LINK
        improved, best = self._improve(used, users, doubts)
        paths.edge[improved] = edges[best]
        paths.depth[improved] += 1
        paths.is_guess[improved] |= IS_GUESS[predicates[best]]
        return improved

    def _to_bases(self, nodes: Numbers) -> Numbers:
        """A call of a base's method runs the override if the receiver is of its class."""
        table, edges = self._table, self._graph.to_bases(nodes)
        if not len(edges):
            return NO_NUMBERS
        overrides, bases = table.source[edges].astype(np.int64), table.target[edges].astype(np.int64)
        others = table.into(distinct(bases))
        rivals = np.sort(table.target[others[table.predicate[others] == Predicate.OVERRIDES.value]])
        counts = rivals.searchsorted(bases, "right") - rivals.searchsorted(bases)
        improved, best = self._improve(overrides, bases, _IN_TESTS + _DISPATCH * np.log2(counts))
        self._paths.edge[improved] = edges[best]
        self._is_base[improved] = True
        # The class that is nearest to the change says the most.
        needs = self._paths.needs
        needs[improved] = np.where(needs[improved] == NO_OWNER, table.owner[overrides[best]], needs[improved])
        return improved

    def _to_owners(self, nodes: Numbers, uses: Numbers) -> Numbers:
        """Whoever uses a class may come by the members that nothing names, such as a view's `form_class`."""
        table = self._table
        members = nodes[(table.owner[nodes] != NO_OWNER) & ~self._graph.is_marked[nodes]]
        if not len(members):
            return NO_NUMBERS
        is_unused = self._may_be_hook[members] & ~flags(table.target[uses], len(table.kind))[members]
        if not len(unnamed := members[is_unused | (table.kind[members] == Kind.SPECIAL_METHOD.value)]):
            return NO_NUMBERS
        improved, _ = self._improve(unnamed, table.owner[unnamed].astype(np.int64), _UNNAMED_CALL)
        self._paths.is_guess[improved] = True
        return improved

    def _to_members(self, nodes: Numbers) -> Numbers:
        """What a class or a file of tests does to set itself up, it does for each of them."""
        graph = self._graph
        holders = nodes[graph.holds_tests[nodes]]
        if not len(holders := holders[graph.in_tests[holders] & (self._paths.edge[holders] != NO_EDGE)]):
            return NO_NUMBERS
        tests, nearest = graph.tests_in(holders)
        return self._improve(nearest, tests, _IN_TESTS)[0]

    def _improve(self, near: Numbers, far: Numbers, added: Doubts | float) -> tuple[Numbers, Numbers]:
        """Give each far node the path of its near one where that is better. Returns those nodes and their positions."""
        paths = self._paths
        doubts = paths.doubt[near] + added
        is_too_far = doubts > self._limit
        self._too_far.append(far[is_too_far])
        best = ((doubts < paths.doubt[far]) & ~is_too_far).nonzero()[0]
        if not len(best):
            return best, best
        nodes, doubts = far[best], doubts[best]
        np.minimum.at(paths.doubt, nodes, doubts)
        best = best[doubts == paths.doubt[nodes]]
        # Ties go by id, since the nodes' numbers depend on the order of past edits, and then to the first edge.
        best = best[self._are_least(far[best], self._table.nodes.ids[near[best]])]
        best = best[self._are_least(far[best], best)]
        improved, nearer = far[best], near[best]
        for column in paths[1:]:
            column[improved] = column[nearer]
        self._is_base[improved] = False
        return improved, best

    def _are_least(self, nodes: Numbers, keys: Numbers) -> Flags:
        """Which keys are the least of those for their node."""
        self._least[nodes] = keys
        np.minimum.at(self._least, nodes, keys)
        are_least: Flags = self._least[nodes] == keys
        return are_least
