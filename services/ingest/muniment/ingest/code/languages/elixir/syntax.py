"""Questions about the syntax of Elixir that need nothing but a node. Nearly everything in it is a call."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, field_text, parts, text_of

_EMBEDDED = re.compile(
    r"<%!--.*?(?:--%>|\Z)|<%[#%].*?(?:%>|\Z)|<%=?(?P<code>.*?)(?:%>|\Z)"
    r"|<(?P<component>(?:[A-Z][\w.]*)?\.[a-z_]\w*)|\{(?P<braced>(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}",
    re.DOTALL,
)
_SCRIPT = re.compile(r"(<(script|style)\b[^>]*+>)(.*?)(?=</\2|\Z)", re.DOTALL)
_NO_BRACES = str.maketrans("{}", "[]")


class Head(NamedTuple):
    """The name and parameters of a function, a callback or a type."""

    name: str
    parameters: list[Node]

    @property
    def arities(self) -> range:
        defaults = sum(operator_of(each) == "\\\\" for each in self.parameters)
        return range(len(self.parameters) - defaults, len(self.parameters) + 1)


def operator_of(node: Node) -> str:
    return field_text(node, "operator")


def arguments_of(call: Node) -> list[Node]:
    return parts(child_of_type(call, "arguments"))


def arity_of(call: Node) -> int:
    """A `do` block is a last argument of keywords, which it shares with those that are written before it."""
    arguments = arguments_of(call)
    has_keywords = bool(arguments) and arguments[-1].type == "keywords"
    return len(arguments) + (child_of_type(call, "do_block") is not None and not has_keywords)


def keywords_in(nodes: list[Node]) -> Iterator[tuple[str, Node]]:
    for keywords in (each for each in nodes if each.type == "keywords"):
        for pair in children_of_type(keywords, "pair"):
            if value := pair.child_by_field_name("value"):
                yield field_text(pair, "key").strip().removesuffix(":"), value


def option_of(call: Node, name: str) -> Node | None:
    return next((value for key, value in keywords_in(arguments_of(call)) if key == name), None)


def body_of(call: Node) -> Node | None:
    """A `do` block, or the keywords that stand for one."""
    value = option_of(call, "do")
    return child_of_type(call, "do_block") or (value and value.parent)


def head_of(node: Node) -> Head:
    """The name is empty if a macro makes it."""
    while operator_of(node) in ("when", "::") and (left := node.child_by_field_name("left")):
        node = left
    if node.type.endswith("_operator"):
        return Head(operator_of(node), parts(node))
    name = node.child_by_field_name("target") or node
    return Head(text_of(name) if name.type == "identifier" else "", arguments_of(node))


def captured_function(operand: Node) -> tuple[Node, int] | None:
    """After `&`, the name and arity in `add/2` or `Cart.add/2`."""
    function, arity = operand.child_by_field_name("left"), field_text(operand, "right")
    if function is None or operator_of(operand) != "/" or not arity.isdecimal() or arguments_of(function):
        return None
    name = function.child_by_field_name("target") or function
    return (name, int(arity[:3])) if name.type in ("identifier", "dot") else None


def atom_of(node: Node | None) -> str:
    return text_of(node)[1:] if node and node.type == "atom" else ""


def string_of(node: Node | None) -> str:
    """The text of a string or a sigil, without its quotes and indentation."""
    if node is None or node.type not in ("string", "sigil"):
        return ""
    return dedent("".join(text_of(each) for each in parts(node) if not each.type.startswith("sigil"))).strip()


def embedded_code(template: str, *, has_braces: bool) -> Iterator[tuple[int, str]]:
    """Each piece of Elixir in a template, after the number of lines above it. A component's tag is a call."""
    # In a script or a style sheet, braces are their own.
    template = _SCRIPT.sub(lambda match: match[1] + match[3].translate(_NO_BRACES), template)
    row = position = 0
    for match in _EMBEDDED.finditer(template):
        row, position = row + template.count("\n", position, match.start()), match.start()
        if match["component"]:
            yield row, f"{match['component'].lstrip('.')}(assigns)"
        elif code := match["code"] or (has_braces and match["braced"]):
            yield row, f"{code}\nend" if code.rstrip().endswith(" do") else code
