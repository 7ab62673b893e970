"""Hold the references of notes and approved decisions against the timeline."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from muniment.engine.context import Context
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import memo
from muniment.features.code.entry_points import routes
from muniment.features.decisions.approved import meant_by, namings
from muniment.features.decisions.standing import Standing
from muniment.features.drift.findings import Judged, Source, Written, judged, when_written
from muniment.features.drift.missing import MissingCheck
from muniment.features.drift.notes import Notes, references_in
from muniment.features.drift.references import Reference
from muniment.features.drift.routes import FindLostRoutes, is_served
from muniment.features.drift.stale import Changed, StaleCheck
from muniment.features.drift.surveys import Surveyed, surveys
from muniment.features.drift.usage import Usage
from muniment.features.history.moments import Event, Moment
from muniment.features.history.past import place_filter
from muniment.features.history.timeline import Timeline
from muniment.graph.catalog import File
from muniment.ingest.code.catalog import code_reader_for, is_test_path
from muniment.ingest.notes.symbol_names import Target
from muniment.shared.clock import seconds_of, timestamp
from muniment.shared.links import Place
from muniment.shared.routes import ROUTE


@memo
def _lost_routes(_: Snapshot, *_inputs: object) -> list[tuple[set[str], dict[str, Event]]]:
    """Once known, the requests that no route serves and the commits that removed theirs, which reads many old files."""
    return []


class Judge:
    """It finds every mention that has drifted, however often a section repeats it."""

    def __init__(self, context: Context, timeline: Timeline, notes: Notes) -> None:
        self._context, self._timeline, self._notes, self._is_visible = context, timeline, notes, place_filter(context)
        self._stale = StaleCheck(context, timeline)
        self._missing = MissingCheck(timeline, Usage(context), set(self._stale.heads.values()), self._is_visible)
        self._written = cache(lambda file, digest: when_written(timeline, file.place, notes[file], digest))

    def of_notes(self) -> Iterator[Judged]:
        changes: list[tuple[int, Surveyed, Changed]] = []
        requests: list[tuple[File, Reference]] = []
        missing: dict[tuple[int, int, str], Judged] = {}
        departed, changed = self._missing.departed.by_name, self._timeline.changed()
        for file, surveyed, reference in references_in(self._context, self._notes, departed, changed):
            if reference.mention.kind == ROUTE:
                requests.append((file, reference))
            elif self._may_have_drifted(reference) and (dated := self._dated(file, reference)):
                source, section, line = dated
                if reference.targets:
                    since = line if reference.call else section
                    changes += [(file.id, surveyed, each) for each in self._stale.changes(source, reference, since)]
                elif found := self._missing.judge(source, reference, line, section):
                    # The whole name comes before its starts, which say nothing more.
                    missing.setdefault((file.id, reference.mention.line, reference.mention.text), found)
        yield from missing.values()
        yield from self._of_routes(requests) if requests else ()
        yield from self._of_changes([each for each in changes if self._is_visible(each[2].seen.place)])

    def _may_have_drifted(self, reference: Reference) -> bool:
        """Dating a line costs more than this does."""
        return bool(reference.targets or reference.evidence or self._missing.departed.fitting(reference))

    def _dated(self, file: File, reference: Reference) -> tuple[Source, Written, Written] | None:
        """When its section and its line were written. None while that commit has not been read."""
        facts = self._notes[file]
        section = self._written(file, facts.section_at(reference.mention.line).digest)
        line = self._written(file, reference.digest) if reference.digest else section
        if not (section and line):
            return None
        # Wrapping a paragraph anew gives it new lines, in a section that is as old as it was.
        line = line if section.moment.knows_of(line.moment) else section
        return Source(file.place, file.action.hex(), facts.standing is Standing.RECORD), section, line

    def _of_changes(self, changes: list[tuple[int, Surveyed, Changed]]) -> Iterator[Judged]:
        # Claims about one file stand together, so that each of its versions is parsed once.
        changes.sort(key=lambda change: change[2].current.place)
        unknown = [(id, note, each) for id, note, each in changes if each.key not in note.statements]
        claims = [(note, each.key, (id, each.reference, self._stale.versions(each))) for id, note, each in unknown]
        surveys(self._context.snapshot, self._context.vault).check(claims)
        for _, note, each in changes:
            statement = note.statements[each.key]
            if statement or any(each.reference.scope):  # A sample only uses a symbol, and does not describe it.
                yield each.judged(statement)

    def _of_routes(self, requests: list[tuple[File, Reference]]) -> Iterator[Judged]:
        served = [each for each in routes(self._context) if not is_test_path(each.declared_in.place.path)]
        names, declaring = {each.name for each in served}, {each.declared_in.place for each in served}

        def lost_in(events: list[Event], lacking: set[str]) -> dict[str, Event]:
            events = [each for each in events if self._may_hold_routes(each.change.state.place)] if lacking else []
            changes = [(each.order, self._stale.before(each), self._stale.after(each)) for each in events]
            by_order = {event.order: event for event in events}
            lost = self._context.vault.jobs.ask(FindLostRoutes(sorted(lacking), declaring, changes)) if changes else {}
            return {name: by_order[order] for name, order in lost.items()}

        written = {(file.id, each.digest, each.name) for file, each in requests}
        known = _lost_routes(self._context.snapshot, names, written, self._stale.heads, self._timeline.limits)
        if not known:
            lacking = {name for name in {each.name for _, each in requests} if names and not is_served(name, names)}
            times = {dated[2].moment for e in requests if e[1].name in lacking and (dated := self._dated(*e))}
            events = self._timeline.file_events(is_committed=True)
            unseen = [event for event in events if not all(each.knows_of(event.moment) for each in times)]
            known.append((lacking, lost_in(unseen, lacking)))
        lacking, lost = known[0]
        lost = lost | lost_in(self._timeline.file_events(is_committed=False), lacking)
        for file, reference in requests:
            if (culprit := lost.get(reference.name)) and (dated := self._dated(file, reference)):
                source, _, line = dated
                if not line.moment.knows_of(culprit.moment):
                    yield judged("Missing", "removed", "No route serves it any more.", source, reference, line, culprit)

    def _may_hold_routes(self, place: Place) -> bool:
        return bool(code_reader_for(place.path)) and not is_test_path(place.path) and self._is_visible(place)

    def of_approved_decisions(self) -> Iterator[Judged]:
        """Their text goes to no worker. Memory spans vaults, so a name is missing only if this vault once had it."""
        for naming in chain.from_iterable(namings(self._context).values()):
            nodes, is_sure = meant_by(self._context, naming)
            if (nodes and not is_sure) or naming.fact.is_of_unknown_project:
                continue
            fact, targets = naming.fact, [Target(node.file.place, node.symbol.key) for node in nodes if node.symbol]
            source = Source(Place("", fact.uri), fact.anchor, is_decision=True)
            reference = Reference(naming.mention, naming.name, targets, [naming.reading])
            approval = Written(Moment(seconds_of(fact.clock), None), timestamp(fact.clock), "approval")
            yield from (each.judged(None) for each in self._stale.changes(source, reference, approval))
            if not nodes and (found := self._missing.judge(source, reference, approval, approval)):
                yield found
