"""The targets of a package. Its manifest is a program, so only what is written as plain strings is understood."""

import posixpath
from typing import Any

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import parse

_FOLDERS = {"target": "Sources", "executableTarget": "Sources", "macro": "Sources", "testTarget": "Tests"}


def read_package(text: str) -> dict[str, Any]:
    """For each module, its folder."""
    targets: dict[str, str] = {}
    pending = [parse("swift", text.encode(errors="replace"))]
    for node in pending:
        callee = first_part(node) if node.type == "call_expression" else None
        is_named = callee is not None and callee.end_byte - callee.start_byte < 80
        folder = _FOLDERS.get(text_of(callee).rpartition(".")[2]) if is_named else None
        if not folder:
            pending += parts(node)
        elif name := (arguments := _strings(node)).get("name"):
            targets[name.replace("-", "_")] = posixpath.normpath(arguments.get("path", f"{folder}/{name}"))
    return {"targets": targets}


def _strings(call: Node) -> dict[str, str]:
    arguments = parts(child_of_type(child_of_type(call, "call_suffix"), "value_arguments"))
    values = {field_text(each, "name"): field_text(each, "value") for each in arguments}
    return {label: value.strip('"') for label, value in values.items() if value.startswith('"')}
