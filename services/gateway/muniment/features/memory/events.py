"""A memory event: a signed action whose subject is the event's UUID and whose body is salted JSON.

The header alone says what an event does to others. Its kind is the event's type, and its parents are the events that
it supersedes or decides on. So an approval covers the exact bytes of a proposal, and erasing a body changes no other
event's status. Nothing that is signed differs between devices.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from muniment.features.memory.payloads import CORRECTED, DERIVED_TYPES, KNOWN_TYPES, Payload, current_version, upgraded
from muniment.shared.actions import Action, Signer, open_body, salted
from muniment.shared.clock import TICKS_A_MILLISECOND, next_clock
from muniment.shared.errors import VerificationError

URI_PREFIX = "vault://event/"
HIDDEN = "[encrypted]"


class Body(Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    actor: str
    """`user:NAME`, `agent:NAME` or `import:NAME`. It is a label: authority comes from the signature."""
    device: str
    """The id of the engine key where it was written."""
    vault: str = ""
    subject: str = ""
    key: str = ""
    payload: Payload = {}
    sensitive: list[str] = []
    cites: list[str] = []
    idempotency_key: str = ""
    import_id: str = ""
    forced: bool = False
    """The owner overrode the check for secrets."""


class _Versioned(Struct, array_like=True, gc=False):
    version: int
    body: msgspec.Raw


class Event(Struct, frozen=True, gc=False):
    id: str
    type: str
    hash: bytes
    parents: list[bytes]
    author: bytes
    clock: int
    action: Action
    body: Body | None
    is_from_the_future: bool
    """A newer release wrote it, so it is kept but not read."""

    @property
    def uri(self) -> str:
        return URI_PREFIX + self.id


class Content(NamedTuple):
    """What an event states, with any corrections applied."""

    type: str
    subject: str
    key: str
    payload: Payload
    sensitive: frozenset[str]
    order: tuple[int, str]
    """The clock and id of the event that first stated it."""

    @property
    def public_payload(self) -> Payload:
        return {name: HIDDEN if name in self.sensitive else value for name, value in self.payload.items()}


_decode_versioned = msgspec.json.Decoder(_Versioned).decode
_decode_body = msgspec.json.Decoder(Body).decode


def sign_event(
    signer: Signer, event_type: str, body: Body, parents: Sequence[Action], after: int
) -> tuple[Action, bytes]:
    """`after` is the newest clock that the writer has seen."""
    encoded = salted(msgspec.json.encode([current_version(), body]))
    return signer.sign_action(event_type, _uuid7(next_clock(after)), parents, encoded, after), encoded


def read_event(action: Action, encoded: bytes | None) -> Event:
    """Hand over the event if this is the body that its header names. The signature is the caller's to check."""
    header = action.claimed
    body, is_from_the_future = None, header.kind not in KNOWN_TYPES
    try:
        id = str(UUID(bytes=header.subject))
        if encoded is not None:
            versioned = _decode_versioned(open_body(header, encoded))
            is_from_the_future |= versioned.version > current_version()
            if not is_from_the_future:
                body = _decode_body(versioned.body)
                body = replace(body, payload=upgraded(header.kind, versioned.version, body.payload))
    except ValueError:
        raise VerificationError(f"Action {action.hash.hex()} is not a memory event.") from None
    return Event(
        id, header.kind, action.hash, header.parents, header.author, header.clock, action, body, is_from_the_future
    )


def content_of(event: Event, base: Content | None) -> Content | None:
    """`base` is the content of the first parent, which a correction or a resolution restates."""
    if (body := event.body) is None:
        return None
    if event.type not in DERIVED_TYPES:
        order = event.clock, event.id
        return Content(event.type, body.subject, body.key, body.payload, frozenset(body.sensitive), order)
    return corrected(base, body.payload) if base and event.type == CORRECTED else base


def corrected(base: Content, correction: Payload) -> Content:
    """A correction with no new value removes the field."""
    payload = base.payload | {str(correction.get("field")): correction.get("new_value")}
    return base._replace(payload={name: value for name, value in payload.items() if value is not None})


def _uuid7(clock: int) -> bytes:
    milliseconds, counter = divmod(clock, TICKS_A_MILLISECOND)
    random = int.from_bytes(os.urandom(8)) >> 2
    return (milliseconds << 80 | 0x7 << 76 | min(counter, 0xFFF) << 64 | 0b10 << 62 | random).to_bytes(16)
