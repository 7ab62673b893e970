"""Questions about the syntax of Scala that need nothing but a node."""

from collections.abc import Iterator

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import child_of_type, field_text, text_of

_HOLDS_PLACEHOLDER = ("field_expression", "call_expression", "infix_expression", "generic_function")
_MAX_CHAIN = 12


def name_of(node: Node) -> str:
    return field_text(node, "name").strip("`")


def is_implicit(listed: Node) -> bool:
    return child_of_type(listed, "implicit", "using") is not None


def starts_with_placeholder(node: Node) -> bool:
    """Whether it is a function like `_.name.trim`."""
    first: Node | None = node
    for _ in range(_MAX_CHAIN):
        if first is None or first.type not in _HOLDS_PLACEHOLDER:
            break
        first = first.child(0)
    return first is not None and first is not node and first.type == "wildcard"


def imports_in(node: Node) -> Iterator[tuple[list[str], Node | None]]:
    """Each path of a statement, and what is selected from it."""
    path: list[str] = []
    for child in node.children:
        if child.type in ("identifier", "operator_identifier"):
            path.append(text_of(child).strip("`"))
        elif (child.is_named and not child.is_extra) or (child.type == "," and path):
            yield path, child if child.is_named else None
            path = []
    if path:
        yield path, None


def has_modifier(node: Node, modifier: str) -> bool:
    return child_of_type(child_of_type(node, "modifiers"), modifier) is not None


def given_name(node: Node) -> str:
    return "given_" + text_of(node.child_by_field_name("return_type")).partition("[")[0].rpartition(".")[2]
