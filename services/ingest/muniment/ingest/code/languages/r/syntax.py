"""Questions about the syntax of R that need nothing but a node."""

from tree_sitter import Node

from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.reading.nodes import field_text, text_of

Arguments = list[tuple[str, Node]]


def parameter_of(node: Node) -> Parameter:
    name = word(node.child_by_field_name("name"))
    has_default = node.child_by_field_name("default") is not None
    return Parameter(name, None, has_default, is_variadic=name == "...", takes_keywords=name == "...")


def word(node: Node | None) -> str:
    """A name, however it is quoted."""
    return text_of(node).strip("`\"'")


def called_name(node: Node | None) -> str:
    """The name of the function that a call calls, without its package."""
    function = node.child_by_field_name("function") if node and node.type == "call" else None
    if function and function.type == "namespace_operator":
        return field_text(function, "rhs")
    return text_of(function) if function and function.type in ("identifier", "return") else ""


def arguments_of(call: Node | None) -> Arguments:
    listed = call.child_by_field_name("arguments") if call else None
    return [
        (word(argument.child_by_field_name("name")), value)
        for argument in (listed.children_by_field_name("argument") if listed else ())
        if (value := argument.child_by_field_name("value"))
    ]
