"""Whether a symbol has changed since a section was written, judged by content: a change that was undone is none."""

from typing import NamedTuple

from muniment.core.drift.findings import Written
from muniment.core.history.moments import Event, Identity
from muniment.core.history.timeline import Timeline
from muniment.shared.history import State


class Staleness(NamedTuple):
    seen: State
    current: State
    culprit: Event

    @property
    def change(self) -> str:
        return "body" if self.seen.signature_digest == self.current.signature_digest else "signature"


def staleness(timeline: Timeline, identity: Identity, written: Written) -> Staleness | None:
    lineage = timeline.lineage(identity)
    unseen = [event for event in lineage if not written.moment.knows_of(event.moment)]
    current = lineage[0].change.new if unseen else None
    # What was documented before it was written is judged from its first version.
    seen = unseen[-1].change.old or unseen[-1].change.new if unseen else None
    if seen is None or current is None or seen.digest == current.digest:
        return None
    of_signature = seen.signature_digest != current.signature_digest
    culprit = next((event for event in unseen if _alters(event, of_signature)), unseen[0])
    return Staleness(seen, current, culprit)


def _alters(event: Event, signature: bool) -> bool:
    old, new = event.change.old, event.change.new
    if old is None or new is None:
        return True
    return old.signature_digest != new.signature_digest if signature else old.digest != new.digest
