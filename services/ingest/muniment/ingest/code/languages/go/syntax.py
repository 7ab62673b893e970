"""Questions about the syntax of Go that need nothing but a node."""

from collections.abc import Iterator

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import parts


def members_in(body: Node) -> Iterator[Node]:
    for child in parts(body):
        yield from parts(child) if child.type == "field_declaration_list" else (child,)


def whole_declaration(spec: Node) -> Node:
    """The declaration with its keyword, unless it holds a group."""
    parent = spec.parent
    return parent if parent and parent.child_count == 2 else spec
