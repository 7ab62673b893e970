"""Everything that is known of a vault's past, whichever of git and the log it came from."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from muniment.engine.context import Caller
from muniment.features.history.committed import Committed
from muniment.features.history.moments import Baseline, Chronicle, Event, Identity, Moment, PastCommit
from muniment.features.history.recorded import Recorded
from muniment.shared.links import Place
from muniment.shared.sources import Root


class Timeline:
    """It does not change once made. It is the same for all callers: whoever shows an event checks its places."""

    def __init__(
        self,
        roots: Sequence[Root],
        committed: Mapping[str, Committed],
        baseline: Baseline,
        recorded: Recorded,
        unread: list[str],
    ) -> None:
        """`committed` is by the top of each work tree, innermost first. `unread` says why others are left out."""
        self.limits = unread + [limit for each in committed.values() for limit in each.limits]
        """What is missing from it, and why."""
        self.recorded = recorded
        self.tracked = baseline.tracked
        self._folders = {root.source: root.folder for root in roots}
        self._committed = committed
        self._uncommitted = recorded.chronicle(baseline, self._top_of, self._was_committed)
        self._chronicles: list[Chronicle] = [*(each.chronicle for each in committed.values()), self._uncommitted]

    @cached_property
    def commits(self) -> dict[str, PastCommit]:
        """By id. Those of each repository come oldest first."""
        return {id: commit for each in self._committed.values() for id, commit in each.commits.items()}

    def subject_for(self, caller: Caller, commit: str | None) -> str | None:
        """The subject of the commit with this id, unless it may speak of a folder that is hidden from the caller."""
        past = self.commits.get(commit or "")
        return past.moment.commit.subject or None if past and past.moment.commit and past.is_open_to(caller) else None

    @property
    def has_seen_departures(self) -> bool:
        """In a clone of one commit, that history never saw a name go says nothing."""
        return any(each.chronicle.departures for each in self._committed.values())

    def lineage(self, identity: Identity) -> list[Event]:
        """What happened to a symbol or file, under this name and place and its earlier ones. Newest first."""
        lineage: list[Event] = []
        events = self._events_of(identity)
        while events:
            event = events.pop()
            lineage.append(event)
            old = event.change.old
            if old and old.identity != identity:
                identity = old.identity
                events = [earlier for earlier in self._events_of(identity) if earlier.order < event.order]
        return lineage

    def fate(self, event: Event) -> Identity | None:
        """Where something that this event renamed or moved is now. None if it is gone."""
        while new := event.change.new:
            later = (each for each in self._events_of(new.identity) if each.order > event.order)
            departure = next((each for each in later if _leaves(each, new.identity)), None)
            if departure is None:
                return new.identity
            event = departure
        return None

    def departures(self, name: str) -> list[Event]:
        """The events that removed, renamed or moved something with this bare name. Newest first."""
        events = [event for chronicle in self._chronicles for event in chronicle.departures.get(name, ())]
        return events[::-1]

    def events_in(self, is_wanted: Callable[[Place], bool]) -> Iterator[tuple[Identity, list[Event]]]:
        """Each symbol and file in these places to which anything happened, with its events, oldest first."""
        for identity in dict.fromkeys(identity for chronicle in self._chronicles for identity in chronicle.events):
            if is_wanted(identity[0]):
                yield identity, self._events_of(identity)

    def departed_names(self) -> list[str]:
        return sorted({name for chronicle in self._chronicles for name in chronicle.departures})

    def file_events(self, is_committed: bool) -> list[Event]:
        """Those that changed, moved or removed a whole file. Newest first."""
        chronicles = self._chronicles[:-1] if is_committed else [self._uncommitted]
        events = (each for chronicle in chronicles for (_, key), each in chronicle.events.items() if not key)
        distinct = {id(event): event for each in events for event in each if event.change.old}
        return sorted(distinct.values(), key=lambda event: -event.order)

    def changed(self) -> set[Identity]:
        """The symbols and files to which anything happened."""
        return set().union(*(chronicle.events for chronicle in self._chronicles))

    def origin(self, place: Place, oldest: Event | None) -> Moment | None:
        """When something was first seen whose oldest event, if it has any, does not tell of its making."""
        if oldest is None:
            top = self._top_of(place) if place in self.tracked else ""
        elif oldest.change.old is None:
            return oldest.moment
        else:
            place = oldest.change.old.place
            top = oldest.moment.top or (self._top_of(place) if place in self.tracked else "")
        return self._committed[top].base if top else self.recorded.first_indexed(place)

    def first_seen(self, place: Place) -> Moment | None:
        """When a file was made, under whatever name, or else where its history starts."""
        lineage = self.lineage((place, ""))
        made = next((event for event in lineage if event.change.old is None), None)
        return self.origin(place, made or next(reversed(lineage), None))

    def starts_at_the_beginning(self, origin: Moment) -> bool:
        return bool(origin.top) and self._committed[origin.top].is_whole

    def section_written(self, place: Place, digest: int) -> Moment | None:
        """When a section of a note got its text. None if it has had it since the note was first seen."""
        for event in self.lineage((place, "")):
            section = event.change.state.place, digest
            if any(chronicle.sections.get(section) is event.moment for chronicle in self._chronicles):
                return event.moment
        return None

    def _events_of(self, identity: Identity) -> list[Event]:
        events = [event for chronicle in self._chronicles for event in chronicle.events.get(identity, ())]
        # When one step both vacates a name and fills it, the filling counts as the later of the two.
        return sorted(events, key=lambda event: (event.order, not _leaves(event, identity)))

    def _was_committed(self, place: Place) -> bool:
        return any((place, "") in each.chronicle.events for each in self._committed.values())

    def _top_of(self, place: Place) -> str:
        location = os.path.join(self._folders.get(place.source, ""), place.path)
        return next((top for top in self._committed if location.startswith(os.path.join(top, ""))), "")


def _leaves(event: Event, identity: Identity) -> bool:
    return event.change.new is None or event.change.new.identity != identity
