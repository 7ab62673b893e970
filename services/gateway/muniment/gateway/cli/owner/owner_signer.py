"""Sign the owner's events and hand them to the engine. Nothing here prompts or prints.

An event is read from its signed bytes, not from the engine's account of it, and a decision names those same bytes.
"""

from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from muniment.features.memory.events import Body, Content, Event, content_of, read_event, sign_event
from muniment.features.memory.payloads import KEY_REGISTERED
from muniment.features.memory.views import EventDetails, Line, OwnerInfo, Signed
from muniment.shared.actions import Signer, key_id
from muniment.shared.errors import VerificationError


class VerifiedEvent(NamedTuple):
    """An event that the owner is to decide on."""

    event: Event
    content: Content | None
    details: EventDetails


class OwnerSigner:
    def __init__(self, call: Callable[..., Any], load_key: Callable[[], Signer], folder: str = "") -> None:
        """`call` runs an operation in the engine. The key is loaded when it is first needed."""
        self.call = call
        self._load_key = load_key
        self.info = msgspec.convert(call("memory_owner_info", folder=folder), OwnerInfo)

    @cached_property
    def _signer(self) -> Signer:
        return self._load_key()

    def unlock(self) -> bytes:
        """Load the key now, and return its public half."""
        return self._signer.public_key

    def body(self, **fields: Any) -> Body:
        return Body(actor=self.info.actor, device=self.info.device, **fields)

    def fetch(self, ids: Sequence[str]) -> list[VerifiedEvent]:
        return fetch_verified(self.call, ids)

    def register(self) -> None:
        key = self._signer.public_key
        payload = {"key_id": key_id(key), "alg": "ed25519", "pubkey_b64": b64encode(key).decode(), "role": "user"}
        body = self.body(payload=payload | {"certified_by": key_id(key)})
        self.call("memory_register_owner", event=self.sign(KEY_REGISTERED, body, []))

    def write(self, event_type: str, body: Body, parents: Sequence[VerifiedEvent]) -> Line:
        return msgspec.convert(self.call("memory_commit", event=self.sign(event_type, body, parents)), Line)

    def decide(self, event_type: str, verified_events: Sequence[VerifiedEvent], **payload: Any) -> Line:
        return self.write(event_type, self.body(payload={k: v for k, v in payload.items() if v}), verified_events)

    def sign(self, event_type: str, body: Body, parents: Sequence[VerifiedEvent]) -> Signed:
        actions = [parent.event.action for parent in parents]
        action, encoded = sign_event(self._signer, event_type, body, actions, self.info.clock)
        self.info.clock = action.claimed.clock
        return Signed(*action, encoded)


def fetch_verified(call: Callable[..., Any], ids: Sequence[str]) -> list[VerifiedEvent]:
    return [_verify(details) for details in msgspec.convert(call("memory_event_details", ids=ids), list[EventDetails])]


def _verify(details: EventDetails) -> VerifiedEvent:
    event: Event | None = None
    content: Content | None = None
    for signed in details.lineage:
        base, event = event, read_event(signed.action, signed.body)
        if base and event.parents[:1] != [base.hash]:
            raise VerificationError("The engine sent a correction with the wrong original. Run `muniment verify`.")
        content = content_of(event, content)
    if event is None or event.id != details.event.id:
        raise VerificationError("The engine sent another event than it named. Run `muniment verify`.")
    return VerifiedEvent(event, content, details)
