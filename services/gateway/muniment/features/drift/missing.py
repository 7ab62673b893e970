"""Decide with history's help whether a name that the code lacks is Missing, and say what became of it."""

import posixpath
from collections.abc import Callable

from muniment.features.drift.findings import Written
from muniment.features.history.moments import Event
from muniment.features.history.timeline import Timeline
from muniment.ingest.drift.results import Absent
from muniment.ingest.drift.samples import is_sample_path
from muniment.ingest.notes.mentions import is_distinctive
from muniment.shared.history import State
from muniment.shared.links import Place
from muniment.shared.outline import qualified_name

_SHORTEST_NAME = 3
_MINOR_KINDS = ("var:", "field:", "property:")


def departure_of(timeline: Timeline, absent: Absent, is_visible: Callable[[Place], bool]) -> Event | None:
    """The event by which the vault last lost what a mention names."""
    name = absent.name.rpartition("/" if absent.is_file else ".")[2]
    events = [
        event
        for event in timeline.departures(name)
        if (old := event.change.old) and is_visible(old.place) and is_meant(old, absent) and _loses_name(event, absent)
    ]
    in_owner = [event for event in events if event.change.old and event.change.old.place == absent.owner]
    # A name that unrelated files had, such as `index.js`, stands for a kind of file.
    is_generic = absent.is_file and "/" not in absent.name and sum(not event.change.new for event in events) > 1
    return next(iter(in_owner or ([] if is_generic else events)), None)


def is_missing(
    timeline: Timeline, absent: Absent, departure: Event | None, note: Place, written: Written | None
) -> bool:
    if departure is None:
        has_history = written is not None and written.moment.commit is not None and timeline.has_seen_departures
        return bool(absent.evidence) and not (absent.is_circumstantial and has_history)
    if absent.evidence:
        return True
    note_made = timeline.first_seen(note) if written and written.moment.top else None
    if not departure.change.new and note_made and note_made.commit and note_made.knows_of(departure.moment):
        return False  # The note never was about it. Most likely it means a successor in another project.
    old = departure.change.old
    assert old
    predates = written is None or not written.moment.knows_of(departure.moment)
    if absent.is_file or "." in absent.name:
        return predates or not absent.is_doubtful
    if len(absent.name) < _SHORTEST_NAME:
        return False
    is_major = not old.key.startswith(_MINOR_KINDS)
    is_telling = is_distinctive(absent.name) or absent.text.endswith(")")
    if absent.is_doubtful:
        return predates and is_major and is_telling and "." not in old.qualified_name
    return is_telling or (is_major and (predates or absent.name[0].isupper()))


def successor_of(timeline: Timeline, departure: Event, is_visible: Callable[[Place], bool]) -> str | None:
    """What to write instead: a qualified name, or a path."""
    fate = timeline.fate(departure)
    if fate is None or not is_visible(fate[0]):
        return None
    (place, key), old = fate, departure.change.old
    if not key:
        return place.path
    return (
        qualified_name(key)
        if old and old.qualified_name != qualified_name(key)
        else f"{place.path}#{qualified_name(key)}"
    )


def is_meant(old: State, absent: Absent) -> bool:
    is_sample = is_sample_path(old.place.path) and old.place != absent.owner
    if absent.is_file:
        if is_sample and "/" not in absent.name:
            return False
        return not old.key and f"/{old.place.path}".endswith("/" + posixpath.normpath(absent.name).lstrip("./"))
    if not old.key or is_sample:
        return False
    written, had = _folded(absent.name), _folded(old.qualified_name)
    if written == had[-len(written) :]:
        return True
    # What stands before its name in the file must be its module or its package.
    module = _folded(posixpath.splitext(old.place.path)[0].replace("/", "."))
    return written[-len(had) :] == had and (old.place == absent.owner or set(written[: -len(had)]) <= set(module))


def _loses_name(event: Event, absent: Absent) -> bool:
    """A move keeps a name good, unless the note gives its module too."""
    old, new = event.change.old, event.change.new
    if old is None or new is None or absent.is_file:
        return True
    if "." not in absent.name:
        return old.name != new.name or old.place == absent.owner != new.place
    before, after = (each.qualified_name.split(".")[-1 - absent.name.count(".") :] for each in (old, new))
    return before != after or not is_meant(new, absent) or old.place == absent.owner != new.place


def _folded(name: str) -> list[str]:
    return name.replace("_", "").lower().split(".")
