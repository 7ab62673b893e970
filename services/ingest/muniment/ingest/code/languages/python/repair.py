"""Blank out the broken lines of a half-written Python file.

An unclosed bracket or string makes the grammar swallow the definitions after it. So each definition is tried alone.
"""

import re
from itertools import pairwise

from muniment.ingest.code.reading.reader import parse

MAX_BROKEN_PARTS = 10
MAX_BROKEN_BYTES = 40_000
MAX_LINES_TRIED = 80

_DEFINITION = re.compile(rb"^[ \t]*(?:async[ \t]+)?(?:def|class)[ \t]+\w+", re.MULTILINE)
_DECORATORS = re.compile(rb"^[ \t]*@.*", re.MULTILINE | re.DOTALL)


def without_broken_lines(source: bytes) -> bytes:
    """Every byte stays where it is. A file that is broken all over is left to the grammar."""
    starts = [0, *(match.start() for match in _DEFINITION.finditer(source)), len(source)]
    parts = [source[start:end] for start, end in pairwise(starts)]
    broken = [position for position, part in enumerate(parts) if not _parses(part)]
    if len(broken) > MAX_BROKEN_PARTS or sum(len(parts[position]) for position in broken) > MAX_BROKEN_BYTES:
        return source
    for position in broken:
        parts[position] = _repair(parts[position])
    return b"".join(parts)


def _parses(part: bytes) -> bool:
    # The decorators at the end of a part belong to the next definition.
    return not parse("python", _DECORATORS.sub(b"", part)).has_error


def _repair(part: bytes) -> bytes:
    lines = part.splitlines(keepends=True)
    blank = [re.sub(rb"[^\n]", b" ", line) for line in lines]
    header = _DEFINITION.match(part)
    if header:
        stub = header[0] + (b":" if b"class" in header[0].split() else b"():")
        blank[0] = stub + blank[0][len(stub) :] if len(stub) < len(lines[0]) else blank[0]
    tried = range(min(len(lines), MAX_LINES_TRIED))
    # First try to lose one line, then as little of the end as possible.
    attempts = [[*lines[:n], blank[n], *lines[n + 1 :]] for n in reversed(tried)]
    attempts += [[*lines[:n], *blank[n:]] for n in reversed(tried)]
    return next((joined for attempt in attempts if _parses(joined := b"".join(attempt))), part)
