"""An event together with what later events have done to it.

Each decision only ever sets a flag, and the status is read from the flags. So the same events give the same statuses
in any order that keeps parents first, as they must when devices exchange them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from muniment.features.memory.events import Content, Event
from muniment.features.memory.payloads import CONTROL_TYPES, DERIVED_TYPES


class Status(StrEnum):
    PROPOSED = "proposed"
    ACTIVE = "active"
    REJECTED = "rejected"
    REVERTED = "reverted"
    SHRED_PENDING = "shred_pending"
    REDACTED = "redacted"
    UNDECRYPTABLE = "undecryptable"
    UNKNOWN_VERSION = "unknown_version"


@dataclass(slots=True, eq=False, repr=False)
class Record:
    seq: int
    event: Event
    is_by_owner: bool
    parents: list["Record"]
    content: Content | None = None
    """None for a control event, and for one that cannot be read."""
    children: list["Record"] = field(default_factory=list)
    approved_at: int | None = None
    is_rejected: bool = False
    is_reverted: bool = False
    is_redacted: bool = False
    shreds: tuple["Record", ...] = ()
    """The shreds that were scheduled for it. One that was cancelled counts as reverted."""
    replaced_by: tuple["Record", ...] = ()
    """The successors that hold, or that lead to one that does."""

    @property
    def id(self) -> str:
        return self.event.id

    @property
    def is_control(self) -> bool:
        return self.event.type in CONTROL_TYPES

    @property
    def base(self) -> "Record | None":
        return self.parents[0] if self.parents and self.event.type in DERIVED_TYPES else None

    @property
    def holds(self) -> bool:
        """Approved and not withdrawn. An erased event still holds, so that what it replaced does not come back."""
        return self.approved_at is not None and not self.is_rejected and not self.is_reverted

    @property
    def awaits_shred(self) -> bool:
        return bool(self.shreds) and not self.is_redacted and not all(shred.is_reverted for shred in self.shreds)

    @property
    def is_head(self) -> bool:
        return self.holds and self.content is not None and not self.replaced_by and not self.awaits_shred

    @property
    def is_pending(self) -> bool:
        return self.status is Status.PROPOSED and not self.replaced_by

    @property
    def status(self) -> Status:
        if self.is_redacted:
            return Status.REDACTED
        if self.awaits_shred:
            return Status.SHRED_PENDING
        if self.event.body is None or (self.content is None and not self.is_control):
            is_newer = any(record.event.is_from_the_future for record in self.lineage())
            return Status.UNKNOWN_VERSION if is_newer else Status.UNDECRYPTABLE
        if self.is_reverted:
            return Status.REVERTED
        if self.is_rejected:
            return Status.REJECTED
        return Status.PROPOSED if self.approved_at is None else Status.ACTIVE

    def lineage(self) -> list["Record"]:
        """The events that its content is made from, oldest first and itself last."""
        records = [self]
        while base := records[-1].base:
            records.append(base)
        return records[::-1]

    def restatements(self) -> Iterator["Record"]:
        """Itself, and every event whose content is made from it."""
        waiting = [self]
        while waiting:
            yield (record := waiting.pop())
            waiting += [child for child in record.children if child.base is record]
