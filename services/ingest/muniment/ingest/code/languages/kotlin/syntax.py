"""Questions about the syntax of Kotlin that need nothing but a node."""

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import child_of_type, parts, text_of


def name_of(node: Node | None) -> str:
    return text_of(child_of_type(node, "simple_identifier", "type_identifier")).strip("`")


def has_modifier(node: Node, modifier: str) -> bool:
    return any(text_of(each) == modifier for each in parts(child_of_type(node, "modifiers")))
