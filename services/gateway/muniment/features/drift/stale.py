"""Whether a symbol has changed since a section was written, judged by content: a change that was undone is none."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.features.drift.findings import Judged, Source, Written, judged
from muniment.features.drift.notes import path_from
from muniment.features.drift.references import Reference, Statement, Version
from muniment.features.history.checkouts import find_checkouts
from muniment.features.history.moments import Event
from muniment.features.history.timeline import Timeline
from muniment.ingest.notes.symbol_names import Target
from muniment.shared.history import State

_INSTANT = 1e-4


class Changed(NamedTuple):
    """A symbol that is no longer as the writer of a reference saw it."""

    source: Source
    reference: Reference
    written: Written
    seen: State
    current: State
    events: list[Event]
    """Those that changed it since, oldest first."""

    @property
    def key(self) -> object:
        """Within a note, it stands for all that decides what has become untrue."""
        digests = (each.change.state.digest for each in self.events)
        return (
            self.reference.mention.line,
            self.reference.mention.text,
            self.current.identity,
            self.seen.digest,
            *digests,
        )

    def judged(self, statement: Statement | None) -> Judged:
        is_of_signature = self.seen.signature_digest != self.current.signature_digest
        change = "signature" if is_of_signature else "body"
        detail = f"Its {'signature' if is_of_signature else 'code'} changed after this section was written."
        culprits = [e for e in self.events if e.change.detail == "signature"] if is_of_signature else []
        culprit = (culprits or self.events)[-1]
        if statement:
            change, detail, culprit = statement.change, statement.detail, self.events[statement.version - 1]
        found = judged("Stale", change, detail, self.source, self.reference, self.written, culprit)
        found.finding.symbol = self.current.uri
        if statement:
            found.finding.lines = f"{statement.line}-{statement.line}"
            found.finding.says, found.finding.was, found.finding.now = statement.says, statement.was, statement.now
        return found._replace(current=self.current)


class StaleCheck:
    def __init__(self, context: Context, timeline: Timeline) -> None:
        self._context, self._timeline = context, timeline
        self.heads = {checkout.top: checkout.head for checkout in find_checkouts(context.vault)}
        self._lineage, self._digests = cache(timeline.lineage), cache(self._read_digests)

    def changes(self, source: Source, reference: Reference, written: Written) -> Iterator[Changed]:
        for target in reference.targets:
            lineage = [each for each in self._lineage(target) if each.change.new]
            # For a note outside git, the index knows what its writer saw. Commit dates can mislead.
            then = None if written.moment.top else self._timeline.recorded.indexed_at(target.place, written.moment.time)
            indexed = self._digests(then.outline).get(target.key) if then else None
            since = next((at for at, e in enumerate(lineage, 1) if e.change.old and e.change.old.digest == indexed), 0)
            unseen = lineage[:since] or [event for event in lineage if not written.moment.knows_of(event.moment)]
            # What was documented before it was written is judged from its first version.
            events = [e for e in unseen[::-1] if e.change.old and e.change.old.digest != e.change.state.digest]
            seen, current = (events[0].change.old, lineage[0].change.new) if events else (None, None)
            if seen and current and current.digest not in (seen.digest, indexed):
                yield Changed(source, reference, written, seen, current, events)

    def versions(self, changed: Changed) -> list[Version]:
        """The one that the writer saw, and the one after each change."""
        between = map(self.after, changed.events[:-1])
        return [
            self.before(changed.events[0], bool(changed.written.moment.top)),
            *between,
            self._today(changed.current),
        ]

    def before(self, event: Event, is_seen_through_git: bool = True) -> Version:
        state, top, commit = event.change.old or event.change.state, event.moment.top, event.moment.commit
        is_in_git = commit or (top and is_seen_through_git)
        indexed = None if is_in_git else self._timeline.recorded.indexed_at(state.place, event.moment.time - _INSTANT)
        if indexed:
            return Version(Target(*state.identity), content_hash=indexed.content_hash)
        return self._committed(state, top, commit.parents[0] if commit else self.heads.get(top, ""))

    def after(self, event: Event) -> Version:
        state, moment = event.change.state, event.moment
        return self._committed(state, moment.top, moment.commit.id) if moment.commit else self._today(state)

    def _today(self, state: State) -> Version:
        file = self._context.snapshot.at(state.place)
        return Version(Target(*state.identity), content_hash=file.version.content_hash if file else b"")

    def _committed(self, state: State, top: str, commit: str) -> Version:
        return Version(Target(*state.identity), top, commit, path_from(self._context, top or "/", state.place))

    def _read_digests(self, outline: bytes) -> dict[str, int]:
        return {symbol.key: symbol.digest for symbol in self._context.vault.store.contents.outline(outline).symbols}
