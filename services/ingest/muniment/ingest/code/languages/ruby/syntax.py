"""Questions about the syntax of Ruby that need nothing but a node."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.quoting import syntax_of

SYNTAX = syntax_of(
    string="string",
    word="simple_symbol bare_symbol bare_string integer true false",
    hole="interpolation",
    operation="binary",
    list="array hash symbol_array string_array",
    item="pair optional_parameter",
    wrapper="parenthesized_statements",
    name="identifier constant scope_resolution instance_variable self",
    index="element_reference",
    call="call",
    arguments="argument_list",
    function="do_block block lambda method singleton_method",
)


def parameters_of(listed: Node | None) -> tuple[Parameter, ...]:
    parameters = [
        Parameter(
            field_text(each, "name") or text_of(each),
            is_optional=each.child_by_field_name("value") is not None or each.type == "hash_splat_parameter",
            is_variadic=each.type in ("splat_parameter", "forward_parameter"),
            needs_label=each.type in ("keyword_parameter", "hash_splat_parameter"),
            takes_keywords=each.type == "hash_splat_parameter",
        )
        for each in parts(listed)
        if each.type != "block_parameter"
    ]
    # A method without keywords gets them as one hash, by position.
    has_keywords = any(each.needs_label for each in parameters)
    return tuple(each if has_keywords else replace(each, takes_keywords=True) for each in parameters)


def word_of(node: Node | None) -> str:
    """The text of a symbol, string or constant."""
    return text_of(node).lstrip(":").strip("\"'")


def options_of(arguments: list[Node]) -> Iterator[tuple[str, Node]]:
    for pair in arguments:
        if pair.type == "pair" and (value := pair.child_by_field_name("value")):
            yield field_text(pair, "key").strip(":"), value
