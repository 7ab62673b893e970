"""The answer of `code_review`."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from msgspec import Struct

from muniment.engine.answers import fitting, line_span, size_of
from muniment.engine.context import Context, IndexState
from muniment.features.code.nodes import Node, nodes_with_ids
from muniment.features.history.checkouts import unread_repositories
from muniment.features.history.revisions import Comparison, compare_with
from muniment.features.mentions.results import Mention
from muniment.features.review.breakage import Broken, broken_uses
from muniment.features.review.notes import ToRevisit, notes_to_revisit
from muniment.features.review.reach import Affected, Reach
from muniment.features.review.telling import is_move, telling_changes
from muniment.shared.history import Change, State

_SYNC_SECONDS = 20
_MOST_LISTED = 300
_RANKS = ("removed", "renamed", "moved", "signature", "changed", "annotations", "added")
_SMALLEST_ANSWER_BYTES = 3500
_BYTES_FOR_EACH_CHANGE = 400


class Changed(Struct, omit_defaults=True):
    id: str
    change: str
    lines: str | None = None
    previous: str | None = None
    """Its id before it was renamed or moved."""


class Review(Struct, kw_only=True):
    base: str
    changed: list[Changed] = []
    broken: list[Broken] = []
    mentions: list[Mention] = []
    """Lines that still hold a removed or renamed name, and that no edge explains."""
    callers: list[Affected] = []
    tests: list[Affected] = []
    docs: list[ToRevisit] = []
    totals: dict[str, int] = {}
    limits: list[str] = []
    index: IndexState


class Examined(NamedTuple):
    comparison: Comparison
    changes: list[Change]
    """All that the caller may see."""
    telling: list[Change]
    nodes: dict[State, Node]
    broken: list[Broken]
    reach: Reach
    limits: list[str]


def examine(context: Context, base: str) -> Examined | None:
    """None while the vault is still being indexed."""
    if not context.catch_up(_SYNC_SECONDS, rescan=True):
        if problem := context.vault.problem:
            raise problem
        return None
    comparison = compare_with(context.vault, base)
    changes = [change for each in comparison.changes if (change := _as_seen(context, each))]
    telling = telling_changes(changes, comparison)
    nodes = _nodes(context, [change.new for change in telling if change.new])
    broken = broken_uses(context, comparison, changes)
    unreadable = [place for place in comparison.baseline.unreadable if context.caller.sees(place)]
    limits = comparison.limits(unreadable) + unread_repositories(context.vault)
    return Examined(comparison, changes, telling, nodes, broken, Reach(context, telling, nodes, broken), limits)


def review(context: Context, base: str, depth: int, limit: int | None, is_sized: bool = True) -> Review:
    """A small change gets a small answer, unless `limit` asks for that many items of each list."""
    from muniment.features.review.mentions import LostNames  # Commands that only index need no numpy.

    if (examined := examine(context, base)) is None:
        return Review(base=base[:200], limits=["The vault is still being indexed."], index=context.index_state())
    comparison, changes, telling, nodes, broken, reach, limits = examined
    callers, caller_count = reach.callers(depth, limit or _MOST_LISTED)
    tests = reach.tests(unlikely=False)
    docs = notes_to_revisit(context, comparison, changes, telling, nodes)
    changed = sorted((_describe(change, nodes) for change in telling), key=lambda c: (_RANKS.index(c.change), c.id))
    cited = chain[Broken | ToRevisit](broken, docs)
    listed = {(each.source_id, each.source, int(each.lines.partition("-")[0])) for each in cited}
    mentions = LostNames(context, telling, listed)
    totals = {"mentions": len(mentions), "callers": caller_count, "tests": len(tests)}
    answer = Review(
        base=next(reversed(comparison.commits.values())),
        totals={"changed": len(changed), "broken": len(broken), **totals, "docs": len(docs)},
        limits=limits + mentions.limits,
        index=context.index_state(),
    )
    lists: dict[str, Sequence[object]] = {
        "broken": broken,
        "changed": changed,
        "mentions": mentions.first(limit or _MOST_LISTED),
        "docs": docs,
        "tests": reach.describe(tests[: limit or _MOST_LISTED]),
        "callers": callers,
    }
    _fill(answer, lists, limit, _budget(context, len(changed) + len(broken), limit) if is_sized else None)
    answer.broken.sort(key=lambda each: (each.uncertain, each.symbol))
    return answer


def _as_seen(context: Context, change: Change) -> Change | None:
    """To a caller who cannot see one end of a move, it is an addition or a removal."""
    old, new = (state if state and context.caller.sees(state.place) else None for state in (change.old, change.new))
    return Change(old, new) if old or new else None


def _nodes(context: Context, states: list[State]) -> dict[State, Node]:
    ids = {state: context.home.keys.node(*state.identity) for state in states}
    nodes = nodes_with_ids(context, ids.values())
    return {state: nodes[id] for state, id in ids.items() if id in nodes}


def _describe(change: Change, nodes: dict[State, Node]) -> Changed:
    old, new = change.old, change.new
    previous = old.uri if old and new and old.identity != new.identity else None
    is_moved = is_move(change) and change.detail not in ("signature", "renamed")
    symbol = nodes[new].symbol if new in nodes and new else None
    kind = "moved" if is_moved else change.detail
    return Changed(change.state.uri, kind, line_span(symbol.start, symbol.end) if symbol else None, previous)


def _budget(context: Context, size_of_change: int, limit: int | None) -> int:
    most = context.settings.max_answer_bytes
    return most if limit else min(most, _SMALLEST_ANSWER_BYTES + _BYTES_FOR_EACH_CHANGE * size_of_change)


def _fill(answer: Review, lists: dict[str, Sequence[object]], limit: int | None, budget: int | None) -> None:
    """Each list gets an even share of the room, and what short ones leave goes to the others, weightiest first."""
    lists = {name: items[:limit] for name, items in lists.items()}
    if budget is not None:
        room = budget - size_of(answer)
        shares = {name: fitting(items, room // len(lists)) for name, items in lists.items()}
        for name, items in lists.items():
            others = sum(size_of(share) for other, share in shares.items() if other != name)
            shares[name] = fitting(items, room - others)
        lists = dict(shares)
    for name, items in lists.items():
        setattr(answer, name, list(items))
