"""Questions about the syntax of Kotlin that need nothing but a node."""

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import child_of_type, parts, text_of
from muniment.ingest.code.reading.quoting import syntax_of

SYNTAX = syntax_of(
    string="string_literal",
    word="integer_literal",
    hole="interpolated_expression",
    operation="additive_expression",
    list="collection_literal",
    item="value_argument",
    wrapper="parenthesized_expression user_type",
    name="simple_identifier interpolated_identifier",
    attribute="navigation_expression",
    call="call_expression constructor_invocation",
    arguments="call_suffix value_arguments annotated_lambda",
    function="lambda_literal function_declaration",
    decorator="annotation",
    ignored="type_arguments use_site_target",
)


def name_of(node: Node | None) -> str:
    return text_of(child_of_type(node, "simple_identifier", "type_identifier")).strip("`")


def has_modifier(node: Node, modifier: str) -> bool:
    return any(text_of(each) == modifier for each in parts(child_of_type(node, "modifiers")))
