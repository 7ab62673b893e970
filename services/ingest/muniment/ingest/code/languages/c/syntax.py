"""Questions about the syntax of C that need nothing but a node."""

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import text_of


def broken_declaration(root: Node) -> Node | None:
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        if node.is_error or (node.is_missing and node.type != ";"):
            return node
        if node.type not in ("compound_statement", "initializer_list", "argument_list"):
            waiting += [child for child in reversed(node.children) if child.has_error]
    return None


def specifiers(declaration: Node) -> list[str]:
    children = declaration.named_children
    return [text_of(child) for child in children if child.type in ("storage_class_specifier", "type_qualifier")]


def has_body(written: Node | None) -> bool:
    return written is not None and written.child_by_field_name("body") is not None
