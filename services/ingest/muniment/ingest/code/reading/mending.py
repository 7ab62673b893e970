"""Find the line that is half written, when the parser lets it swallow the code below.

Indentation shows where the author meant each block to end, in any language. Blanking the right line makes the file
parse, so a wrong suspect costs only one more parse.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from tree_sitter import Node

MAX_BYTES = 200_000
MAX_ERRORS = 40

_TEXT = re.compile(rb"""'[^']*'|"[^"]*"|^\s*(?://|/?\*|#|--).*""")


def without_one_line(source: bytes, root: Node) -> Iterator[bytes]:
    """The source with one suspect line closed or blanked, likeliest first. Every byte stays where it is."""
    errors = list(islice(_errors(root), MAX_ERRORS + 1))
    # Many errors mean a dialect that the grammar does not know, and no single line is to blame.
    if len(source) > MAX_BYTES or not 0 < len(errors) <= MAX_ERRORS:
        return
    lines = source.split(b"\n")
    if source.count(b"{") == source.count(b"}") + 1:
        yield from _with_closing_brace(lines)
    first = errors[0].start_point[0]
    near_error = sorted(_left_open(lines), key=lambda row: (row < first - 1, abs(row - first)))
    suspects = [*near_error[:2], *_closed_too_late(root, lines)[:2]]
    for row in dict.fromkeys(suspects):
        yield b"\n".join([*lines[:row], b" " * len(lines[row]), *lines[row + 1 :]])


def _errors(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        else:
            pending += [child for child in reversed(node.children) if child.has_error]


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _left_open(lines: list[bytes]) -> Iterator[int]:
    """Lines that promise more, although the next one is neither indented nor closes anything."""
    filled = [(row, line) for row, line in enumerate(lines) if line.strip()]
    for (row, line), (_, following) in pairwise(filled):
        if _indent(following) > _indent(line):
            continue
        code = _TEXT.sub(b"", line).rstrip()
        is_open = sum(map(code.count, b"([{")) > sum(map(code.count, b")]}")) or code.endswith(b".")
        if is_open and not (_indent(following) == _indent(line) and following.lstrip()[:1] in b")]}"):
            yield row


def _with_closing_brace(lines: list[bytes]) -> Iterator[bytes]:
    """Close the first indented block that goes on at its opener's indentation. The brace takes the room of a space."""
    openers: list[int] = []
    previous = 0
    for row, line in enumerate(lines):
        code = _TEXT.sub(b"", line).strip()
        if not code or code.endswith(b":"):
            continue
        if openers and _indent(line) <= _indent(lines[openers[-1]]):
            opener = openers.pop()
            if opener < previous and not code.startswith(b"}") and lines[previous][:1].isspace():
                yield b"\n".join([*lines[:previous], lines[previous][1:] + b"}", *lines[previous + 1 :]])
                return
        if code.endswith(b"{"):
            openers.append(row)
        previous = row


def _closed_too_late(root: Node, lines: list[bytes]) -> list[int]:
    """Lines that open a block whose last word, such as `}` or `end`, stands further left. The first to end is first."""
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        (first, _), (last, _) = node.start_point, node.end_point
        if first == last or not (children := node.children):
            continue
        pending += children
        closer = children[-1]
        if not closer.is_named and closer.start_point == (last, _indent(lines[last])):
            found += [(last, first)] if _indent(lines[last]) < _indent(lines[first]) else []
    return [first for _, first in sorted(found)]
