"""The tests that run some code: those that coverage measured, and then those that the graph makes likely."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from muniment.engine.context import Context
from muniment.features.code.coverage import measurements, tests_of
from muniment.features.code.entry_points import entry_points_of
from muniment.features.code.nodes import Node, nodes_with_ids
from muniment.shared.links import Predicate

if TYPE_CHECKING:
    from muniment.features.code.walk import Steps

# How much more doubt than the likeliest test another may have, in bits.
LIKELY = 1.5
WORTH_RUNNING = 7.0
"""To run a test in vain costs less than to miss a failure."""
EVERY = math.inf


def tests_for(context: Context, nodes: Sequence[Node], limit: int) -> list[Node]:
    """The likeliest first."""
    ids = steps_to_tests(context, nodes, tests_of(context, measurements(context, nodes))).ids[:limit]
    found = nodes_with_ids(context, ids)
    return [found[id] for id in ids if id in found]


def steps_to_tests(context: Context, nodes: Sequence[Node], measured: Sequence[int], margin: float = LIKELY) -> Steps:
    """`measured` are the tests that were seen to run these nodes."""
    from muniment.features.code.graphs import code_graph  # Commands that only index need no numpy.
    from muniment.features.code.ranked_tests import rank_tests
    from muniment.features.code.walk import Step

    changed = {node.id: node for node in nodes}

    def names(ids: Collection[int]) -> dict[int, str]:
        found = nodes_with_ids(context, [id for id in ids if id not in changed])
        return {id: _full_name(node) for id in ids if (node := changed.get(id) or found.get(id))}

    graph, ids = code_graph(context), [node.id for node in nodes]
    owners = graph.owners(ids)
    entries = entry_points_of(context, graph.with_entry_points([*owners, *owners.values()]))
    entered = {entry.symbol for entry in entries}
    hooks = [id for id, owner in owners.items() if id in entered or owner in entered]
    steps = rank_tests(graph, ids, hooks, names, measured, margin)
    steps.leading = [Step(id, nodes[0].id, 1, Predicate.COVERS, True, 0) for id in measured]
    return steps


def _full_name(node: Node) -> str:
    return f"{node.file.place.path} {node.symbol.qualified_name if node.symbol else ''}"
