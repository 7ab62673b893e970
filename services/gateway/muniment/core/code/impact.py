"""What a change to one symbol can reach."""

from msgspec import Struct

from muniment.core.answers import fitting, line_span, page
from muniment.core.code.find import find_target
from muniment.core.code.nodes import Node, nodes_with_ids
from muniment.core.context import Context, IndexState
from muniment.graph.edges import StoredEdge
from muniment.shared.links import Predicate

_CALLS = (Predicate.CALLS, Predicate.CALLS_UNCERTAIN)
_DOCUMENTS = (Predicate.DOCUMENTS, Predicate.DOCUMENTS_UNCERTAIN)


class Reached(Struct):
    id: str
    depth: int
    predicate: str
    lines: str


class Decision(Struct):
    source: str
    lines: str
    title: str
    predicate: str


class Impact(Struct, kw_only=True):
    target: str
    span: str | None = None
    callers: list[Reached] = []
    callees: list[Reached] = []
    decisions: list[Decision] = []
    tests: list[Reached] = []
    history: list[object] = []
    totals: dict[str, int] = {}
    unresolved: int = 0
    cursor: str | None = None
    index: IndexState


def impact_of(context: Context, target: str, depth: int, cursor: str) -> Impact:
    node = find_target(context, target)
    if node is None:
        return Impact(target=target, index=context.index_state())
    edges, budget = context.vault.store.edges, context.settings.max_impact_bytes
    callers = _callers(context, node, depth)
    outgoing = {edge.target: (1, edge) for edge in edges.from_files([node.file.id], _CALLS) if edge.source == node.id}
    callees = [reached for _, reached in _describe(context, outgoing)]
    tests = [reached for caller, reached in callers if caller.is_in_tests]
    decisions = _decisions(context, node)
    shown, next_cursor = page([reached for _, reached in callers], cursor, budget // 2)
    return Impact(
        target=node.uri,
        span=node.lines,
        callers=shown,
        callees=fitting(callees, budget // 8),
        decisions=fitting(decisions, budget // 8),
        tests=fitting(tests, budget // 8),
        totals={"callers": len(callers), "callees": len(callees), "decisions": len(decisions), "tests": len(tests)},
        unresolved=sum(calls for file, calls in edges.unresolved(node.name).items() if context.file(file)),
        cursor=next_cursor,
        index=context.index_state(),
    )


def _callers(context: Context, node: Node, depth: int) -> list[tuple[Node, Reached]]:
    reached: dict[int, tuple[int, StoredEdge]] = {}
    frontier = [node.id]
    for level in range(1, depth + 1):
        found = sorted(context.vault.store.edges.into(frontier, _CALLS), key=lambda e: (e.predicate, e.line))
        frontier = []
        for edge in found:
            if edge.source not in reached and context.file(edge.file):
                reached[edge.source] = level, edge
                if edge.predicate == Predicate.CALLS:
                    frontier.append(edge.source)
    return _describe(context, reached)


def _describe(context: Context, reached: dict[int, tuple[int, StoredEdge]]) -> list[tuple[Node, Reached]]:
    described = []
    for id, node in nodes_with_ids(context, reached).items():
        depth, edge = reached[id]
        described.append(
            (node, Reached(node.uri, depth, Predicate(edge.predicate).label, line_span(edge.line, edge.line)))
        )
    return sorted(described, key=lambda pair: (pair[1].depth, pair[1].predicate, pair[0].is_in_tests, pair[1].id))


def _decisions(context: Context, node: Node) -> list[Decision]:
    store = context.vault.store
    mentions = [(file, edge) for edge in store.edges.into([node.id], _DOCUMENTS) if (file := context.file(edge.file))]
    outlines = store.contents.outlines({file.version.outline for file, _ in mentions})
    return [
        Decision(file.place.path, line_span(edge.line, edge.line), note.title, Predicate(edge.predicate).label)
        for file, edge in mentions
        if (note := outlines[file.version.outline].note)
    ]
