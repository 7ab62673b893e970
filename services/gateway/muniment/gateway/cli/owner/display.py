"""Show events at a terminal. Every value stays on its own line, and no character in it is left invisible."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from muniment.features.memory.events import HIDDEN, Body
from muniment.features.memory.payloads import DERIVED_TYPES
from muniment.features.memory.views import Line
from muniment.features.memory.wording import clipped
from muniment.gateway.cli.output import say
from muniment.gateway.cli.owner.owner_signer import VerifiedEvent
from muniment.shared.clock import timestamp

# Python counts these as printable, but they draw nothing: fillers, joiners and variation selectors.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_LISTED_CHARACTERS = 200
_LISTED_TARGETS = 3


def visible(text: str) -> str:
    return "".join(char if char.isprintable() and not _BLANK.match(char) else f"\\u{{{ord(char):x}}}" for char in text)


def show_line(line: Line, indent: str = "") -> None:
    marks = [
        line.status if line.is_current or not line.superseded_by else "superseded",
        *(["in conflict"] if line.is_in_conflict else []),
        *([line.import_id] if line.import_id else []),
    ]
    targets = " ".join(id[-8:] for id in line.parents[:_LISTED_TARGETS]) + " …" * (len(line.parents) > _LISTED_TARGETS)
    heading = [line.id[-8:], line.ts[:10], line.type, line.subject or targets, line.actor, f"({', '.join(marks)})"]
    say(indent + visible("  ".join(filter(None, heading))))
    if line.text:
        say(f"{indent}    {visible(clipped(line.text, _LISTED_CHARACTERS))}")


def show_lines(heading: str, lines: Iterable[Line]) -> None:
    if lines := list(lines):
        say(f"  {heading}")
    for line in lines:
        show_line(line, indent="    ")


def show_verified(verified: VerifiedEvent, reveal: bool = True) -> None:
    """All that an event's signature covers, and then what would come of approving it."""
    event, content = verified.event, verified.content
    say(f"\n{event.id}  {visible(event.type)}  {timestamp(event.clock)}  ({verified.details.event.status})")
    hidden = set() if reveal or content is None else set(content.sensitive)
    if event.body:
        is_field_hidden = str(event.body.payload.get("field")) in hidden
        show_body(event.body, hidden | {"new_value"} if is_field_hidden else hidden)
    if content and event.type in DERIVED_TYPES:
        say("  It makes the fact read:")
        show_fields({"type": content.type, "key": content.key or None} | _masked(content.payload, hidden), "    ")
    show_lines("It would replace:", verified.details.replaces)
    tense = "is in" if verified.details.event.is_current else "would"
    show_lines(f"It {tense} conflict with:", verified.details.conflicts_with)


def show_body(body: Body, hidden: Iterable[str] = ()) -> None:
    fields = msgspec.to_builtins(body)
    payload = fields.pop("payload", {})
    show_fields(fields, "  ")
    if payload:
        say("  payload")
        show_fields(_masked(payload, set(hidden)), "    ")


def show_fields(fields: Mapping[str, Any], indent: str) -> None:
    for name, value in fields.items():
        say(f"{indent}{visible(name if name.isidentifier() else _json(name))}: {visible(_json(value))}")


def _masked(payload: Mapping[str, Any], hidden: set[str]) -> dict[str, Any]:
    return {name: HIDDEN if name in hidden else value for name, value in payload.items()}


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
