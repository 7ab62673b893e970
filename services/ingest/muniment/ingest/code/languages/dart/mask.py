"""Rewrite valid Dart that the grammar misreads. Every byte stays where it is."""

import re

from muniment.ingest.code.reading.masks import overwritten
from muniment.ingest.code.reading.reader import parse

TYPE_ARGUMENT = re.compile(rb"<(?<=\w<)([\w.]++)\??>(?=\((?!\)))")
"""The grammar may read `f<T>(x)` as two comparisons. The type is then hidden from it, and found again by this."""

_UNKNOWN_TO_GRAMMAR = (
    # It wants something between the parentheses of a pattern.
    (re.compile(rb"(?:[{,|]\s++|case )(?:\w++\.)?+_?[A-Z]\w*+(\(\))(?= =>| \|\|| when|:)"), b" _"),
    # It takes a record type for the arguments of the annotation above it.
    (re.compile(rb"(@\w++)\r?\n[ \t]*+\("), b""),
    (re.compile(rb"(library;)(?<![^\n]library;)"), b""),
    # An element that is left out if it is null, and a member of the expected type.
    (re.compile(rb"[\[{,]\s*+(\?)\w"), b""),
    (re.compile(rb"(\.)(?:(?<=[:=,] \.)|(?<=\(\.))[a-z]"), b"$"),
)


def masked(source: bytes) -> bytes:
    source = overwritten(source, _UNKNOWN_TO_GRAMMAR)
    if not (suspects := list(TYPE_ARGUMENT.finditer(source))):
        return source
    root, result = parse("dart", source), bytearray(source)
    for match in suspects:
        bracket = root.named_descendant_for_byte_range(match.start(), match.start() + 1)
        if bracket and bracket.type == "relational_operator":
            result[match.start() : match.end()] = b" " * len(match[0])
    return bytes(result)
