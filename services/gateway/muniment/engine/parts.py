"""State that a feature keeps for a vault or a home: made on first use, and closed with its owner."""

import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

Part = TypeVar("Part")


class HasParts:
    def __init__(self) -> None:
        self._parts: dict[object, Any] = {}
        self._making: dict[object, threading.Lock] = {}

    def part(self, make: Callable[[Self], Part]) -> Part:
        """The one `make(self)`. If it has a `close` method, that is called when this closes."""
        if make not in self._parts:
            with self._making.setdefault(make, threading.Lock()):
                if make not in self._parts:
                    self._parts[make] = make(self)
        part: Part = self._parts[make]
        return part

    def drop_part(self, make: Callable[[Self], object]) -> None:
        """Have it made anew on its next use. It must hold nothing that needs closing."""
        self._parts.pop(make, None)

    def close_parts(self) -> None:
        while self._parts:
            _, part = self._parts.popitem()
            if close := getattr(part, "close", None):
                close()
