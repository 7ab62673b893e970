"""Questions about the syntax of JavaScript and TypeScript that need nothing but a node."""

import re

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.quoting import syntax_of

SYNTAX = syntax_of(
    string="string template_string",
    word="number",
    hole="template_substitution",
    operation="binary_expression",
    list="array object",
    item="pair shorthand_property_identifier assignment_pattern jsx_attribute",
    wrapper="parenthesized_expression await_expression as_expression satisfies_expression "
    "non_null_expression spread_element",
    name="identifier this",
    attribute="member_expression",
    index="subscript_expression",
    call="call_expression new_expression",
    arguments="arguments",
    function="arrow_function function_expression function_declaration method_definition",
    decorator="decorator",
    ignored="type_arguments optional_chain",
)
STRING, NUMBER, BOOLEAN = builtin("String"), builtin("Number"), builtin("Boolean")
PREDEFINED: dict[str, Expression] = {
    "string": STRING,
    "number": NUMBER,
    "bigint": NUMBER,
    "boolean": BOOLEAN,
    "symbol": ex.FOREIGN,
    "void": ex.NOTHING,
    "never": ex.NOTHING,
}
FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_CASTS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression"})
_WRAPPERS = re.compile(
    rb"(\w+\.)?(memo|forwardRef|observer|useCallback|useEffectEvent|debounce|throttle|once|memoize|cache|with[A-Z]\w*)"
)


def member_of(value: Expression, key: Node | None) -> Expression:
    """What `value[key]` is."""
    if not value or key is None:
        return None
    if key.type == "string":
        return ex.Attribute(value, property_name(key))
    digits = text_of(key) if key.type == "number" else ""
    return ex.Index(value, int(digits) if digits.isdigit() and len(digits) < 3 else None)


def property_name(node: Node | None) -> str:
    """The name of a member, or the text of a string, without quotes."""
    text = text_of(node)
    if text.startswith("[Symbol.async"):
        return "[Symbol.iterator]"
    return text[1:-1] if text.startswith(("'", '"', "`")) else text


def required_module(function: Node, arguments: list[Node]) -> ex.Import | None:
    """The module, if this is `require("...")` or `import("...")`."""
    if arguments and arguments[0].type == "string" and function.text in (b"require", b"import"):
        return ex.Import(property_name(arguments[0]) or ".")
    return None


def operator_of(node: Node) -> str:
    return field_text(node, "operator")


def member_function(member: Node) -> Node | None:
    value = member.child_by_field_name("value")
    return value if value and value.type in FUNCTIONS else None


def function_in(value: Node | None) -> Node | None:
    """The function that a value is, seen through casts and through wrappers that give back one just like it."""
    while value and value.type not in FUNCTIONS:
        if value.type == "call_expression":
            callee = value.child_by_field_name("function")
            if (
                callee is None
                or callee.end_byte - callee.start_byte > 60
                or not _WRAPPERS.fullmatch(callee.text or b"")
            ):
                return None
            value = value.child_by_field_name("arguments")
        elif value.type not in _CASTS:
            return None
        value = next(iter(parts(value)), None)
    return value


def intersected(node: Node | None) -> list[Node]:
    pieces, pending = [], [node] if node else []
    while pending:
        if (piece := pending.pop()).type == "intersection_type":
            pending += reversed(parts(piece))
        else:
            pieces.append(piece)
    return pieces


def is_mapped(object_type: Node) -> bool:
    return [member.type for member in parts(object_type)] == ["index_signature"]


def module_of(statement: Node) -> ex.Import:
    return ex.Import(property_name(statement.child_by_field_name("source")) or ".")


def renaming_of(specifier: Node) -> tuple[str, str]:
    original = property_name(specifier.child_by_field_name("name"))
    return original, property_name(specifier.child_by_field_name("alias")) or original
