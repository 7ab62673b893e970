"""Questions about the syntax of C# that need nothing but a node."""

from tree_sitter import Node

from muniment.ingest.code.languages.csharp.rules import RULES
from muniment.ingest.code.reading.nodes import (
    child_of_type,
    children_of_type,
    field_text,
    first_part,
    parts,
    text_of,
)
from muniment.ingest.code.reading.quoting import syntax_of
from muniment.ingest.code.reading.typed import MAX_PATH

SYNTAX = syntax_of(
    string="string_literal verbatim_string_literal interpolated_string_expression",
    word="integer_literal",
    hole="interpolation",
    operation="binary_expression",
    list="initializer_expression collection_expression",
    item="argument attribute_argument",
    wrapper="parenthesized_expression await_expression implicit_array_creation_expression",
    name="identifier",
    attribute="member_access_expression",
    index="element_access_expression",
    call="invocation_expression object_creation_expression",
    arguments="argument_list attribute_argument_list bracketed_argument_list",
    function="lambda_expression method_declaration constructor_declaration",
    decorator="attribute",
    ignored="interpolation_start interpolation_brace",
)


def with_arity(name: str, count: int) -> str:
    """`Box` and `Box<T>` are different types, so the linker knows the second as the runtime does."""
    return f"{name}`{count}" if count else name


def plain_name(node: Node | None) -> str:
    return text_of(first_part(node) if node and node.type == "generic_name" else node).removeprefix("@")


def has_modifier(node: Node, word: str) -> bool:
    return any(text_of(each) == word for each in children_of_type(node, "modifier"))


def type_names(node: Node | None) -> list[str]:
    """The parts of a qualified name. `global::` gives an empty one."""
    names: list[str] = []
    while node and len(names) < MAX_PATH:
        last = node.child_by_field_name("name") or node
        count = len(arguments.children) // 2 if (arguments := child_of_type(last, "type_argument_list")) else 0
        names.append(with_arity(plain_name(last), count))
        if node.type == "alias_qualified_name":
            names.append("")
        node = node.child_by_field_name("qualifier")
    return names[::-1]


def lambda_parameters(node: Node) -> list[Node]:
    listed = node.child_by_field_name("parameters")
    return [listed] if listed and listed.type == "implicit_parameter" else parts(listed)


def body_of(node: Node) -> Node | None:
    return child_of_type(node, "block", "arrow_expression_clause", "accessor_list")


def function_name(node: Node) -> str:
    match node.type:
        case "indexer_declaration":
            return RULES.index_member
        case "operator_declaration":
            return f"operator{field_text(node, 'operator')}"
        case "conversion_operator_declaration":
            return f"operator {field_text(node, 'type').rpartition('.')[2]}"
        case "destructor_declaration":
            return f"~{field_text(node, 'name')}"
    return field_text(node, "name")


def attribute_names(node: Node) -> list[str]:
    listed = (each for group in children_of_type(node, "attribute_list") for each in parts(group))
    return [text_of(each.child_by_field_name("name")).removesuffix("Attribute") for each in listed]
