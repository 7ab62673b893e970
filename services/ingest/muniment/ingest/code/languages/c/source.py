"""A file's bytes in two forms that keep every position: one for the grammar, and one for regular expressions."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from muniment.ingest.code.reading.symbols import Stretch

_COMMENT = rb"//(?:[^\n\\]++|\\.?)*+|/\*.*?(?:\*/|\Z)"
_QUOTED = rb""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\.[^'\n]{0,8})'"""
_RAW_STRING = rb'"(?<=R")(?P<delimiter>\w{0,16})\(.*?(?:\)(?P=delimiter)"|\Z)'
_DIRECTIVE = rb"#(?:[^\n\\/\"']++|%b|%b|\\.|[^\n])*+" % (_COMMENT, _QUOTED)
_NOT_CODE = re.compile(b"|".join((_COMMENT, _RAW_STRING, _QUOTED, _DIRECTIVE)), re.DOTALL)
_NOT_CODE_IN_DIRECTIVE = re.compile(rb"%b|%b|\\(?=\n)" % (_COMMENT, _QUOTED), re.DOTALL)
_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_MISSING_MEMBER = re.compile(rb"(?:\.(?<=[a-z_)\]]\.)|->)\s*+[;}]")
_MENTION = re.compile(rb"(\.|->|#)?\s?\b([A-Za-z_]\w*+(?:::\w++){0,8})(\s*+\(|\s*+##)?")


class Directive(NamedTuple):
    start: int
    end: int
    code: bytes
    """Its text, with comments, the insides of strings and line continuations blanked."""


class Mention(NamedTuple):
    """A name, maybe with `::` in it, in code that was not parsed."""

    name: str
    start: int
    end: int
    is_member: bool
    is_called: bool


class Source:
    def __init__(self, original: bytes) -> None:
        self.original = original
        self.parsed = bytearray(original)
        """What the grammar is shown. It has no directives."""
        self.bare = bytearray(original)
        """The same without comments, and with nothing between the quotes of a string."""
        self.directives: list[Directive] = []
        self.unparsed: list[tuple[int, bytes]] = []
        """Bare code that was hidden from the grammar although it may hold calls, and where it starts."""
        self.open_strings: list[int] = []
        self._line_starts = [0, *accumulate(len(line) + 1 for line in original.split(b"\n"))]
        for match in _NOT_CODE.finditer(original):
            start, end = match.span()
            if match[0].startswith(b"#"):
                self.directives.append(
                    Directive(start, end, _NOT_CODE_IN_DIRECTIVE.sub(_emptied_in_directive, match[0]))
                )
                self.blank(start, end)
            elif match[0].startswith(b'"') and not match[0].endswith(b'"', 1):
                # Left open, a string would swallow the code below.
                self.open_strings.append(start)
                self.blank(start, end)
                self.overwrite(start, b"0;"[: end - start])
            else:
                self.bare[start:end] = _emptied(match)

    def blank(self, start: int, end: int) -> None:
        self.parsed[start:end] = self.bare[start:end] = self.original[start:end].translate(_SPACES)

    def hide(self, start: int, end: int) -> None:
        self.unparsed.append((start, bytes(self.bare[start:end])))
        self.blank(start, end)

    def overwrite(self, start: int, text: bytes) -> None:
        self.parsed[start : start + len(text)] = self.bare[start : start + len(text)] = text

    def unfinished(self) -> list[int]:
        """Where a string or a member's name is left half written, which no macro could explain."""
        return [*self.open_strings, *(match.start() for match in _MISSING_MEMBER.finditer(self.bare))]

    def stretch(self, start: int, end: int) -> Stretch:
        return Stretch(start, end, self._point(start), self._point(end))

    def _point(self, position: int) -> tuple[int, int]:
        row = bisect_right(self._line_starts, position) - 1
        return row, position - self._line_starts[row]


def is_balanced(code: bytes | bytearray) -> bool:
    return code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")


def mentions(code: bytes | bytearray, offset: int) -> Iterator[Mention]:
    """The names in bare code that starts at this offset. The pieces of a name that a macro pastes are none."""
    for match in _MENTION.finditer(code):
        before, name, after = match.groups(b"")
        if before != b"#" and not after.endswith(b"#"):
            yield Mention(name.decode(), offset + match.start(2), offset + match.end(2), bool(before), bool(after))


def _emptied_in_directive(match: re.Match[bytes]) -> bytes:
    """A condition may compare a character with its number."""
    text = match[0]
    return b"%3d" % text[1] if len(text) == 3 and text.startswith(b"'") else _emptied(match)


def _emptied(match: re.Match[bytes]) -> bytes:
    text = match[0]
    if text[0] in b"\"'" and len(text) > 1 and not text.endswith(b"\n"):
        return b'"%b"' % text[1:-1].translate(_SPACES)
    return text.translate(_SPACES)
