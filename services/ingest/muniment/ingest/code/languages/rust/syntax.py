"""The part that each type of node plays where Rust is quoted."""

from muniment.ingest.code.reading.quoting import syntax_of

SYNTAX = syntax_of(
    string="string_literal raw_string_literal",
    word="integer_literal",
    operation="binary_expression",
    list="array_expression",
    wrapper="parenthesized_expression reference_expression await_expression try_expression generic_function",
    name="identifier self",
    attribute="field_expression scoped_identifier",
    call="call_expression macro_invocation",
    arguments="arguments token_tree",
    function="closure_expression function_item",
    decorator="attribute",
    ignored="type_arguments mutable_specifier",
)
