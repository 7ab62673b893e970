"""Turn a Blade template into the PHP in its echoes and directives, on the same lines.

A directive becomes a call of a function that has its name after `DIRECTIVE`.
"""

import re

DIRECTIVE = "blade_"
MAX_ARGUMENTS = 5000

_PIECE = re.compile(
    r"\{\{--.*?(?:--\}\}|\Z)|@verbatim.*?(?:@endverbatim|\Z)|@\{\{"
    r"|\{\{(?P<echo>.*?)(?:\}\}|\Z)|\{!!(?P<raw>.*?)(?:!!\}|\Z)"
    r"|(?:@php(?!\s*\()|<\?php)(?P<code>.*?)(?:@endphp|\?>|\Z)"
    r"|(?<![\w@])@(?P<directive>\w+)[ \t]*\(|<x-(?P<component>[\w.-]+)",
    re.DOTALL,
)
_BRACKET = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[()]""")
_LOOPS = {"foreach": "foreach", "forelse": "foreach", "for": "for"}
_OF_STYLES = ("media", "supports", "import", "container", "click", "inject")


def as_php(template: str) -> str:
    pieces, position = ["<?php "], 0
    while piece := _PIECE.search(template, position):
        pieces.append("\n" * template.count("\n", position, piece.start()))
        position = _end_of_arguments(template, piece.end()) if piece["directive"] else piece.end()
        code = _translated(piece, template[piece.end() : position])
        pieces.append(code + "\n" * (template.count("\n", piece.start(), position) - code.count("\n")))
    return "".join(pieces)


def _translated(piece: re.Match[str], arguments: str) -> str:
    name = piece["directive"]
    if name and arguments and name not in _OF_STYLES:
        return f"{_LOOPS[name]} ({arguments} {{}}" if name in _LOOPS else f"{DIRECTIVE}{name}({arguments};"
    if piece["component"]:
        return f"{DIRECTIVE}include('components.{piece['component']}');"
    code = piece["echo"] or piece["raw"] or piece["code"]
    return f"{code};" if code else ""


def _end_of_arguments(template: str, start: int) -> int:
    depth = 1
    for bracket in _BRACKET.finditer(template, start, start + MAX_ARGUMENTS):
        depth += (bracket[0] == "(") - (bracket[0] == ")")
        if not depth:
            return bracket.end()
    return start
