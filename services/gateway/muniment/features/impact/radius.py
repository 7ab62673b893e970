"""Everything that a change to one symbol or file can reach, before any of it is cut to fit an answer."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING, NamedTuple

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.code.coverage import measurements, tests_of
from muniment.features.code.nodes import Node, visible
from muniment.features.code.tests import EVERY, LIKELY, steps_to_tests
from muniment.features.decisions.governing import Decision, decisions_of
from muniment.features.impact.entries import Found, search_entries

if TYPE_CHECKING:
    from muniment.features.code.walk import CodeGraph, Steps
    from muniment.features.mentions.mentions import Hit, MentionSearch

_WITHOUT_MEMBERS = ("fn", "test", "macro", "const", "var", "field", "property")
_ENTRIES_CUT = "So much code leads here that the search for entry points stopped early. Farther ones may be missing."


class Radius(NamedTuple):
    span: str
    callers: Steps
    callees: Steps
    tests: Steps
    decisions: list[Decision]
    entries: list[Found]
    hits: list[Hit]
    search: MentionSearch
    """It puts the hits into words."""
    covered: bool | None
    unresolved: int
    limits: list[str]


def radius_of(context: Context, targets: list[Node], depth: int, all_tests: bool) -> Radius:
    """`targets` are one node, or the overloads of one function."""
    from muniment.features.code.callers import callees_of, callers_of  # Commands that only index need no numpy.
    from muniment.features.code.graphs import code_graph
    from muniment.features.mentions.mentions import MentionSearch

    node, graph, search = targets[0], code_graph(context), MentionSearch(context)
    overloads, members = _overloads_called_instead(context, graph, targets), _members(context, graph, node)
    seeds = [*targets, *overloads, *members]
    ids, measured = [seed.id for seed in seeds], measurements(context, seeds)
    callers = callers_of(graph, ids, depth)
    name = node.name if node.symbol else posixpath.basename(node.file.place.path)
    decisions = decisions_of(context, node, seeds[1:])
    cited = {(each.source_id, each.source, each.lines) for each in decisions}
    hits = search.of(name, [*targets, *overloads], cited)
    entries, is_cut = search_entries(context, graph, seeds, callers)
    widened = [f"No call was traced to this very overload, so this covers all {len(targets) + len(overloads)}."]
    return Radius(
        span=node.lines if node.symbol else _span_of_file(context, node),
        callers=callers,
        callees=callees_of(graph, ids),
        tests=steps_to_tests(context, seeds, tests_of(context, measured), EVERY if all_tests else LIKELY),
        decisions=decisions,
        entries=entries,
        hits=hits,
        search=search,
        covered=any(each.has_run for each in measured) if measured else None,
        unresolved=sum(
            calls for file, calls in context.store.edges.unresolved(node.name).items() if context.file(file)
        ),
        limits=widened * bool(overloads) + [_ENTRIES_CUT] * is_cut + search.limits(),
    )


def _overloads_called_instead(context: Context, graph: CodeGraph, targets: list[Node]) -> list[Node]:
    """A call goes to one definition. In Python and TypeScript the others only declare how that one may be called."""

    def is_called(nodes: list[Node]) -> bool:
        return any(is_call for _, _, is_call in graph.uses([node.id for node in nodes]))

    symbol, file = targets[0].symbol, targets[0].file
    if symbol is None or symbol.kind != "fn" or is_called(targets):
        return []
    others = [
        node
        for node in visible(
            context, (each for each in context.store.symbols.named(symbol.name) if each.file == file.id)
        )
        if node.symbol and node.symbol.qualified_name == symbol.qualified_name and node not in targets
    ]
    return others if others and is_called(others) else []


def _members(context: Context, graph: CodeGraph, node: Node) -> list[Node]:
    """What a file or a type includes. Members that are written elsewhere are looked for in the type's folder."""
    if node.symbol and node.symbol.kind in _WITHOUT_MEMBERS:
        return []
    folder = posixpath.dirname(node.file.place.path)
    users = (context.file(id) for id in graph.files_using(node.id)) if node.symbol else ()
    files = {node.file.id, *(file.id for file in users if file and posixpath.dirname(file.place.path) == folder)}
    nodes = visible(context, context.vault.store.symbols.in_files(files))
    if node.symbol is None:
        return nodes
    name = node.symbol.qualified_name
    namesakes = {each.file.id for each in nodes if each.symbol and each.symbol.qualified_name == name} - {node.file.id}
    members = (each for each in nodes if each.symbol and each.symbol.qualified_name.startswith(f"{name}."))
    return [each for each in members if each.file.id not in namesakes]


def _span_of_file(context: Context, node: Node) -> str:
    passages = context.vault.store.contents.passages_of([node.file])[node.file.id]
    return line_span(1, passages[-1].end if passages else 1)
