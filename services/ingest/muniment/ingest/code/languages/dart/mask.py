"""Rewrite valid Dart that the grammar misreads. Every byte stays where it is."""

import re

from muniment.ingest.code.reading.masks import overwritten
from muniment.ingest.code.reading.reader import parse

TYPE_ARGUMENT = re.compile(rb"<(?<=\w<)([\w.]++)\??>(?=\((?!\)))")
"""The grammar may read `f<T>(x)` as two comparisons. The type is then hidden from it, and found again by this."""

_EMPTY_PATTERN = re.compile(rb"(?:[{,|]\s++|case )[A-Z]\w*+(\(\))(?= =>| \|\|| when|:)")
"""The grammar wants something between its parentheses."""


def masked(source: bytes) -> bytes:
    source = overwritten(source, [(_EMPTY_PATTERN, b" _")])
    if not (suspects := list(TYPE_ARGUMENT.finditer(source))):
        return source
    root, result = parse("dart", source), bytearray(source)
    for match in suspects:
        bracket = root.named_descendant_for_byte_range(match.start(), match.start() + 1)
        if bracket and bracket.type == "relational_operator":
            result[match.start() : match.end()] = b" " * len(match[0])
    return bytes(result)
