"""How likely it is that running each node runs the changed code.

Each edge has a doubt, in bits: with a doubt of 1, running its source runs its target half of the time. A node's doubt
is the least sum over its paths to the change. No number of steps ends a path, only too much doubt.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment.features.code.walk import ENDS_PATH, IS_GUESS, PASSES_CONTROL, CodeGraph, Flags, one_of
from muniment.graph.numbering import NO_NUMBERS, Numbers
from muniment.graph.vault.edge_table import NO_OWNER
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
_REFERENCE = np.zeros(len(Kind))
_REFERENCE[[Kind.FUNCTION, Kind.SPECIAL_METHOD]] = 0.3
_REFERENCE[[Kind.VARIABLE, Kind.OTHER]] = 1.0
_REFERENCE[Kind.TYPE] = 2.0
NO_EDGE = -1


class Paths(NamedTuple):
    """The least doubtful path from each node, by its number. A node that has none has an infinite doubt."""

    doubt: Doubts
    edge: Numbers
    """The first on the path."""
    depth: Numbers
    is_guess: Flags
    needs: Numbers
    """A class without an instance of which the path cannot be taken, or `NO_OWNER`."""


Limit = Callable[[float, int], float]
"""The most doubt that is worth following, given that of the best test so far and how many have been found."""


def find_paths(graph: CodeGraph, seeds: Numbers, hooks: Numbers, limit: Limit) -> tuple[Paths, bool]:
    """The flag says whether the limit left any out. `hooks` are those of the seeds which a framework calls."""
    return _Search(graph, seeds, hooks).run(limit)


class _Search:
    def __init__(self, graph: CodeGraph, seeds: Numbers, hooks: Numbers) -> None:
        self._graph = graph
        self._table = graph.table
        self._seeds = seeds
        count = len(graph.is_visible)
        no_edges, no_owners = np.full(count, NO_EDGE), np.full(count, NO_OWNER)
        self._paths = Paths(
            np.full(count, np.inf), no_edges, np.zeros(count, np.int64), np.zeros(count, bool), no_owners
        )
        self._paths.doubt[seeds] = 0
        self._is_base = np.zeros(count, bool)
        # A method that nothing calls is unused, unless it is known to be a hook. Further up, there is no telling.
        self._may_be_hook = ~graph.in_tests
        self._may_be_hook[seeds] = False
        self._may_be_hook[hooks] = True
        self._limit = np.inf
        self._was_too_far = np.zeros(count, bool)

    def run(self, limit: Limit) -> tuple[Paths, bool]:
        graph, paths, frontier = self._graph, self._paths, self._seeds
        while len(frontier):
            # A test that needs an instance of some class may yet turn out to have none.
            found = paths.doubt[graph.tests[paths.needs[graph.tests] == NO_OWNER]]
            found = found[np.isfinite(found) & (found > 0)]
            self._limit = limit(found.min(initial=np.inf), len(found))
            edges = graph.dependents(frontier, self._is_base)
            edges = edges[~ENDS_PATH[self._table.predicate[edges]]]
            reached = self._to_users(edges), self._to_bases(frontier), self._to_owners(frontier, edges)
            frontier = np.unique(np.concatenate([*reached, self._to_members(frontier)]))
        return paths, bool((self._was_too_far & np.isinf(paths.doubt)).any())

    def _to_users(self, edges: Numbers) -> Numbers:
        graph, table = self._graph, self._table
        users, used, predicates = table.source[edges], table.target[edges], table.predicate[edges]
        is_reference = ~PASSES_CONTROL[predicates] & (predicates != Predicate.INHERITS.value)
        doubts = _CALL + _BRANCH * table.branches[edges]
        doubts[graph.in_tests[users]] = _IN_TESTS
        doubts += is_reference * np.where(graph.in_tests[used], _SET_UP, _REFERENCE[table.kind[used]])
        doubts += IS_GUESS[predicates] * _GUESS
        doubts += (graph.is_handler[used] & ~graph.in_tests[users] & ~_IN_PROCESS[predicates]) * _LINK
        improved, best = self._improve(used, users, doubts)
        self._paths.edge[improved] = edges[best]
        self._paths.depth[improved] += 1
        self._paths.is_guess[improved] |= IS_GUESS[predicates[best]]
        return improved

    def _to_bases(self, nodes: Numbers) -> Numbers:
        """A call of a base's method runs the override if the receiver is of its class."""
        table, edges = self._table, self._graph.to_bases(nodes)
        if not len(edges):
            return NO_NUMBERS
        overrides, bases = table.source[edges], table.target[edges]
        others = table.into(np.unique(bases))
        rivals = np.sort(table.target[others[table.predicate[others] == Predicate.OVERRIDES.value]])
        counts = np.searchsorted(rivals, bases, "right") - np.searchsorted(rivals, bases)
        improved, best = self._improve(overrides, bases, _IN_TESTS + _DISPATCH * np.log2(counts))
        self._paths.edge[improved] = edges[best]
        self._is_base[improved] = True
        self._need(improved, table.owner[overrides[best]])
        return improved

    def _to_owners(self, nodes: Numbers, uses: Numbers) -> Numbers:
        """Whoever uses a class may come by the members that nothing names, such as a view's `form_class`."""
        table = self._table
        is_used = np.zeros(len(table.kind), bool)
        is_used[table.target[uses]] = True
        is_unused = self._may_be_hook[nodes] & ~is_used[nodes]
        is_unnamed = is_unused | (table.kind[nodes] == Kind.SPECIAL_METHOD)
        methods = nodes[is_unnamed & (table.owner[nodes] != NO_OWNER) & ~self._graph.is_marked[nodes]]
        improved, _ = self._improve(methods, table.owner[methods], np.full(len(methods), _UNNAMED_CALL))
        self._paths.is_guess[improved] = True
        return improved

    def _to_members(self, nodes: Numbers) -> Numbers:
        """What a class or a file of tests does to set itself up, it does for each of them."""
        graph, table = self._graph, self._table
        is_holder = table.is_file[nodes] | (table.kind[nodes] == Kind.TYPE)
        holders = nodes[is_holder & graph.in_tests[nodes] & (self._paths.edge[nodes] != NO_EDGE)]
        if not len(holders):
            return NO_NUMBERS
        files = holders[table.is_file[holders]]
        by_file = np.full(len(table.files.ids), NO_OWNER)
        by_file[table.file_of[files]] = files
        owners = table.owner[graph.tests]
        owners = np.where(np.isin(owners, holders), owners, by_file[table.file_of[graph.tests]])
        is_held = owners != NO_OWNER
        return self._improve(owners[is_held], graph.tests[is_held], np.full(is_held.sum(), _IN_TESTS))[0]

    def _need(self, nodes: Numbers, classes: Numbers) -> None:
        """The class that is nearest to the change says the most."""
        needs = self._paths.needs
        needs[nodes] = np.where(needs[nodes] == NO_OWNER, classes, needs[nodes])

    def _improve(self, near: Numbers, far: Numbers, doubts: Doubts) -> tuple[Numbers, Numbers]:
        """Give each far node the path of its near one where that is better. Returns those nodes and their positions."""
        paths = self._paths
        doubts = paths.doubt[near] + doubts
        better = np.flatnonzero((doubts < paths.doubt[far]) & (doubts <= self._limit))
        self._was_too_far[far[doubts > self._limit]] = True
        # Ties go by id, since the nodes' numbers depend on the order of past edits.
        better = better[np.lexsort((self._table.nodes.ids[near[better]], doubts[better], far[better]))]
        best = better[np.diff(far[better], prepend=-1) > 0]
        improved = far[best]
        for column in paths[1:]:
            column[improved] = column[near[best]]
        paths.doubt[improved] = doubts[best]
        self._is_base[improved] = False
        return improved, best
