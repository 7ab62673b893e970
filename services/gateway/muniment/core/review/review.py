"""The answer of `code_review`."""

from collections.abc import Sequence

from msgspec import Struct, msgpack

from muniment.core.answers import fitting, line_span, size_of
from muniment.core.code.nodes import Node, nodes_with_ids
from muniment.core.context import Context, IndexState
from muniment.core.history.checkouts import unread_repositories
from muniment.core.history.revisions import Comparison, compare_with
from muniment.core.review.breakage import Broken, broken_uses
from muniment.core.review.notes import ToRevisit, notes_to_revisit
from muniment.core.review.reach import Affected, affected_by
from muniment.ingest.code.definitions import Sites
from muniment.ingest.history.compare import Version
from muniment.shared.history import Change, State

_SYNC_SECONDS = 20
_RANKS = ("removed", "renamed", "signature", "changed", "annotations", "added")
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
    callers: list[Affected] = []
    tests: list[Affected] = []
    docs: list[ToRevisit] = []
    totals: dict[str, int] = {}
    limits: list[str] = []
    index: IndexState


def review(context: Context, base: str, depth: int, limit: int | None, is_sized: bool = True) -> Review:
    """A small change gets a small answer, unless `limit` asks for that many items of each list."""
    indexer = context.vault.indexer
    # The caller may have saved a file a moment ago, of which the watcher has not told yet.
    if not indexer.wait(indexer.request(), _SYNC_SECONDS):
        return Review(base=base[:200], limits=["The vault is still being indexed."], index=context.index_state())
    comparison = compare_with(context.vault, base)
    changes = [change for each in comparison.changes if (change := _as_seen(context, each))]
    telling = _telling(changes, comparison)
    nodes = _nodes(context, [change.new for change in telling if change.new])
    broken = broken_uses(context, comparison, changes)
    callers, tests, totals = affected_by(context, telling, nodes, broken, depth, limit)
    docs = notes_to_revisit(context, comparison, changes, telling, nodes)
    changed = sorted((_describe(change, nodes) for change in telling), key=lambda c: (_RANKS.index(c.change), c.id))
    unreadable = [place for place in comparison.baseline.unreadable if context.caller.sees(place)]
    answer = Review(
        base=next(reversed(comparison.commits.values())),
        totals={"changed": len(changed), "broken": len(broken), **totals, "docs": len(docs)},
        limits=comparison.limits(unreadable) + unread_repositories(context.vault),
        index=context.index_state(),
    )
    lists: dict[str, Sequence[object]] = {
        "broken": broken,
        "changed": changed,
        "docs": docs,
        "tests": tests,
        "callers": callers,
    }
    _fill(answer, lists, limit, _budget(context, len(changed) + len(broken), limit) if is_sized else None)
    return answer


def _as_seen(context: Context, change: Change) -> Change | None:
    """To a caller who cannot see one end of a move, it is an addition or a removal."""
    old, new = (state if state and context.caller.sees(state.place) else None for state in (change.old, change.new))
    return Change(old, new) if old or new else None


def _telling(changes: list[Change], comparison: Comparison) -> list[Change]:
    """Leave out what follows from another change: a class whose method changed, the members of a new class."""
    symbols = [change for change in changes if change.state.key]
    holders = {(state.place, name) for change in symbols for state in _states(change) for name in _holders(state)}
    wholly = {(c.state.place, c.state.qualified_name) for c in symbols if c.detail in ("added", "moved", "renamed")}
    telling = []
    for change in symbols:
        state = change.state
        is_implied = change.detail in ("changed", "annotations") and (state.place, state.qualified_name) in holders
        is_carried = change.new and any((state.place, name) in wholly for name in _holders(state))
        is_carried = is_carried and (change.old is None or change.old.digest == state.digest)
        if not (is_carried or (is_implied and not state.key.startswith("fn:"))):
            telling.append(change)
    # A file of code is listed when no symbol tells of its change, as when only its imports differ.
    told = {state.place for change in symbols for state in _states(change)}
    files = [change for change in changes if not change.state.key and change.state.place not in told]
    return telling + [change for change in files if _changes_code(change, comparison)]


def _changes_code(file: Change, comparison: Comparison) -> bool:
    old, new = (versions.get(file.state.place) for versions in (comparison.old, comparison.new))
    return _uses(old) != _uses(new)


def _uses(version: Version | None) -> set[object]:
    """What a file calls and imports, on whichever lines."""
    sites = msgpack.decode(version.outline.sites, type=Sites).sites if version and version.outline.sites else []
    return {site.expression for site in sites}


def _states(change: Change) -> list[State]:
    return [state for state in (change.old, change.new) if state]


def _holders(state: State) -> list[str]:
    parts = state.qualified_name.split(".")
    return [".".join(parts[:count]) for count in range(1, len(parts))]


def _nodes(context: Context, states: list[State]) -> dict[State, Node]:
    ids = {state: context.home.keys.node(*state.identity) for state in states}
    nodes = nodes_with_ids(context, ids.values())
    return {state: nodes[id] for state, id in ids.items() if id in nodes}


def _describe(change: Change, nodes: dict[State, Node]) -> Changed:
    old, new = change.old, change.new
    previous = old.uri if old and new and old.identity != new.identity else None
    is_moved = old and new and old.place != new.place and change.detail != "signature"
    symbol = nodes[new].symbol if new in nodes and new else None
    kind = "renamed" if is_moved or change.detail == "moved" else change.detail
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
