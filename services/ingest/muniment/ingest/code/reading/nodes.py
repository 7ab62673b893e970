"""Small questions about syntax nodes. In half-written code any node may be missing, so most take `None`."""

from tree_sitter import Node


def text_of(node: Node | None) -> str:
    return "" if node is None else (node.text or b"").decode("utf-8", "replace")


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    if node is None:
        return []
    children = node.named_children
    for child in children:
        if child.is_extra:
            return [child for child in children if not child.is_extra or child.is_error]
    return children


def first_part(node: Node | None) -> Node | None:
    """The first named child. In half-written code there may be none."""
    return node.named_child(0) if node and node.named_child_count else None


def child_of_type(node: Node | None, *types: str) -> Node | None:
    for child in node.children if node else ():
        if child.type in types:
            return child
    return None


def children_of_type(node: Node | None, *types: str) -> list[Node]:
    return [child for child in node.named_children if child.type in types] if node else []


def after(node: Node | None, token: str) -> Node | None:
    """The named child that follows a token such as `=`."""
    mark = child_of_type(node, token)
    return mark and next((child for child in parts(node) if child.start_byte >= mark.end_byte), None)


def without(node: Node, *types: str) -> Node:
    """The first child that is of none of these types, such as the one at which a signature starts."""
    return next((child for child in node.children if child.type not in types and not child.is_extra), node)
