"""The parameters and arguments of routines, whose number tells overloads apart."""

import re

from muniment.ingest.code.definitions import Parameter

_MAX_BYTES = 2000
_MAX_DEPTH = 8
_OPENING = re.compile(rb"\s*+\(")
_PIECE = re.compile(rb"""'[^']*+'|"[^"]*+"|--[^\n]*+|/\*.*?\*/|[^-'"/()\[\],]++|.""", re.DOTALL)
_DIALECT_QUOTING = re.compile(rb"\\|\$\w*+\$")
_OPTIONAL = re.compile(rb"=|\b(?:default|out)\b", re.IGNORECASE)
_VARIADIC = re.compile(rb"\bvariadic\b", re.IGNORECASE)


def items_at(source: bytes, position: int) -> list[bytes] | None:
    """What the parentheses here list. It is None if there are none, or if their items cannot be told apart."""
    if not (opening := _OPENING.match(source, position)):
        return None
    items, depth = [b""], 0
    for match in _PIECE.finditer(source, opening.end(), opening.end() + _MAX_BYTES):
        piece = match[0]
        depth += (piece in (b"(", b"[")) - (piece in (b")", b"]"))
        if depth < 0:
            return [item for item in items if item.strip()]
        if piece == b"," and depth == 0:
            items.append(b"")
        elif not piece.startswith((b"--", b"/*")):
            if depth > _MAX_DEPTH or _DIALECT_QUOTING.search(piece):
                return None
            items[-1] += piece
    return None


def parameters_at(source: bytes, position: int) -> tuple[Parameter, ...] | None:
    if (items := items_at(source, position)) is None:
        return None
    return tuple(Parameter("", None, bool(_OPTIONAL.search(item)), bool(_VARIADIC.search(item))) for item in items)
