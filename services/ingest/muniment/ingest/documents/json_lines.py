"""Decode a JSON file, and tell on which line a value stands."""

import json
import re
from typing import TypeVar

import msgspec

from muniment.ingest.skips import Skip

Shape = TypeVar("Shape")


def decode_json(text: str, shape: type[Shape], what: str) -> Shape:
    try:
        # Python writes NaN into the outputs of notebooks, and only its own decoder reads that.
        return msgspec.convert(json.loads(text.strip() or "{}"), shape)
    except (ValueError, RecursionError) as error:
        place = f" near line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Skip(f"it is no valid {what}{place}") from None


class LineFinder:
    """Ask for values in the order of the file."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._line = 1

    def line_of(self, key: str, value: object) -> int:
        """The line of the next member with this key and value. For a list, that of its first item."""
        for member in re.compile(rf'"{key}"\s*+:\s*+(\[\s*+)?').finditer(self._text, self._position):
            start = member.start(1) if member[1] else member.end()
            if json.JSONDecoder().raw_decode(self._text, start)[0] == value:
                self._line += self._text.count("\n", self._position, member.end())
                self._position = member.end()
                return self._line
        self._position = len(self._text)  # Looking again for each later value would take quadratic time.
        return self._line
