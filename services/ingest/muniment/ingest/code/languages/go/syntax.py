"""Questions about the syntax of Go that need nothing but a node."""

from collections.abc import Iterator

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import parts
from muniment.ingest.code.reading.quoting import syntax_of

SYNTAX = syntax_of(
    string="interpreted_string_literal raw_string_literal",
    word="int_literal",
    operation="binary_expression",
    list="literal_value",
    item="keyed_element",
    wrapper="parenthesized_expression expression_list literal_element unary_expression",
    typed="composite_literal",
    name="identifier",
    attribute="selector_expression",
    index="index_expression",
    call="call_expression",
    arguments="argument_list",
    function="func_literal function_declaration method_declaration",
    ignored="type_arguments",
)


def members_in(body: Node) -> Iterator[Node]:
    for child in parts(body):
        yield from parts(child) if child.type == "field_declaration_list" else (child,)


def whole_declaration(spec: Node) -> Node:
    """The declaration with its keyword, unless it holds a group."""
    parent = spec.parent
    return parent if parent and parent.child_count == 2 else spec
