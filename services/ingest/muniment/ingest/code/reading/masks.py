"""Rewrite valid code that a grammar cannot follow into something that it can. Every byte stays where it is."""

import re
from collections.abc import Iterable


def overwritten(source: bytes, stand_ins: Iterable[tuple[re.Pattern[bytes], bytes]]) -> bytes:
    """Put each stand-in, padded with spaces, in the place of its pattern's first group. That must lie on one line."""
    result = bytearray(source)
    for pattern, stand_in in stand_ins:
        for match in pattern.finditer(source):
            result[match.start(1) : match.end(1)] = stand_in.ljust(len(match[1]))
    return bytes(result)
