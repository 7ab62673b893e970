"""Hold the references of notes and approved decisions against the timeline."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from muniment.engine.context import Context
from muniment.features.code.entry_points import routes
from muniment.features.decisions.approved import meant_by, namings
from muniment.features.decisions.standing import Standing
from muniment.features.drift.findings import Judged, Source, Written, judged, when_written
from muniment.features.drift.jobs import CheckStatements
from muniment.features.drift.missing import MissingCheck
from muniment.features.drift.notes import Notes, references_in
from muniment.features.drift.references import Reference
from muniment.features.drift.routes import FindLostRoutes, is_served
from muniment.features.drift.stale import Changed, StaleCheck
from muniment.features.history.moments import Moment
from muniment.features.history.past import place_filter
from muniment.features.history.timeline import Timeline
from muniment.ingest.code.catalog import code_reader_for, is_test_path
from muniment.ingest.notes.symbol_names import Target
from muniment.shared.clock import seconds_of, timestamp
from muniment.shared.links import Place
from muniment.shared.routes import ROUTE


class Judge:
    """It finds every mention that has drifted, however often a section repeats it."""

    def __init__(self, context: Context, timeline: Timeline) -> None:
        self._context, self._timeline, self._is_visible = context, timeline, place_filter(context)
        self._missing, self._stale = MissingCheck(timeline, self._is_visible), StaleCheck(context, timeline)

    def of_notes(self, notes: Notes) -> Iterator[Judged]:
        written = cache(lambda file, digest: when_written(self._timeline, file.place, notes[file], digest))
        names = self._missing.departed.by_name, self._timeline.changed_names()
        changes: list[tuple[int, Changed]] = []
        requests: list[tuple[Source, Reference, Written]] = []
        missing: dict[tuple[int, int, str], Judged] = {}
        for file, reference in references_in(self._context, notes, *names):
            source = Source(file.place, file.action.hex(), notes[file].standing is Standing.RECORD)
            section = written(file, notes[file].section_at(reference.mention.line).digest)
            line = written(file, reference.digest) if reference.digest else section
            if not (section and line):
                continue
            # Wrapping a paragraph anew gives it new lines, in a section that is as old as it was.
            line = line if section.moment.knows_of(line.moment) else section
            if reference.targets:
                since = line if reference.call else section
                changes += [(file.id, each) for each in self._stale.changes(source, reference, since)]
            elif reference.mention.kind == ROUTE:
                requests.append((source, reference, line))
            elif found := self._missing.judge(source, reference, line):
                # The whole name comes before its starts, which say nothing more.
                missing.setdefault((file.id, reference.mention.line, reference.mention.text), found)
        yield from missing.values()
        yield from self._of_routes(requests)
        # Claims about one file stand together, so that each of its versions is parsed once.
        changes = sorted((e for e in changes if self._is_visible(e[1].seen.place)), key=lambda e: e[1].current.place)
        question = CheckStatements([(id, each.reference, self._stale.versions(each)) for id, each in changes])
        statements = self._context.vault.jobs.ask(question) if changes else []
        for (_, each), statement in zip(changes, statements, strict=True):
            if statement or any(each.reference.scope):  # A sample only uses a symbol, and does not describe it.
                yield each.judged(statement)

    def _of_routes(self, requests: list[tuple[Source, Reference, Written]]) -> Iterator[Judged]:
        served = [each for each in routes(self._context) if not is_test_path(each.declared_in.place.path)]
        names = {each.name for each in served}
        lacking = {name for name in {reference.name for _, reference, _ in requests} if not is_served(name, names)}
        requests = [each for each in requests if each[1].name in lacking]
        times = {written.moment.bit: written.moment for _, _, written in requests}.values()
        events = [
            event
            for event in (self._timeline.file_events() if served and requests else ())
            if self._may_hold_routes(event.change.state.place) and not all(e.knows_of(event.moment) for e in times)
        ]
        changes = [(e.order, self._stale.before(e, requests[0][2]), self._stale.after(e)) for e in events]
        question = FindLostRoutes(sorted(lacking), {each.declared_in.place for each in served}, changes)
        by_order = {event.order: event for event in events}
        lost = self._context.vault.jobs.ask(question) if changes else {}
        for source, reference, written in requests:
            culprit = by_order.get(lost.get(reference.name, -1))
            if culprit and not written.moment.knows_of(culprit.moment):
                yield judged("Missing", "removed", "No route serves it any more.", source, reference, written, culprit)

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
            if not nodes and (found := self._missing.judge(source, reference, approval)):
                yield found
