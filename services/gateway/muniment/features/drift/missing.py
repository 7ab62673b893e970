"""A reference is Missing if it led somewhere when it was written and no longer does, or if it is a broken link."""

from collections import defaultdict
from collections.abc import Callable

from muniment.features.drift.departed import Departed
from muniment.features.drift.findings import Judged, Source, Written, judged
from muniment.features.drift.references import LINKS, Reference
from muniment.features.history.moments import Event, Moment
from muniment.features.history.timeline import Timeline
from muniment.shared.history import State
from muniment.shared.links import Place
from muniment.shared.outline import qualified_name

_VALUES = ("const:", "var:", "env:", "column:")


class MissingCheck:
    def __init__(self, timeline: Timeline, is_visible: Callable[[Place], bool]) -> None:
        self._timeline, self._is_visible = timeline, is_visible
        self._departures: dict[State, list[Event]] = defaultdict(list)
        for event in (event for name in timeline.departed_names() for event in timeline.departures(name)):
            if event.change.old and is_visible(event.change.old.place):
                self._departures[event.change.old].append(event)
        self.departed = Departed(self._departures)

    def judge(self, source: Source, reference: Reference, written: Written) -> Judged | None:
        """`written` is of the line, since an edit elsewhere in its section does not mend it."""

        def unseen(state: State) -> list[Event]:
            return [each for each in self._departures[state] if not written.moment.knows_of(each.moment)]

        def was_there(state: State) -> bool:
            return any(self._had_arrived(state, each, written.moment) for each in unseen(state))

        meant = self.departed.meant_by(reference, was_there)
        # A string keeps no function or class alive, but it is how programs make members and read their settings.
        if reference.is_quoted:
            meant = [each for each in meant if "." not in each.qualified_name and not each.key.startswith(_VALUES)]
        if not (meant or reference.evidence):
            return None
        # It may have moved a few times, and kept its name, before it went.
        states = self.departed.meant_by(reference, unseen, must_be_sure=False)
        events = [event for state in states for event in unseen(state)]
        if not events and (states := self.departed.meant_by(reference, must_be_sure=False)):
            # Whoever writes of a name after it has gone says that it has, but a link is broken all the same.
            if reference.mention.form not in LINKS:
                return None
            events = [event for state in states for event in self._departures[state]]
        if not events:
            if reference.may_be_mixed_in and written.moment.commit and self._timeline.has_seen_departures:
                return None
            return judged("Missing", "absent", reference.evidence, source, reference, written, None)
        return self._with_fate(source, reference, written, max(events, key=lambda event: event.order))

    def _had_arrived(self, state: State, departure: Event, moment: Moment) -> bool:
        earlier = (each for each in self._timeline.lineage(state.identity) if each.order < departure.order)
        arrivals = (each for each in earlier if not each.change.old or each.change.old.identity != state.identity)
        return (arrival := next(arrivals, None)) is None or moment.knows_of(arrival.moment)

    def _with_fate(self, source: Source, reference: Reference, written: Written, departure: Event) -> Judged | None:
        old, fate = departure.change.old, self._timeline.fate(departure)
        assert old
        change, suggestion = "removed", None
        if fate and self._is_visible(fate[0]):
            path, name = fate[0].path, qualified_name(fate[1])
            change = "moved" if name == old.qualified_name else "renamed"
            suggestion = name if change == "renamed" else f"{path}#{name}" if name else path
            # A move keeps a name good, unless the note says where it is.
            if name.rpartition(".")[2] == reference.name and not reference.home:
                return None
        found = judged("Missing", change, f"It was {change}.", source, reference, written, departure)
        found.finding.symbol, found.finding.suggestion = old.uri, suggestion
        return found
