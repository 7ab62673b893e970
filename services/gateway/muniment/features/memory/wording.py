"""Put an event's content into words. Sensitive fields never get this far."""

from typing import Any

import msgspec

from muniment.features.memory.events import Content
from muniment.features.memory.payloads import ORIGIN_FIELDS

_PROSE_FIELDS = ("title", "decision", "value", "text")
_ID_FIELDS = ("key", "decision_id", "project_id", "goal_id")
_UNSPOKEN = frozenset({*_PROSE_FIELDS, *_ID_FIELDS, *ORIGIN_FIELDS})
_TITLE_CHARACTERS = 80


def sentence(content: Content) -> str:
    payload = {name: value for name, value in content.public_payload.items() if value not in (None, "")}
    prose = dict.fromkeys(_words(payload[name]) for name in _PROSE_FIELDS if name in payload)
    details = [f"{name}: {_words(value)}" for name, value in payload.items() if name not in _UNSPOKEN]
    opening = ["Reversed"] if content.type == "decision.reversed" else []
    text = "; ".join([*opening, *prose, *details])
    name = content.key or next((_words(payload[name]) for name in _ID_FIELDS if name in payload), "")
    return f"{name}: {text}" if name else text


def title(content: Content) -> str:
    return clipped(_words(content.public_payload.get("title") or sentence(content)), _TITLE_CHARACTERS)


def clipped(text: str, length: int) -> str:
    """On one line, and cut with a mark if it is longer."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def _words(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
