"""Choose the tests that are likely to run a change, and put the likeliest first."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from math import log2

import numpy as np

from muniment.features.code.likelihood import NO_EDGE, Doubts, Paths, find_paths
from muniment.features.code.walk import CodeGraph, Steps
from muniment.graph.numbering import Numbers
from muniment.graph.vault.edge_table import NO_OWNER

Names = Callable[[Collection[int]], Mapping[int, str]]
"""For nodes' ids, their paths and qualified names."""

_MARGIN = 5.0
"""A test is listed unless the best one is over 32 times as likely."""
_WITHOUT_INSTANCE = 3.0
_NAMESAKE = 0.2
"""How much each bit of information counts that a test's name shares with the change's."""
_CLASSES_CHECKED = 4
_NAMES_READ = 300
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\da-zA-Z_]+")


def rank_tests(
    graph: CodeGraph, ids: Sequence[int], hooks: Sequence[int], names: Names, left_out: Sequence[int], unlikely: bool
) -> Steps:
    """`hooks` are the ids that a framework calls. With `unlikely`, every test is listed from which a path leads."""
    table, margin = graph.table, np.inf if unlikely else _MARGIN
    paths = find_paths(graph, table.numbers(ids), table.numbers(hooks), margin + _WITHOUT_INSTANCE)
    tests = _reached_tests(graph, paths)
    doubts = paths.doubt[tests] + _lack_of_instance(graph, paths, tests)
    tests, doubts = _in_order(graph, paths, tests, doubts)
    doubts[:_NAMES_READ] -= _NAMESAKE * _shared_bits(
        ids[:_NAMES_READ], table.nodes.ids[tests[:_NAMES_READ]].tolist(), names
    )
    tests, doubts = _in_order(graph, paths, tests, doubts)
    tests = tests[(doubts <= doubts.min(initial=np.inf) + margin) & ~np.isin(table.nodes.ids[tests], left_out)]
    return Steps(table, tests, paths.edge[tests], paths.depth[tests], ~paths.is_guess[tests])


def _reached_tests(graph: CodeGraph, paths: Paths) -> Numbers:
    """A class or a file stands for itself if no test is known in it, as with inherited tests or a shell script."""
    table = graph.table
    nodes = np.flatnonzero((paths.edge != NO_EDGE) & graph.in_tests)
    is_file = table.is_file[nodes]
    has_tests = np.isin(nodes, table.owner[graph.tests])
    has_tests |= is_file & np.isin(table.file_of[nodes], table.file_of[graph.tests])
    reached: Numbers = nodes[(graph.is_marked[nodes] | is_file) & ~has_tests]
    return reached


def _lack_of_instance(graph: CodeGraph, paths: Paths, tests: Numbers) -> Doubts:
    """A call of a base's method runs an override only in the tests that come by an instance of its class."""
    doubts, needs = np.zeros(len(tests)), paths.needs[tests]
    counts = Counter(graph.table.nodes.ids[needs[needs != NO_OWNER]].tolist())
    for id in sorted(counts, key=lambda id: (-counts[id], id))[:_CLASSES_CHECKED]:
        needed = graph.table.numbers([id])
        making = find_paths(graph, needed, (), np.inf, _WITHOUT_INSTANCE).doubt[tests]
        doubts = np.where(needs == needed, np.minimum(making, _WITHOUT_INSTANCE), doubts)
    return doubts


def _in_order(graph: CodeGraph, paths: Paths, tests: Numbers, doubts: Doubts) -> tuple[Numbers, Doubts]:
    table = graph.table
    ties = table.nodes.ids[tests], table.line[paths.edge[tests]], graph.path_rank[table.file_of[tests]]
    order = np.lexsort((*ties, doubts.round(6)))
    return tests[order], doubts[order]


def _shared_bits(changed: Sequence[int], tests: list[int], names: Names) -> Doubts:
    """People name and file a test after what it tests. A word that all these tests have says nothing."""
    named = names([*changed, *tests]) if len(tests) > 1 else {}
    wanted = frozenset().union(*(_words(named.get(id, "")) for id in changed))
    shared = [_words(named.get(id, "")) & wanted for id in tests]
    counts = Counter(word for words in shared for word in words)
    return np.array([sum(log2(len(tests) / counts[word]) for word in sorted(words)) for words in shared])


@lru_cache(1 << 14)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(name))
