"""Take apart a declarator, such as `*(*table[3])(int) = {...}`."""

from typing import NamedTuple

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import parts

_WITHOUT_FIELD = frozenset(
    {"parenthesized_declarator", "reference_declarator", "attributed_declarator", "variadic_declarator"}
    | {"struct_declarator", "abstract_parenthesized_declarator"}
)
_FUNCTIONS = ("function_declarator", "abstract_function_declarator")
_NOT_DECLARATORS = ("ms_call_modifier", "type_qualifier")


class Declarator(NamedTuple):
    name: Node | None = None
    function: Node | None = None
    """The part that lists parameters, if it declares a function or a pointer to one."""
    is_function: bool = False
    is_array: bool = False
    is_pointer: bool = False
    sizes: tuple[Node, ...] = ()
    initializer: Node | None = None


def take_apart(node: Node | None) -> Declarator:
    function = initializer = None
    is_function = is_array = is_pointer = False
    sizes: tuple[Node, ...] = ()
    while node is not None and (kind := node.type).endswith("_declarator") and kind != "structured_binding_declarator":
        if kind in _WITHOUT_FIELD:
            is_function = is_function and kind != "reference_declarator"
            node = next((child for child in parts(node) if child.type not in _NOT_DECLARATORS), None)
            continue
        is_function, is_pointer = kind in _FUNCTIONS, kind == "pointer_declarator"
        if is_function:
            function = node
        elif kind == "init_declarator":
            initializer = node.child_by_field_name("value")
        elif kind == "array_declarator":
            is_array = True
            sizes += tuple(node.children_by_field_name("size"))
        node = node.child_by_field_name("declarator")
    return Declarator(
        node if node and not node.is_missing else None, function, is_function, is_array, is_pointer, sizes, initializer
    )
