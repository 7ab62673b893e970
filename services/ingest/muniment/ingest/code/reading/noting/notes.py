"""The invocations of one file, as they are noted and as they go into its outline."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from msgspec import msgpack
from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code.definitions import Sites
from muniment.ingest.code.invocations import Invocation
from muniment.ingest.code.reading.quoting import MAX_TEXT, Quoter
from muniment.ingest.code.wiring.descriptions import built_in_rules
from muniment.ingest.code.wiring.needs import needs_of

if TYPE_CHECKING:
    from muniment.ingest.code.reading.reader import Reader


class _Note(NamedTuple):
    invocation: Invocation
    line: int
    start: int
    end: int
    is_declared: bool


class Notes:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.needs = needs_of(reader.family)
        self.quoter = Quoter(reader, self.needs.makers)
        self._notes: list[_Note] = []
        self._brief: list[tuple[Invocation, int]] = []

    def add(self, invocation: Invocation, at: Node, *, is_declared: bool, end: int = 0, lines_down: int = 0) -> None:
        """What other files may need is declared. If other invocations may lie in this one, `end` is its last byte."""
        self._notes.append(_Note(invocation, at.start_point[0] + 1 + lines_down, at.start_byte, end, is_declared))

    def add_brief(self, invocation: Invocation, at: Node) -> None:
        self._brief.append((invocation, at.start_point[0] + 1))

    def must_declare(self, invocation: Invocation) -> bool:
        return built_in_rules().must_declare(self.reader.family, invocation)

    def line_around(self, node: Node) -> bytes:
        start, source = node.start_byte, self.reader.source
        end = source.find(b"\n", start, start + MAX_TEXT)
        return source[start - min(node.start_point[1], MAX_TEXT) : end if end >= 0 else start + MAX_TEXT]

    def finish(self, sites: Sites) -> list[Invocation]:
        """Return the declared invocations, and add the rest to the sites."""
        declared: list[_Note] = []
        others: list[_Note] = []
        enclosing: list[tuple[int, int]] = []
        for note in sorted(self._notes, key=lambda note: note.start):
            while enclosing and enclosing[-1][0] <= note.start:
                enclosing.pop()
            if enclosing:
                note = note._replace(invocation=replace(note.invocation, around=enclosing[-1][1]))
            if note.is_declared and note.end:
                enclosing.append((note.end, len(declared)))
            (declared if note.is_declared else others).append(note)
        sites.invocations = [note.invocation for note in others]
        sites.lines = [note.line for note in (*declared, *others)]
        sites.brief = msgpack.encode(self._brief) if self._brief else b""
        return [note.invocation for note in declared]
