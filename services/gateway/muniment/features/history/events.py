"""A symbol's timeline as callers see it."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from muniment.engine.context import Context
from muniment.features.code.nodes import Node
from muniment.features.history.moments import Event, Identity, Moment
from muniment.features.history.past import place_filter, timeline_at_hand
from muniment.features.history.timeline import Timeline
from muniment.shared.links import Place

_RECENT = 3
SHORT_ID = 12


class HistoryEvent(Struct, omit_defaults=True):
    change: Literal["defined", "changed", "removed"]
    timestamp: str
    provenance_anchor: str | None
    commit: str | None
    subject: str | None = None
    imported: bool = False
    """It was read from git, and not seen as it happened."""
    detail: str | None = None
    """`signature`, `body`, `annotations`, `renamed` or `moved`; or `or earlier`, where history starts."""
    previous: str | None = None
    successor: str | None = None


class RecentChange(Struct, omit_defaults=True):
    change: str
    timestamp: str
    commit: str | None = None
    subject: str | None = None


def recent_events(context: Context, node: Node) -> list[RecentChange]:
    """The last few, oldest first, and in short. It is quick enough to add to any answer."""
    timeline = timeline_at_hand(context.vault)
    events = events_of(context, timeline, identity_of(node), _RECENT) if timeline else []
    return [RecentChange(e.change, e.timestamp, e.commit and e.commit[:SHORT_ID], e.subject) for e in events]


def identity_of(node: Node) -> Identity:
    return node.file.place, node.symbol.key if node.symbol else ""


def events_of(
    context: Context,
    timeline: Timeline,
    identity: Identity,
    limit: int | None = None,
    is_recent: Callable[[Moment], bool] = lambda _: True,
) -> list[HistoryEvent]:
    """Oldest first. With a limit, only that many of the newest."""
    is_visible = place_filter(context)
    lineage = timeline.lineage(identity)
    events, is_cut = [], False
    for event in lineage[:limit]:
        if is_recent(event.moment):
            events.append(describe(event, identity, is_visible))
        if old := event.change.old:
            if is_cut := not is_visible(old.place):
                break
            identity = old.identity
    oldest = lineage[-1] if lineage else None
    goes_further = not is_cut and (oldest is None or oldest.change.old)
    if goes_further and (origin := timeline.origin(identity[0], oldest)) and is_recent(origin):
        detail = None if timeline.starts_at_the_beginning(origin) else "or earlier"
        # The commit that history starts from is not imported. The next record of the symbol vouches for it.
        witness = oldest.moment if oldest else timeline.recorded.first_indexed(identity[0])
        events.append(_at(origin, "defined", detail, witness.anchor if witness else None))
    for each in events:
        each.subject = timeline.subject_for(context.caller, each.commit)
    return events[:limit][::-1]


def describe(event: Event, identity: Identity, is_visible: Callable[[Place], bool]) -> HistoryEvent:
    """All but the commit's subject, which not every caller may see."""
    old, new = event.change.old, event.change.new
    if new is None:
        return _at(event.moment, "removed")
    if old is None or not is_visible(old.place):
        return _at(event.moment, "defined")
    detail = "body" if event.change.detail == "changed" else event.change.detail
    if new.identity != identity:
        shown = _at(event.moment, "removed")
        if is_visible(new.place):
            shown.detail, shown.successor = "renamed" if detail == "renamed" else "moved", new.uri
        return shown
    shown = _at(event.moment, "changed", detail)
    shown.previous = old.uri if old.identity != new.identity else None
    return shown


def _at(
    moment: Moment,
    change: Literal["defined", "changed", "removed"],
    detail: str | None = None,
    receipt: bytes | None = None,
) -> HistoryEvent:
    anchor, commit = moment.anchor or receipt, moment.commit
    shown = HistoryEvent(change, moment.timestamp, anchor.hex() if anchor else None, None, detail=detail)
    if commit:
        shown.commit, shown.imported = commit.id, True
    return shown
