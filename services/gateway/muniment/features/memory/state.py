"""What the events add up to: each one's status, the current facts and the pending queue.

It is held in the engine's memory alone, so no decrypted copy outlives an erased key. It knows nothing of storage or
signatures, and takes events that have been checked.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from muniment.features.memory import payloads
from muniment.features.memory.events import URI_PREFIX, Body, Event, content_of
from muniment.features.memory.records import Record
from muniment.features.memory.topics import Fact, Topic, fold, topic_of
from muniment.shared.errors import BadInput, NotFound, VerificationError

_SHORTEST_ID = 6
_ID_OR_SUFFIX = re.compile(rf"[0-9a-f-]{{{_SHORTEST_ID},36}}")


class Changes(NamedTuple):
    removed: list[Fact]
    added: list[Fact]


class State:
    def __init__(self) -> None:
        self.records: list[Record] = []
        self.by_hash: dict[bytes, Record] = {}
        self.clock = 0
        self.facts: dict[int, Fact] = {}
        """By the number of the event that each one cites."""
        self.pending: dict[int, Record] = {}
        self.by_actor: dict[tuple[str, str], list[Record]] = defaultdict(list)
        """By actor and vault, since tokens of two vaults may share a name."""
        self.newest_on_subject: dict[str, int] = {}
        self.blocklist: dict[str, int] = {}
        """By the fingerprint of erased content, the clock of its newest erasure."""
        self.shreds: list[Record] = []
        self.newly_erased: list[bytes] = []
        self.newly_lasting: list[bytes] = []
        """Erasures and key changes. The memory empties this list and the one above, as it acts on them."""
        self._by_suffix: dict[str, list[Record]] = defaultdict(list)
        self._by_idempotency: dict[tuple[str, str, str], Record] = {}
        self._heads: dict[Topic, set[Record]] = defaultdict(set)
        self._folded: dict[Topic, list[Fact]] = {}
        self._touched: set[Topic] = set()

    @property
    def seq(self) -> int:
        return len(self.records)

    def find(self, reference: str) -> Record:
        """By id, `vault://event/` address, `ev:` citation, or the last six or more characters of an id."""
        suffix = reference.strip().lower().removeprefix(URI_PREFIX).removeprefix("ev:")
        if not _ID_OR_SUFFIX.fullmatch(suffix):
            raise BadInput(f"That is not an event's id. Give the id, or its last {_SHORTEST_ID} or more characters.")
        found = [record for record in self._by_suffix.get(suffix[-_SHORTEST_ID:], ()) if record.id.endswith(suffix)]
        if not found:
            raise NotFound(f"No event's id ends with {suffix}. Take the id from a search, a pack or the pending queue.")
        if len(found) > 1:
            raise BadInput(f"{len(found)} events' ids end with {suffix}. Give more of the id.")
        return found[0]

    def has_id(self, id: str) -> bool:
        return any(record.id == id for record in self._by_suffix.get(id[-_SHORTEST_ID:], ()))

    def earlier_write(self, body: Body) -> Record | None:
        """The newest event that this writer sent with the same idempotency key."""
        return self._by_idempotency.get((body.actor, body.vault, body.idempotency_key))

    def heads_on(self, topic: Topic) -> set[Record]:
        return self._heads.get(topic, set())

    def facts_on(self, topic: Topic) -> list[Fact]:
        return self._folded.get(topic, [])

    def fact_with(self, record: Record) -> Fact | None:
        """The current fact that an event is part of."""
        if record.seq in self.facts or record.content is None:
            return self.facts.get(record.seq)
        return next((fact for fact in self.facts_on(topic_of(record.content)) if record in fact.earlier), None)

    def rivals_of(self, record: Record) -> list[Fact]:
        """The facts that an event is in conflict with."""
        fact = self.facts.get(record.seq)
        if fact is None or not fact.is_in_conflict:
            return []
        return [rival for rival in self.facts_on(topic_of(fact.content)) if rival.record is not record]

    def conflicts(self) -> list[list[Fact]]:
        return sorted(
            (facts for facts in self._folded.values() if facts and facts[0].is_in_conflict),
            key=lambda facts: facts[0].event.id,
        )

    def apply(self, events: Iterable[tuple[Event, bool]]) -> Changes:
        """Take in events, each with whether the owner signed it."""
        for event, is_by_owner in events:
            self._add(event, is_by_owner)
        changes = Changes([], [])
        while self._touched:
            self._refold(self._touched.pop(), changes)
        return changes

    def _add(self, event: Event, is_by_owner: bool) -> None:
        if self.has_id(event.id):
            raise VerificationError(f"Two memory events have the id {event.id}. Restore the database from a backup.")
        record = Record(self.seq + 1, event, is_by_owner, [self.by_hash[parent] for parent in event.parents])
        self._file(record)
        for parent in record.parents:
            parent.children.append(record)
        if is_by_owner:
            record.approved_at = event.clock
        if record.is_control:
            if is_by_owner:
                self._note_control(record)
                for target in record.parents:
                    self._decide(target, record)
            return
        if base := record.base:
            record.is_reverted, record.is_rejected = base.is_reverted, base.is_rejected
            record.shreds = base.shreds
            if base.is_redacted:
                self._forget(record)
        record.content = content_of(record.event, base.content if base else None)
        self._settle(record)

    def _file(self, record: Record) -> None:
        event = record.event
        self.records.append(record)
        self.by_hash[event.hash] = record
        self._by_suffix[event.id[-_SHORTEST_ID:]].append(record)
        self.clock = max(self.clock, event.clock)
        if body := event.body:
            self.by_actor[body.actor, body.vault].append(record)
            if body.idempotency_key:
                self._by_idempotency[body.actor, body.vault, body.idempotency_key] = record

    def _note_control(self, record: Record) -> None:
        event = record.event
        if event.type in payloads.KEY_TYPES | payloads.ERASURE_TYPES:
            self.newly_lasting.append(event.hash)
        if event.type == payloads.SHRED_SCHEDULED:
            self.shreds.append(record)
        if event.type == payloads.REDACTED and event.body and (erased := event.body.payload.get("fingerprint")):
            self.blocklist[str(erased)] = max(event.clock, self.blocklist.get(str(erased), 0))

    def _decide(self, target: Record, control: Record) -> None:
        decision = control.event
        if decision.type in (payloads.APPROVED, payloads.BATCH_APPROVED):
            target.approved_at = min(target.approved_at or decision.clock, decision.clock)
            self._settle(target)
        elif decision.type in (payloads.REJECTED, payloads.REVERTED, payloads.REDACTED):
            # Withdrawn content must not live on in a correction of it.
            for record in target.restatements():
                record.is_rejected |= decision.type == payloads.REJECTED
                record.is_reverted |= decision.type == payloads.REVERTED
                if decision.type == payloads.REDACTED:
                    self._forget(record)
                self._settle(record)
        elif decision.type == payloads.SHRED_SCHEDULED:
            for record in target.restatements():
                record.shreds += (control,)
                self._settle(record)
        elif decision.type == payloads.SHRED_CANCELLED and target in self.shreds:
            target.is_reverted = True
            for record in (record for hidden in target.parents for record in hidden.restatements()):
                self._settle(record)

    def _forget(self, record: Record) -> None:
        content, record.content, record.is_redacted = record.content, None, True
        if content:
            self._heads[topic_of(content)].discard(record)
            self._touched.add(topic_of(content))
        record.event = replace(record.event, body=None)
        self.newly_erased.append(record.event.hash)

    def _settle(self, changed: Record) -> None:
        """Bring the queue, the heads and what this event supersedes in line with its flags."""
        waiting = [] if changed.is_control else [changed]
        while waiting:
            record = waiting.pop()
            self._place(record)
            replaces = record.holds or bool(record.replaced_by)
            for parent in record.parents:
                if replaces != (record in parent.replaced_by):
                    others = tuple(other for other in parent.replaced_by if other is not record)
                    parent.replaced_by = (*others, record) if replaces else others
                    waiting.append(parent)

    def _place(self, record: Record) -> None:
        if record.is_pending:
            self.pending[record.seq] = record
        else:
            self.pending.pop(record.seq, None)
        if record.content is None:
            return
        self.newest_on_subject[record.content.subject] = self.seq
        topic = topic_of(record.content)
        if record.is_head != (record in self.heads_on(topic)):
            self._heads[topic] ^= {record}
            self._touched.add(topic)

    def _refold(self, topic: Topic, changes: Changes) -> None:
        before, after = self.facts_on(topic), fold(topic, self.heads_on(topic))
        self._folded[topic] = after
        for fact in set(before).difference(after):
            del self.facts[fact.record.seq]
            changes.removed.append(fact)
        for fact in set(after).difference(before):
            self.facts[fact.record.seq] = fact
            changes.added.append(fact)
