"""Whether a symbol has changed since a section was written, judged by content: a change that was undone is none."""

from typing import NamedTuple

from muniment.features.drift.findings import Written
from muniment.features.history.moments import Event, Identity
from muniment.features.history.timeline import Timeline
from muniment.shared.history import State


class Staleness(NamedTuple):
    seen: State
    current: State
    culprit: Event

    @property
    def change(self) -> str:
        return "body" if self.seen.signature_digest == self.current.signature_digest else "signature"


def staleness(timeline: Timeline, identity: Identity, written: Written, indexed: int | None) -> Staleness | None:
    """`indexed` is the symbol's digest in the index when a note outside git was written. Commit dates can mislead."""
    lineage = timeline.lineage(identity)
    current = lineage[0].change.new if lineage else None
    if current is None or current.digest == indexed:
        return None
    since = next((at for at, event in enumerate(lineage, 1) if (old := event.change.old) and old.digest == indexed), 0)
    unseen = lineage[:since] or [event for event in lineage if not written.moment.knows_of(event.moment)]
    # What was documented before it was written is judged from its first version.
    seen = unseen[-1].change.old or unseen[-1].change.new if unseen else None
    if seen is None or seen.digest == current.digest:
        return None
    of_signature = seen.signature_digest != current.signature_digest
    culprit = next((event for event in unseen if _alters(event, of_signature)), unseen[0])
    return Staleness(seen, current, culprit)


def _alters(event: Event, signature: bool) -> bool:
    old, new = event.change.old, event.change.new
    if old is None or new is None:
        return True
    return old.signature_digest != new.signature_digest if signature else old.digest != new.digest
