"""The types of event, the fields that each may have, and how an old payload is read today."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from muniment.shared.errors import BadInput

Payload = dict[str, Any]

APPROVED = "event.approved"
REJECTED = "event.rejected"
REVERTED = "event.reverted"
REDACTED = "event.redacted"
CORRECTED = "event.corrected"
RESOLVED = "conflict.resolved"
BATCH_APPROVED = "import.batch_approved"
ATTESTED = "attestation.recorded"
KEY_REGISTERED = "key.registered"
KEY_ROTATED = "key.rotated"
KEY_REVOKED = "key.revoked"
KEY_RECOVERED = "key.recovered"
RECOVERY_SET = "key.recovery_set"
DEVICE_PAIRED = "device.paired"
SHRED_SCHEDULED = "subject.shred_scheduled"
SHRED_CANCELLED = "subject.shred_cancelled"

MAX_STRING = 20_000
MAX_ID = 200
_MAX_NESTING = 8
_Id = Annotated[str, Meta(max_length=MAX_ID)]
_Title = Annotated[str, Meta(max_length=500)]
_Scalar = str | int | float | bool
_PROJECT = {"project_id": _Id, "title": _Title, "status": _Title}

SOURCE_FIELDS = ("sources", "source_id", "source_ids")
ORIGIN_FIELDS = ("provenance", "source", *SOURCE_FIELDS)
"""They say where a statement comes from, and are no part of it."""

# Every field is optional, and others may be added.
CONTENT_FIELDS: dict[str, dict[str, Any]] = {
    "preference.set": {"value": _Scalar, "key": _Id},
    "decision.made": {"decision_id": _Id, "title": _Title, "decision": str, "context": str, "struck": bool},
    "decision.reversed": {"decision_id": _Id, "reason": str},
    "project.created": _PROJECT,
    "project.status_changed": _PROJECT,
    "goal.set": {"goal_id": _Id, "title": _Title, "target": _Scalar},
    "goal.progressed": {"goal_id": _Id, "progress": _Scalar},
    "goal.completed": {"goal_id": _Id},
    "goal.abandoned": {"goal_id": _Id, "reason": str},
    "learning.captured": {"source": str},
    "note.added": {"date": str, "time": str, "decision_id": _Id},
}
_COMMON_FIELDS = {"text": str, "sources": list[str], "source_id": str, "source_ids": list[str]}

DERIVED_TYPES = frozenset({CORRECTED, RESOLVED})
"""Each restates its first parent: with one field changed, or as the winner of a conflict."""
PROPOSABLE_TYPES = frozenset({*CONTENT_FIELDS, CORRECTED})
KEY_TYPES = frozenset({KEY_REGISTERED, KEY_ROTATED, KEY_REVOKED, KEY_RECOVERED, RECOVERY_SET, DEVICE_PAIRED})
ERASURE_TYPES = frozenset({REDACTED, SHRED_SCHEDULED, SHRED_CANCELLED})
CONTROL_TYPES = KEY_TYPES | ERASURE_TYPES | {APPROVED, REJECTED, REVERTED, BATCH_APPROVED, ATTESTED}
KNOWN_TYPES = PROPOSABLE_TYPES | DERIVED_TYPES | CONTROL_TYPES

UPGRADES: list[Callable[[str, Payload], Payload]] = []
"""The first takes a payload from version 1 to version 2, and so on. Stored events are never rewritten."""


class Refused(BadInput):
    """A write broke a rule. The message names the rule, and quotes nothing that was sent."""

    def __init__(self, rule: str, advice: str) -> None:
        super().__init__(f"Refused by the {rule} rule: {advice}")
        self.rule = rule


def current_version() -> int:
    return len(UPGRADES) + 1


def upgraded(event_type: str, version: int, payload: Payload) -> Payload:
    for upgrade in UPGRADES[version - 1 :]:
        payload = upgrade(event_type, payload)
    return payload


def family_of(event_type: str) -> str:
    return event_type.partition(".")[0]


def check_filter(*names: str) -> None:
    """A misspelt type must not pass for one that has no facts."""
    if not {*CONTENT_FIELDS, *map(family_of, CONTENT_FIELDS), ""}.issuperset(names):
        raise BadInput(f"That is not a type of fact. Use one of {', '.join(CONTENT_FIELDS)}, or its first word.")


def check_fields(event_type: str, payload: Payload) -> None:
    for name, kind in (_COMMON_FIELDS | CONTENT_FIELDS[event_type]).items():
        if payload.get(name) is not None:
            try:
                msgspec.convert(payload[name], kind)
            except msgspec.ValidationError as error:
                raise Refused("fields", f"`{name}` does not fit {event_type}. {error}.") from None


def check_size(payload: Payload, max_bytes: int) -> None:
    if len(msgspec.json.encode(payload)) > max_bytes:
        raise Refused("size", f"a payload may take {max_bytes:,} bytes. Shorten it, or split it into several events.")
    if any(isinstance(value, str) and len(value) > MAX_STRING for _, value in walk(payload)):
        raise Refused("size", f"a string may have {MAX_STRING:,} characters. Shorten it.")


def walk(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every value at any depth, with the name of the field that holds it."""
    if depth > _MAX_NESTING:
        raise Refused("size", f"a payload may nest {_MAX_NESTING} deep. Flatten it.")
    yield name, value
    if isinstance(value, dict):
        for inner_name, inner in value.items():
            yield from walk(inner, inner_name, depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from walk(inner, name, depth + 1)
