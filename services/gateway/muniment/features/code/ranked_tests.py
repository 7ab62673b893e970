"""Choose the tests that are likely to run a change, and put the likeliest first."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from math import inf, log2

import numpy as np

from muniment.features.code.likelihood import NO_EDGE, Doubts, Paths, find_paths
from muniment.features.code.walk import MOST_EDGES, CodeGraph, Steps
from muniment.graph.numbering import NO_NUMBERS, Numbers, distinct, positions_in
from muniment.graph.vault.edge_table import NO_OWNER
from muniment.shared.links import Predicate

Names = Callable[[Collection[int]], Mapping[int, str]]
"""For nodes' ids, their paths and qualified names."""

_SEARCHED, _SEARCHED_PAST_MANY = 7.0, 4.5
"""The least margins within which tests are looked for, since a telling name can make up for much doubt."""
_FEW = 10
"""So few tests cost nothing to read or run, and none of them is left out."""
_WITHOUT_INSTANCE = 3.0
_WITH_A_SIBLING = 2 * _SEARCHED
_MADE_IN_THE_TEST, _MADE_NEARBY = 0.25, 4.0
_NAMESAKE = 0.15
"""How much each bit of information counts that a test's name shares with the change's."""
_CLASSES_CHECKED = 3
_NAMES_READ = 100
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\da-zA-Z_]+")


def rank_tests(
    graph: CodeGraph, ids: Sequence[int], hooks: Sequence[int], names: Names, left_out: Sequence[int], margin: float
) -> Steps:
    """Those that have at most `margin` more doubt than the best. `hooks` are the ids that a framework calls."""
    table, searched = graph.table, max(margin, _SEARCHED)

    def limit(best: float, count: int) -> float:
        return best + (searched if count <= _FEW else max(margin, _SEARCHED_PAST_MANY))

    paths, has_more = find_paths(
        graph, table.numbers(ids), table.numbers(hooks), limit, inf if margin == inf else MOST_EDGES
    )
    tests = _reached_tests(graph, paths)
    doubts = paths.doubt[tests] + _lack_of_instance(graph, paths, tests)
    if len(tests) > 1:
        doubts = _eased_by_names(graph, paths, tests, doubts, names, ids)
    order, best = _order(graph, paths, tests, doubts), doubts.min(initial=np.inf)
    is_few = np.count_nonzero(doubts <= best + searched) <= _FEW
    kept = tests[order[doubts[order] <= best + (searched if is_few else margin)]]
    has_more |= len(kept) < len(tests)
    kept = kept[~np.isin(table.nodes.ids[kept], left_out)] if left_out else kept
    steps = Steps(table, kept, paths.edge[kept], paths.depth[kept], ~paths.is_guess[kept])
    steps.has_more = has_more
    return steps


def _reached_tests(graph: CodeGraph, paths: Paths) -> Numbers:
    """A class or a file stands for itself if no test is known in it, as with inherited tests or a shell script."""
    table = graph.table
    nodes = np.flatnonzero((paths.edge != NO_EDGE) & graph.in_tests)
    reached: Numbers = nodes[(graph.is_marked[nodes] | table.is_file[nodes]) & ~graph.holds_tests[nodes]]
    return reached


def _lack_of_instance(graph: CodeGraph, paths: Paths, tests: Numbers) -> Doubts:
    """A call of a base's method runs an override only in the tests that come by an instance of its class.

    A framework may make the instance unseen. But a test that makes a sibling, and not this class, runs the sibling's.
    """
    doubts, needs = np.zeros(len(tests)), paths.needs[tests]
    classes, counts = np.unique(needs[needs != NO_OWNER], return_counts=True)
    for needed in classes[np.lexsort((graph.table.nodes.ids[classes], -counts))[:_CLASSES_CHECKED], None]:
        own = _doubts_within(graph, needed, _MADE_NEARBY)[tests]
        # The two paths often share their steps, so only what the second has beyond the first counts.
        lack = np.clip(own - paths.doubt[tests], 0, _WITHOUT_INSTANCE)
        if (np.isinf(own) & (needs == needed)).any() and len(siblings := _siblings(graph, needed)):
            other = _doubts_within(graph, siblings, _MADE_IN_THE_TEST)[tests]
            lack[np.isinf(own) & np.isfinite(other)] = _WITH_A_SIBLING
        doubts = np.where(needs == needed, lack, doubts)
    return doubts


def _doubts_within(graph: CodeGraph, seeds: Numbers, most: float) -> Doubts:
    return find_paths(graph, seeds, NO_NUMBERS, most)[0].doubt


def _siblings(graph: CodeGraph, types: Numbers) -> Numbers:
    table = graph.table
    up = table.out_of(types)
    down = table.into(table.target[up[table.predicate[up] == Predicate.INHERITS.value]])
    heirs = distinct(table.source[down[table.predicate[down] == Predicate.INHERITS.value]].astype(np.int64))
    visible: Numbers = heirs[graph.is_visible[heirs] & (positions_in(types, heirs) < 0)]
    return visible


def _eased_by_names(
    graph: CodeGraph, paths: Paths, tests: Numbers, doubts: Doubts, names: Names, changed: Sequence[int]
) -> Doubts:
    """People name and file a test after what it tests. Only the likeliest are opened to learn their names."""
    table = graph.table
    wanted = frozenset[str]().union(*map(_words, names(changed[:_NAMES_READ]).values()))
    files, positions, sizes = np.unique(table.file_of[tests], return_inverse=True, return_counts=True)
    in_paths = [_words(graph.places[file].path) & wanted for file in files.tolist()]
    bits = _bits(in_paths, sizes.tolist())[positions]
    first = _order(graph, paths, tests, _eased(doubts, bits))[:_NAMES_READ]
    named = names(ids := table.nodes.ids[tests[first]].tolist())
    pairs = zip(ids, positions[first].tolist(), strict=True)
    bits[first] += _bits([(_words(named.get(id, "")) & wanted) - in_paths[file] for id, file in pairs], [1] * len(ids))
    return _eased(doubts, bits)


def _eased(doubts: Doubts, bits: Doubts) -> Doubts:
    """A name counts for more the more doubt there is."""
    return (doubts + 1) / (1 + _NAMESAKE * bits) - 1


def _bits(shared: list[frozenset[str]], sizes: list[int]) -> Doubts:
    """How much the words of each group of tests tell. One that they all have tells nothing."""
    alike, counts, total = defaultdict[frozenset[str], int](int), Counter[str](), sum(sizes)
    for words, size in zip(shared, sizes, strict=True):
        alike[words] += size
    for words, size in alike.items():
        counts.update(dict.fromkeys(words, size))
    bits = {words: sum(log2(total / counts[word]) for word in sorted(words)) for words in alike}
    return np.array([bits[words] for words in shared], np.float64)


def _order(graph: CodeGraph, paths: Paths, tests: Numbers, doubts: Doubts) -> Numbers:
    table = graph.table
    ties = table.nodes.ids[tests], table.line[paths.edge[tests]], graph.path_rank[table.file_of[tests]]
    return np.lexsort((*ties, doubts.round(6)))


@lru_cache(1 << 14)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(name))
