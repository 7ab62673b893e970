"""Questions about the syntax of Python that need nothing but a node."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.reading.nodes import field_text, text_of
from muniment.ingest.code.reading.quoting import syntax_of

SYNTAX = syntax_of(
    string="string",
    word="integer true false",
    hole="interpolation",
    operation="binary_operator boolean_operator concatenated_string",
    list="list tuple set dictionary",
    item="keyword_argument pair default_parameter typed_default_parameter",
    wrapper="parenthesized_expression await list_splat",
    name="identifier",
    attribute="attribute",
    index="subscript",
    call="call",
    arguments="argument_list",
    function="lambda function_definition",
    decorator="decorator",
    ignored="string_start string_end",
)
_TYPE_CONSTRUCTORS = frozenset({"Union", "Optional", "Callable", "Tuple", "Type", "List", "Dict", "Annotated"})
_TYPE_CONSTRUCTORS |= {"tuple", "type", "list", "dict", "Mapping", "Sequence", "Iterable", "Iterator"}
_PARAMETRIZE = re.compile(r"""parametrize\(\s*([(\[][^)\]]*|"[^"]*|'[^']*)""")


def parameter_name(node: Node) -> str:
    while node.type != "identifier" and node.named_child_count:
        node = node.named_children[0]
    return text_of(node)


def is_type_alias(annotation: Node | None, right: Node | None) -> bool:
    if annotation:
        return text_of(annotation).endswith("TypeAlias")
    is_subscript = right is not None and right.type == "subscript"
    return is_subscript and right is not None and field_text(right, "value").rpartition(".")[2] in _TYPE_CONSTRUCTORS


def with_labels(parameters: list[Parameter], nodes: list[Node], listed: list[Node]) -> tuple[Parameter, ...]:
    """Whatever follows the first star in the list is passed by keyword."""
    star = next((each.start_byte for each in listed if text_of(each).startswith("*")), None)
    return tuple(
        replace(parameter, needs_label=True, takes_keywords=text_of(node).startswith("**"))
        if star is not None and node.start_byte >= star and not parameter.is_variadic
        else parameter
        for parameter, node in zip(parameters, nodes, strict=True)
    )


def decorator_name(decorator: Node) -> str:
    called = decorator.child_by_field_name("function") if decorator.type == "call" else decorator
    return text_of(called).rpartition(".")[2]


def parametrized(function: Node) -> list[str]:
    """The parameters that `pytest.mark.parametrize` fills."""
    header = text_of(function.parent).partition("def ")[0]
    return [name for names in _PARAMETRIZE.findall(header) for name in re.findall(r"\w+", names)]


def is_automatic(fixture: Node | None) -> bool:
    return fixture is not None and "autouse=True" in text_of(fixture)
