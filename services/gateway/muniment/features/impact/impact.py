"""The answer of `code_impact`: as much of a change's radius as fits, with a cursor for the rest."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import UNSET, Struct, UnsetType

from muniment.engine.answers import fitting, line_span, offset_of, size_of
from muniment.engine.context import Context, IndexState
from muniment.features.code.find import find_targets
from muniment.features.code.near_names import near_names
from muniment.features.code.nodes import Node, nodes_with_ids
from muniment.features.decisions.governing import Decision
from muniment.features.history.events import RecentChange, recent_events
from muniment.features.impact.entries import EntryPoint, describe_entries
from muniment.features.impact.radius import radius_of
from muniment.features.mentions.results import Mention
from muniment.shared.errors import BadInput
from muniment.shared.links import UNCERTAIN_PREDICATES

if TYPE_CHECKING:
    from muniment.features.code.walk import Step, Steps

_WEIGHTS = {"callers": 9, "callees": 3, "tests": 5, "decisions": 3, "entry_points": 3, "mentions": 3}
"""How the room in an answer is divided among the lists that have more to show. What one leaves goes to the later."""
_LISTS = tuple(_WEIGHTS)
_FILLING_ORDER = "decisions", "entry_points", "callees", "mentions", "tests", "callers"
_FIRST_MENTIONS_BYTES = 2000
"""Past the first few, the mentions of a common word are noise, and are left for the next pages."""
_SMALL_ITEM_BYTES = 110
_CURSOR_BYTES = 50


class Reached(Struct, omit_defaults=True):
    id: str
    depth: int
    predicate: str
    """It ends in `-uncertain` if any edge on the way is uncertain."""
    lines: str
    """Where it uses the next symbol on the way. For a callee or an overridden method, its definition."""
    via: str = ""
    """The next symbol on the way, unless that is the target."""


class Impact(Struct, kw_only=True):
    target: str
    span: str | None = None
    callers: list[Reached] = []
    callees: list[Reached] = []
    decisions: list[Decision] = []
    tests: list[Reached] = []
    more_tests: bool | UnsetType = UNSET
    """Less likely tests may have a path to it too. `all_tests` lists them."""
    entry_points: list[EntryPoint] = []
    mentions: list[Mention] = []
    """Lines that hold the name, and that no edge explains."""
    covered: bool | UnsetType = UNSET
    """Whether imported coverage saw it run, if it was measured as it is now."""
    history: list[RecentChange] = []
    totals: dict[str, int] = {}
    unresolved: int = 0
    """Calls of this name that have no proven target. Weigh them before taking "no callers" to mean unused."""
    suggestions: list[str] | UnsetType = UNSET
    """Near names, if nothing has this one."""
    limits: list[str] | UnsetType = UNSET
    cursor: str | None = None
    index: IndexState


class _Listing(NamedTuple):
    """One of the answer's lists. Its items are made as they are shown, and None is one that has just been removed."""

    length: int
    between: Callable[[int, int], Sequence[object]]


def impact_of(context: Context, target: str, depth: int, cursor: str, all_tests: bool) -> Impact:
    targets = find_targets(context, target)
    if not targets:
        totals = dict.fromkeys((*_LISTS, "proven_callers"), 0)
        suggestions = near_names(context, target)
        return Impact(target=target[:200], totals=totals, suggestions=suggestions, index=context.index_state())
    state = context.index_state()  # Taken first, so that a graph from before the index's end is not called ready.
    node, radius = targets[0], radius_of(context, targets, depth, all_tests)
    callers, tests, decisions, entries, hits = (
        radius.callers,
        radius.tests,
        radius.decisions,
        radius.entries,
        radius.hits,
    )

    def reached(steps: Steps) -> _Listing:
        return _Listing(len(steps), lambda start, end: _describe_all(context, list(steps.between(start, end)), node))

    lists = {
        "callers": reached(callers),
        "callees": reached(radius.callees),
        "tests": reached(tests),
        "decisions": _Listing(len(decisions), lambda start, end: decisions[start:end]),
        "entry_points": _Listing(len(entries), lambda start, end: describe_entries(context, entries[start:end])),
        "mentions": _Listing(len(hits), lambda start, end: list(map(radius.search.describe, hits[start:end]))),
    }
    totals = {name: listing.length for name, listing in lists.items()}
    answer = Impact(
        target=node.uri,
        span=radius.span,
        more_tests=tests.has_more or UNSET,
        covered=UNSET if radius.covered is None else radius.covered,
        history=recent_events(context, node),
        totals=totals | {"proven_callers": callers.proven_count},
        unresolved=radius.unresolved,
        limits=radius.limits or UNSET,
        index=state,
    )
    _fill(answer, lists, _starts(cursor, totals), context.settings.max_impact_bytes)
    return answer


def _starts(cursor: str, totals: dict[str, int]) -> dict[str, int]:
    """A cursor says how much of each list has been shown, and how many callers there were."""
    if not cursor:
        return dict.fromkeys(_LISTS, 0)
    *offsets, callers = cursor.split(".")
    if len(offsets) != len(_LISTS) or offset_of(callers) != totals["callers"]:
        raise BadInput("That cursor is from another question, or the code has changed. Leave it out to start again.")
    return dict(zip(_LISTS, map(offset_of, offsets), strict=True))


def _fill(answer: Impact, lists: Mapping[str, _Listing], starts: dict[str, int], most_bytes: int) -> None:
    """Put as much of each list into the answer as fits, and set its cursor."""
    room = most_bytes - size_of(answer) - _CURSOR_BYTES
    ends, waiting = dict(starts), [name for name in _FILLING_ORDER if starts[name] < lists[name].length]
    for position, name in enumerate(waiting):
        budget = max(room, 0) * _WEIGHTS[name] // sum(_WEIGHTS[each] for each in waiting[position:])
        if name == "mentions" and not starts[name]:
            budget = min(budget, _FIRST_MENTIONS_BYTES)
        items = lists[name].between(starts[name], starts[name] + 1 + budget // _SMALL_ITEM_BYTES)
        # One item is shown even if it is too long, so that every page moves on.
        taken = fitting(items, budget) or list(items[:1])
        ends[name] += len(taken)
        room -= size_of(taken)
        setattr(answer, name, [item for item in taken if item])
    if any(ends[name] < lists[name].length for name in _LISTS):
        answer.cursor = ".".join(map(str, (*ends.values(), answer.totals["callers"])))


def _describe_all(context: Context, steps: list[Step], target: Node) -> list[Reached | None]:
    nodes = nodes_with_ids(context, {id for step in steps for id in (step.id, step.via)})
    return [_describe(step, nodes, target) for step in steps]


def _describe(step: Step, nodes: Mapping[int, Node], target: Node) -> Reached | None:
    """None for a symbol that was removed a moment ago."""
    node, via = nodes.get(step.id), nodes.get(step.via)
    if node is None:
        return None
    label = step.predicate.label
    is_guess = not step.is_proven and step.predicate not in UNCERTAIN_PREDICATES
    return Reached(
        node.uri,
        step.depth,
        f"{label}-uncertain" if is_guess else label,
        line_span(step.line, step.line) if step.line else node.lines,
        via.symbol.qualified_name if via and via.symbol and via.id != target.id else "",
    )
