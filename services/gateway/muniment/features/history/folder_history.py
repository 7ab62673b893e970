"""What changed in a folder or a file, summed up by symbol."""

from collections.abc import Callable

from msgspec import Struct

from muniment.engine.context import Context
from muniment.features.history.events import SHORT_ID, HistoryEvent, describe
from muniment.features.history.moments import Event, Identity, Moment
from muniment.features.history.past import place_filter
from muniment.features.history.timeline import Timeline
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.links import Place, symbol_id
from muniment.shared.outline import qualified_name

_MOST_TELLING_FIRST = ("renamed", "moved", "signature", "body", "annotations")


class Changed(Struct, omit_defaults=True):
    id: str
    change: str
    """`defined`, `changed` or `removed`, over the whole time."""
    timestamp: str
    """This, `commit` and `subject` are of its newest change."""
    commit: str | None = None
    subject: str | None = None
    detail: str | None = None
    previous: str | None = None
    successor: str | None = None
    times: int = 1


def changes_in(
    context: Context, timeline: Timeline, is_inside: Callable[[Place], bool], is_recent: Callable[[Moment], bool]
) -> list[Changed]:
    """Source before tests, and newest first. What one entry implies gets none of its own."""
    is_visible = place_filter(context)
    recent: dict[Identity, list[Event]] = {}
    for identity, events in timeline.events_in(lambda place: is_inside(place) and is_visible(place)):
        if events := [event for event in events if is_recent(event.moment)]:
            recent[identity] = events
    changed = {
        identity: _summed(context, timeline, identity, [describe(event, identity, is_visible) for event in events])
        for identity, events in recent.items()
    }
    arrivals = {each.previous for each in changed.values()}
    kept = [
        identity
        for identity in _without_implied(changed)
        if changed[identity].id not in arrivals or changed[identity].change != "removed"
    ]
    kept.sort(key=lambda identity: (is_test_path(identity[0].path), -recent[identity][-1].moment.time, identity))
    return [changed[identity] for identity in kept]


def _summed(context: Context, timeline: Timeline, identity: Identity, events: list[HistoryEvent]) -> Changed:
    last = events[-1]
    commit, subject = last.commit and last.commit[:SHORT_ID], timeline.subject_for(context.caller, last.commit)
    summed = Changed(symbol_id(*identity), last.change, last.timestamp, commit, subject, times=len(events))
    if last.change == "removed":
        summed.detail, summed.successor = last.detail, last.successor
    elif events[0].change == "defined":
        summed.change = "defined"
    else:
        details = {event.detail for event in events}
        summed.change, summed.detail = "changed", next((each for each in _MOST_TELLING_FIRST if each in details), None)
        summed.previous = next((event.previous for event in events if event.previous), None)
    return summed


def _without_implied(changed: dict[Identity, Changed]) -> list[Identity]:
    """A file or class that came, went or moved stands for its members. Otherwise they stand for it."""
    by_name = {(place, qualified_name(key)): each for (place, key), each in changed.items()}
    holders = {(place, key): [(place, name) for name in _holders(qualified_name(key))] for place, key in changed}
    with_changed_members = {holder for of_one in holders.values() for holder in of_one}

    def is_implied(identity: Identity) -> bool:
        own = changed[identity]
        if own.detail == "body" and (identity[0], qualified_name(identity[1])) in with_changed_members:
            return True
        around = (by_name[holder] for holder in holders[identity] if holder in by_name)
        if own.change != "changed":
            return any(each.change == own.change for each in around)
        return bool(own.previous) and own.times == 1 and any(each.previous for each in around)

    return [identity for identity in changed if not is_implied(identity)]


def _holders(name: str) -> list[str]:
    """`Client.send` lies in `Client` and in the file, whose name is empty."""
    parts = name.split(".") if name else []
    return [".".join(parts[:count]) for count in range(len(parts))]
