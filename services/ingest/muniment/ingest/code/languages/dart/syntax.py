"""Questions about the syntax of Dart that need nothing but a node."""

from collections.abc import Sequence

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, parts, text_of


def name_of(node: Node | None) -> str:
    return text_of(child_of_type(node, "identifier"))


def is_required(parameter: Node) -> bool:
    return text_of(parameter.prev_sibling) == "required" or text_of(parameter).startswith("required ")


def split(nodes: Sequence[Node], token: str) -> tuple[Sequence[Node], Sequence[Node]]:
    """The siblings before and after the first token of this type."""
    at = next((position for position, node in enumerate(nodes) if node.type == token), len(nodes))
    return nodes[:at], nodes[at + 1 :]


def library_of(uri: Node | None) -> ex.Import:
    return ex.Import(text_of(uri).strip("'\""))


def listed_names(directive: Node, word: str) -> list[str]:
    """The names after `show` or `hide`."""
    combinators = (each for each in children_of_type(directive, "combinator") if child_of_type(each, word))
    return [text_of(name) for each in combinators for name in parts(each)]


def header_of(nodes: list[Node]) -> Node:
    return next((each for each in nodes if each.type != "annotation"), nodes[0])


def operator_name(signature: Node) -> str:
    return "".join(map(text_of, split(split(signature.children, "operator")[1], "formal_parameter_list")[0]))
