"""Decide which events from elsewhere may join the log: another device's, a ledger's, or the command line's.

Merging is a union, so it may be repeated, and done in any order. Nothing is written here.
"""

from collections.abc import Iterable
from copy import deepcopy
from typing import NamedTuple

from msgspec import Struct

from muniment.features.memory import payloads
from muniment.features.memory.blocklist import fingerprint
from muniment.features.memory.events import Event, read_event
from muniment.features.memory.state import State
from muniment.features.memory.trust import Trust, Untrusted
from muniment.graph.memory.store import Envelope
from muniment.shared.actions import open_action
from muniment.shared.clock import TICKS_A_SECOND, next_clock
from muniment.shared.errors import VerificationError

_PROPOSABLE_FAMILIES = {payloads.family_of(name) for name in payloads.CONTENT_FIELDS}


class Held(Struct):
    id: str
    type: str
    reason: str


class Sifted(NamedTuple):
    accepted: list[Envelope]
    held: list[Held]
    known: int


def sift(state: State, trust: Trust, envelopes: Iterable[Envelope], skew_seconds: int) -> Sifted:
    """They come parents first. A forged signature, or a body that is gone with no erasure, raises."""
    sieve = _Sieve(state, deepcopy(trust), max(state.clock, next_clock(0)) + skew_seconds * TICKS_A_SECOND)
    accepted, held, known = [], [], 0
    for envelope in envelopes:
        if sieve.event(envelope.action.hash):
            known += 1
            continue
        open_action(envelope.action, {envelope.action.claimed.author})
        event = read_event(*envelope)
        if reason := sieve.take(event):
            held.append(Held(event.id, event.type, reason))
        else:
            accepted.append(envelope)
    erased = sieve.erased()
    if any(body is None and action.hash not in erased for action, body in accepted):
        raise VerificationError("An event has lost its content, and no trusted erasure explains that.")
    return Sifted(accepted, held, known)


class _Sieve:
    def __init__(self, state: State, trust: Trust, latest_clock: int) -> None:
        self._state = state
        self._trust = trust
        self._latest_clock = latest_clock
        self._taken: dict[bytes, Event] = {}
        self._ids: set[str] = set()

    def event(self, action_hash: bytes) -> Event | None:
        record = self._state.by_hash.get(action_hash)
        return record.event if record else self._taken.get(action_hash)

    def take(self, event: Event) -> str | None:
        """Return why not, if it cannot be taken."""
        if reason := self._objection(event):
            return reason
        try:
            self._trust.admit(event)
        except Untrusted as error:
            return f"it {error.cause}"
        self._taken[event.hash] = event
        self._ids.add(event.id)
        return None

    def erased(self) -> set[bytes]:
        """What the erasures cover, those taken included. A correction goes with what it corrects."""
        erased = {record.event.hash for record in self._state.records if record.is_redacted}
        erased.update(at for event in self._taken.values() if event.type == payloads.REDACTED for at in event.parents)
        for event in [record.event for record in self._state.records] + list(self._taken.values()):
            if event.type in payloads.DERIVED_TYPES and erased.intersection(event.parents[:1]):
                erased.add(event.hash)
        return erased

    def _objection(self, event: Event) -> str | None:
        parents = [parent for at in event.parents if (parent := self.event(at))]
        if len(parents) < len(event.parents):
            return "it follows an event that is missing or held"
        if self._is_unknown_proposal(event):
            return "a newer Muniment wrote it; upgrade this one"
        if event.id in self._ids or self._state.has_id(event.id):
            return "another event has its id"
        if event.clock > self._latest_clock:
            return "it is dated in the future; check both devices' clocks"
        if event.type == payloads.REDACTED and any(parent.type in payloads.CONTROL_TYPES for parent in parents):
            return "it would erase a decision, and only facts and proposals can be erased"
        if self._repeats_erased(event):
            return "it repeats content that was erased here; erase it on its own device too"
        return None

    def _is_unknown_proposal(self, event: Event) -> bool:
        """The database lets an engine's key write only the families of event that it knows to be proposals."""
        author = self._trust.keys.get(event.author)
        is_known = event.type in payloads.KNOWN_TYPES or payloads.family_of(event.type) in _PROPOSABLE_FAMILIES
        return not is_known and author is not None and author.role == "device"

    def _repeats_erased(self, event: Event) -> bool:
        """The owner may state a thing again, after erasing it."""
        if not (self._state.blocklist and event.body and event.type in payloads.CONTENT_FIELDS):
            return False
        erased_at = self._state.blocklist.get(fingerprint(event.body))
        return erased_at is not None and (event.clock < erased_at or event.author not in self._trust.owner_keys)
