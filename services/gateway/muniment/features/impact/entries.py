"""How the outside reaches a target: by an entry point of its own, or of one of its callers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.code.entry_points import Entry, entry_points_of
from muniment.features.code.nodes import Node, nodes_with_ids
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.wiring.hooks import BASE_CLASS, DECORATOR

if TYPE_CHECKING:
    from muniment.features.code.walk import CodeGraph, Steps


class EntryPoint(Struct, omit_defaults=True):
    kind: str
    name: str
    id: str
    """The symbol that it runs."""
    depth: int
    """0 for the target or its class, and otherwise that of the caller."""
    source: str
    lines: str
    """Where it is declared."""
    uncertain: bool = False
    source_id: str = ""


Found = tuple[Entry, int, bool]
"""An entry point, its depth, and whether it is a guess."""


def entries_of(context: Context, graph: CodeGraph, targets: Sequence[Node], callers: Steps) -> list[Found]:
    return search_entries(context, graph, targets, callers)[0]


def search_entries(
    context: Context, graph: CodeGraph, targets: Sequence[Node], callers: Steps
) -> tuple[list[Found], bool]:
    """Routes, commands and the like come first, nearest first. If `callers` have none, the search goes on past them.

    The flag says whether it stopped early.
    """
    from muniment.features.code.callers import entered_callers

    ids = [node.id for node in targets]
    public = [node.id for node in targets if not node.name.startswith("_") or node.name.endswith("__")]
    owners = set(graph.owners(public).values()) - set(ids)
    # A decorator on a class says nothing of its methods, but a base class may call any of them.
    own = [
        (entry, 0, entry.symbol in owners)
        for entry in entry_points_of(context, graph.with_entry_points([*ids, *owners]))
        if entry.symbol not in owners or entry.kind != DECORATOR
    ]
    near = callers.running(graph.is_entered & ~graph.in_tests)
    found, is_cut = own + _of_callers(context, near), False
    if len(callers) and all(map(_is_weak, found)):
        further, is_cut = entered_callers(graph, ids, context.settings.max_depth)
        found = own + _of_callers(context, near | further)
    return sorted(found, key=lambda each: (_is_weak(each), each[2], each[1])), is_cut


def describe_entries(context: Context, found: Sequence[Found]) -> list[EntryPoint | None]:
    nodes = nodes_with_ids(context, {entry.symbol for entry, _, _ in found})
    return [
        EntryPoint(
            entry.kind,
            entry.name,
            nodes[entry.symbol].uri,
            depth,
            entry.declared_in.place.path,
            line_span(entry.line, entry.line),
            is_guess,
            context.snapshot.source_id(entry.declared_in.place),
        )
        if entry.symbol in nodes
        else None
        for entry, depth, is_guess in found
    ]


def _of_callers(context: Context, running: dict[int, tuple[int, bool]]) -> list[Found]:
    entries = entry_points_of(context, running)
    return [(each, *running[each.symbol]) for each in entries if not is_test_path(each.declared_in.place.path)]


def _is_weak(found: Found) -> bool:
    """A dependency has hold of the code, but nothing says when it runs it."""
    return found[0].kind in (DECORATOR, BASE_CLASS)
