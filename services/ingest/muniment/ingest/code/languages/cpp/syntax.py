"""Questions about the syntax of C++ that need nothing but a node."""

from typing import NamedTuple

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import field_text, first_part, text_of

_MAX_SEGMENTS = 16
_TEMPLATES = ("template_type", "template_function", "template_method")


class Segment(NamedTuple):
    """One name of a path such as `std::vector<int>::iterator`. The global scope has an empty one."""

    name: str
    node: Node
    arguments: Node | None = None


def segments(node: Node) -> list[Segment]:
    found = []
    while node.type == "qualified_identifier" and (name := node.child_by_field_name("name")):
        scope = node.child_by_field_name("scope")
        found.append(_segment(scope) if scope else Segment("", node))
        node = name
    return [*found, _segment(node)][-_MAX_SEGMENTS:]


def _segment(node: Node) -> Segment:
    if node.type == "dependent_name":
        node = first_part(node) or node
    if node.type in _TEMPLATES:
        return Segment(field_text(node, "name"), node, node.child_by_field_name("arguments"))
    if node.type == "operator_cast":
        return Segment(f"operator {field_text(node, 'type')}", node)
    name = text_of(node)
    return Segment("".join(name.split()) if node.type == "operator_name" and name[-1] not in "we" else name, node)
