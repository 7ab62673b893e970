"""A reference is Missing if it led somewhere when it was written and no longer does, or if it is a broken link."""

from collections import defaultdict
from collections.abc import Callable

from muniment.features.drift.departed import Departed
from muniment.features.drift.findings import Judged, Source, Written, judged
from muniment.features.drift.references import LINKS, Reference
from muniment.features.drift.usage import Usage
from muniment.features.history.moments import Event, Moment
from muniment.features.history.timeline import Timeline
from muniment.ingest.notes.linker import names_file
from muniment.shared.folder_roles import is_example_path
from muniment.shared.history import State
from muniment.shared.links import Place
from muniment.shared.notes import MentionForm
from muniment.shared.outline import qualified_name

_VALUES = ("const:", "var:", "env:", "column:")


class MissingCheck:
    def __init__(self, timeline: Timeline, usage: Usage, heads: set[str], is_visible: Callable[[Place], bool]) -> None:
        self._timeline, self._usage, self._heads, self._is_visible = timeline, usage, heads, is_visible
        self._departures: dict[State, list[Event]] = defaultdict(list)
        for event in (event for name in timeline.departed_names() for event in timeline.departures(name)):
            if event.change.old:
                self._departures[event.change.old].append(event)
        self.departed = Departed(self._departures)

    def judge(self, source: Source, reference: Reference, written: Written, section: Written) -> Judged | None:
        """`written` is of the line, since an edit elsewhere in its section does not mend it."""

        def departures(state: State) -> list[Event]:
            return self._departures[state] if self._is_visible(state.place) else []

        def unseen(state: State) -> list[Event]:
            return [each for each in departures(state) if not written.moment.knows_of(each.moment)]

        def was_there(state: State) -> bool:
            # Examples define the same made-up names that guides do.
            if is_example_path(state.place.path) and not (reference.home or is_example_path(source.place.path)):
                return False
            return any(self._had_arrived(state, each, written.moment) for each in unseen(state))

        def is_read_by_name(state: State) -> bool:
            """A string keeps no function or class alive, but it is how programs make members and read settings."""
            is_member_or_value = "." in state.qualified_name or state.key.startswith(_VALUES)
            return is_member_or_value and self._usage.quotes(reference.last_name)

        lost = () if reference.evidence else self.departed.lost(reference, self._usage, was_there, self._is_settled)
        if not reference.evidence and all(map(is_read_by_name, lost)):
            return None
        # It may have moved a few times, and kept its name, before it went.
        events = [event for state in self.departed.fitting(reference, unseen) for event in unseen(state)]
        if not events and (states := self.departed.fitting(reference, departures)):
            # Whoever writes of a name after it has gone says that it has, but a link is broken all the same.
            if reference.mention.form not in LINKS:
                return None
            events = [event for state in states for event in departures(state)]
        if events:
            departure = max(events, key=lambda event: event.order)
            has_moved_out = self._has_moved_out(departure, source.place, section) or (
                (reference.is_owner_open or not reference.home) and self._may_be_inherited(departure)
            )
            if has_moved_out and not reference.evidence:
                return None
            return self._with_fate(source, reference, written, departure)
        if self._may_be_made(reference, written):
            return None
        return judged("Missing", "absent", reference.evidence, source, reference, written, None)

    def _has_moved_out(self, departure: Event, note: Place, section: Written) -> bool:
        """To another package, since whoever removed its whole file went through this note and kept the name."""
        removal = departure.moment
        if departure.change.new or not removal.commit or self._usage.has_file(departure.change.state.place):
            return False
        return section.moment.knows_of(removal) and any(e.moment is removal for e in self._timeline.lineage((note, "")))

    def _may_be_inherited(self, departure: Event) -> bool:
        """From a dependency: the commit that removed a member also gave its type, or that type's heirs, other bases."""
        member, commit = departure.change.state, departure.moment.commit
        owner = member.qualified_name.rpartition(".")[0]
        if not (owner and commit) or departure.change.new:
            return False
        types = [each for each in self._timeline.commits[commit.id].changes if each.state.key.startswith("class:")]
        own = [each for each in types if (each.state.place, each.state.qualified_name) == (member.place, owner)]
        has_owner_gone = any(each.detail == "removed" for each in own)
        return any(each.detail == "signature" for each in (types if has_owner_gone else own))

    def _is_settled(self, state: State) -> bool:
        """Once other commits have followed a removal, the code is taken to work."""
        return all((commit := e.moment.commit) and commit.id not in self._heads for e in self._departures[state])

    def _may_be_made(self, reference: Reference, written: Written) -> bool:
        """For what history never saw: code that has the word may write that file, or make or take that member.

        A link to a file, a sample and a list of members can mean only one thing, so they are broken all the same.
        """
        mention = reference.mention
        if names_file(mention):
            return mention.form not in LINKS and "#" not in mention.name and self._usage.has(reference.name)
        # Sphinx's names are labels first, and manuals file arguments and options under them too.
        is_label = mention.form in LINKS
        has_history = written.moment.commit and self._timeline.has_seen_departures
        is_loose = mention.form is not MentionForm.SAMPLE and "." in mention.name
        return bool(is_label or (is_loose and has_history)) and self._usage.has(reference.last_name)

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
            # A move keeps a name good, unless the note says where it is, and it is no longer there.
            spelled = f".{path.rpartition('/')[0].replace('/', '.')}.{name.rpartition('.')[2]}"
            if spelled.endswith(f".{reference.name}") and not reference.home:
                return None
        found = judged("Missing", change, f"It was {change}.", source, reference, written, departure)
        found.finding.symbol, found.finding.suggestion = old.uri, suggestion
        return found
