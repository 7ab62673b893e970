"""Read JSON with comments and trailing commas, and change one member while every other byte stays.

Comments and trailing commas are blanked out, so that the standard parser can say where each member lies.
"""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENTS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMAS = re.compile(rf"{_STRING}|[\[{{,]\s*+,|(,)(?=\s*+[\]}}])", re.DOTALL)
_VALUE_START = re.compile(r"[^\s:,]")
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    name: str
    start: int
    value_start: int
    end: int


def parse(text: str) -> Any:
    """A text with no value in it counts as an empty object."""
    plain = _blank(_TRAILING_COMMAS, _blank(_COMMENTS, text))
    return json.loads(plain) if plain.strip() else {}


def put(text: str, path: tuple[str, ...], value: Any) -> str:
    """Objects that are missing on the way are made."""
    if not _blank(_COMMENTS, text).strip():
        text += "{}\n" if not text or text.endswith("\n") else "\n{}\n"
    document = _Document(text)
    opening, depth = document.next_value(0), 0
    while member := document.member(opening, path[depth]):
        depth += 1
        if depth == len(path):
            return text[: member.value_start] + document.write(value, depth) + text[member.end :]
        opening = member.value_start
    for name in reversed(path[depth + 1 :]):
        value = {name: value}
    return document.insert(opening, depth, f"{json.dumps(path[depth])}: {document.write(value, depth + 1)}")


def remove(text: str, path: tuple[str, ...]) -> str:
    """Objects on the way that are left with nothing in them, not even a comment, go too."""
    while found := _Document(text).find(path):
        text = _Document(text).delete(*found)
        outer = _Document(text).find(path[:-1]) if len(path) > 1 else None
        if outer and re.fullmatch(rf"{_STRING}\s*:\s*{{}}", text[outer[1].start : outer[1].end]):
            path = path[:-1]
    return text


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text)


class _Document:
    """An object is named by the position of its opening brace."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._code = _blank(_COMMENTS, text)
        self._plain = _blank(_TRAILING_COMMAS, self._code)
        self._indent = found[0] if (found := _INDENT.search(self._code)) else "  "
        self._newline = "\r\n" if "\r\n" in text else "\n"

    def next_value(self, position: int) -> int:
        found = _VALUE_START.search(self._plain, position)
        return found.start() if found else len(self._plain)

    def member(self, opening: int, name: str) -> _Member | None:
        """Of two with one name, readers take the last."""
        position, found = self.next_value(opening + 1), None
        while self._plain.startswith('"', position):
            key, after_key = _decode(self._plain, position)
            value_start = self.next_value(after_key)
            member = _Member(key, position, value_start, _decode(self._plain, value_start)[1])
            position, found = self.next_value(member.end), member if key == name else found
        return found

    def find(self, path: tuple[str, ...]) -> tuple[int, _Member] | None:
        opening = self.next_value(0)
        for name in path[:-1]:
            if (parent := self.member(opening, name)) is None:
                return None
            opening = parent.value_start
        member = self.member(opening, path[-1])
        return (opening, member) if member else None

    def write(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", self._line(depth))

    def insert(self, opening: int, depth: int, member: str) -> str:
        """At the top of the object, where no neighbour needs a new comma."""
        first = self.next_value(opening + 1)
        line_end = self._code.find(self._newline, opening, first)
        # A comment beside the brace stays there, unless it runs on into the next line.
        at = line_end if line_end > 0 and "/*" not in self._text[opening:line_end] else opening + 1
        ending = "," if self._plain[first] != "}" else self._line(depth) if first == at else ""
        return self._text[:at] + self._line(depth + 1) + member + ending + self._text[at:]

    def delete(self, opening: int, member: _Member) -> str:
        text, code = self._text, self._code
        before, after = text[: member.start], text[member.end :]
        comma_after = code.find(",", member.end, self.next_value(member.end))
        comma_before = len(code[: member.start].rstrip()) - 1
        if comma_after >= 0:
            after = text[member.end : comma_after] + text[comma_after + 1 :]
        elif code[comma_before] == ",":
            before = text[:comma_before] + text[comma_before + 1 : member.start]
        inside = before[opening + 1 :]
        if not inside.strip() and after.lstrip().startswith("}"):
            return before[: opening + 1] + after.lstrip()
        # The line break before the member goes with it, unless what follows would then join a comment.
        if after.startswith(self._newline) or "//" not in inside.rstrip().rpartition("\n")[2]:
            before = before.rstrip(" \t").removesuffix(self._newline)
        return before + after

    def _line(self, depth: int) -> str:
        return self._newline + self._indent * depth
