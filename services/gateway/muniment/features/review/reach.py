"""The callers that a change affects, and the tests to run for it."""

from msgspec import Struct

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.code.coverage import measurements, tests_of
from muniment.features.code.nodes import Node, nodes_with_ids, visible
from muniment.features.code.tests import steps_to_tests
from muniment.features.review.breakage import Broken
from muniment.shared.history import Change, State
from muniment.shared.links import Predicate

_MOST_LISTED = 300


class Affected(Struct, omit_defaults=True):
    id: str
    depth: int
    """0 for a test that is itself changed or broken."""
    lines: str
    measured: bool = False
    uncertain: bool = False


def affected_by(
    context: Context,
    changes: list[Change],
    nodes: dict[State, Node],
    broken: list[Broken],
    depth: int,
    limit: int | None,
) -> tuple[list[Affected], list[Affected], dict[str, int]]:
    """The callers and the tests, nearest first, and how many there are of each."""
    from muniment.features.code.callers import callers_of  # Commands that only index need no numpy.
    from muniment.features.code.graphs import code_graph

    # What used a removed symbol has no edge to it any more, so the walk starts from the broken uses themselves.
    users = _around(context, broken)
    changed = {node.id: node for node in nodes.values() if node.symbol}
    seeds = users | changed
    if not seeds:
        return [], [], {"callers": 0, "tests": 0}
    graph = code_graph(context)
    known = measurements(context, seeds.values(), _old_digests(context, changes))
    measured = [id for id in tests_of(context, known) if id not in seeds]
    reach = callers_of(graph, list(seeds), depth), steps_to_tests(context, list(seeds.values()), measured)
    steps = [list(each.between(0, limit or _MOST_LISTED)) for each in reach]
    found = nodes_with_ids(context, {step.id for each in steps for step in each})
    callers, tests = (
        [
            Affected(
                found[step.id].uri,
                step.depth,
                line_span(step.line, step.line) if step.line else found[step.id].lines,
                step.predicate is Predicate.COVERS,
                not step.is_proven,
            )
            for step in each
            if step.id in found
        ]
        for each in steps
    )
    direct = [Affected(node.uri, 1, node.lines) for id, node in users.items() if id not in changed]
    own_tests = [Affected(node.uri, 0, node.lines) for node in seeds.values() if graph.is_test(node.id)]
    totals = {"callers": len(direct) + len(reach[0]), "tests": len(own_tests) + len(reach[1])}
    return direct + callers, own_tests + tests, totals


def _old_digests(context: Context, changes: list[Change]) -> dict[int, int]:
    """The tests that ran a symbol just before this change are the very ones to run now."""
    return {context.home.keys.node(*change.old.identity): change.old.digest for change in changes if change.old}


def _around(context: Context, broken: list[Broken]) -> dict[int, Node]:
    """The innermost symbol around each broken use."""
    paths = {each.source for each in broken}
    files = [file.id for file in context.files() if file.place.path in paths]
    by_path: dict[str, list[Node]] = {}
    for node in visible(context, context.vault.store.symbols.in_files(files)):
        by_path.setdefault(node.file.place.path, []).append(node)
    around = {}
    for each in broken:
        line = int(each.lines.partition("-")[0])
        spans = {
            n.symbol.start: n
            for n in by_path.get(each.source, ())
            if n.symbol and n.symbol.start <= line <= n.symbol.end
        }
        if spans:
            around[spans[max(spans)].id] = spans[max(spans)]
    return around
