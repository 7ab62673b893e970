"""The shortest paths along which control passes from some nodes to others. It works on numbers, and opens no symbol."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from muniment.features.code.walk import IS_GUESS, PASSES_CONTROL, CodeGraph, Flags, one_of
from muniment.graph.numbering import Numbers
from muniment.shared.links import Predicate

MOST_PATHS = 3
LONGEST_PATH = 12
_ONLY_NAMING = one_of((Predicate.REFERENCES, Predicate.REFERENCES_UNCERTAIN, Predicate.REGISTERS))
_DISPATCH = one_of((Predicate.OVERRIDES,))
_SUREST_FIRST = PASSES_CONTROL & ~IS_GUESS, PASSES_CONTROL | _DISPATCH, PASSES_CONTROL | _DISPATCH | _ONLY_NAMING
"""The edges that each search may take. A longer path that is proven is worth more than a short guess."""


class Hop(NamedTuple):
    source: int
    target: int
    predicate: Predicate
    """`OVERRIDES` here leads from a method to an override, which a call of it may run."""
    line: int
    """In the source. 0 for an override."""


def shortest_paths(graph: CodeGraph, one: Sequence[int], other: Sequence[int]) -> list[list[Hop]]:
    """From the first ids to the second or, where that is the surer, the other way."""
    ends = graph.table.numbers(one), graph.table.numbers(other)
    for allowed in _SUREST_FIRST:
        for starts, goals in ends, ends[::-1]:
            if paths := _search(graph, starts, np.setdiff1d(goals, starts), allowed):
                return paths
    return []


class _Level(NamedTuple):
    """The edges by which one round of the search came to new nodes."""

    edges: Numbers
    near: Numbers
    far: Numbers


def _search(graph: CodeGraph, starts: Numbers, goals: Numbers, allowed: Flags) -> list[list[Hop]]:
    table = graph.table
    # A mock or a test's subclass is no way from one part of the product to another.
    is_open = graph.is_visible & (~graph.in_tests | graph.in_tests[np.concatenate([starts, goals])].any())
    is_open[starts] = False
    frontier, levels = starts, list[_Level]()
    while len(frontier) and len(levels) < LONGEST_PATH:
        out, into = table.out_of(frontier), table.into(frontier)
        out = out[(allowed & ~_DISPATCH)[table.predicate[out]]]
        into = into[(allowed & _DISPATCH)[table.predicate[into]]]
        near, far = np.r_[table.source[out], table.target[into]], np.r_[table.target[out], table.source[into]]
        is_new = is_open[far]
        levels.append(_Level(np.r_[out, into][is_new], near[is_new], far[is_new]))
        frontier = np.unique(far[is_new])
        is_open[frontier] = False
        if len(reached := np.intersect1d(frontier, goals)):
            in_order = reached[np.argsort(table.nodes.ids[reached])].tolist()
            return list(islice((path for goal in in_order for path in _ways_to(graph, levels, goal)), MOST_PATHS))
    return []


def _ways_to(graph: CodeGraph, levels: list[_Level], node: int) -> Iterator[list[Hop]]:
    if not levels:
        yield []
        return
    table, (edges, near, far) = graph.table, levels[-1]
    edges, near = edges[far == node], near[far == node]
    order = np.lexsort((table.nodes.ids[near], table.line[edges], IS_GUESS[table.predicate[edges]]))
    best: dict[int, int] = {}
    for source, edge in zip(near[order].tolist(), edges[order].tolist(), strict=True):
        best.setdefault(source, edge)
    for source, edge in best.items():
        predicate = Predicate(table.predicate[edge])
        line = 0 if predicate is Predicate.OVERRIDES else int(table.line[edge])
        hop = Hop(int(table.nodes.ids[source]), int(table.nodes.ids[node]), predicate, line)
        yield from ([*way, hop] for way in _ways_to(graph, levels[:-1], source))
