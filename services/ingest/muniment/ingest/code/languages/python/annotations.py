"""Python's type annotations, as the values that they describe."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import (
    NOTHING,
    Attribute,
    Expression,
    Lambda,
    Tuple,
    Typed,
    TypeOf,
    builtin,
    either,
    last_name,
)
from muniment.ingest.code.reading.nodes import parts, text_of
from muniment.ingest.code.reading.reader import Reader, parse

MAX_NESTING = 12

_QUALIFIERS = frozenset({"Optional", "Annotated", "ClassVar", "Final", "Required", "NotRequired", "InitVar", "Mapped"})
_SAY_NOTHING = frozenset({"Any", "object", "Final", "TypeAlias", "Callable", "type", "Type"})
_DOTTED = re.compile(r"[\w.]+")
_BEFORE_TYPE = re.compile(rb":(?<=[\w ]:)(?!\r?\n)"), re.compile(rb"->")


def annotation_spans(source: bytes, root: Node) -> Iterator[tuple[int, int]]:
    """Each with its colon or arrow. Asking the tree about each likely spot is far cheaper than walking all of it."""
    for start in sorted(match.start() for mark in _BEFORE_TYPE for match in mark.finditer(source)):
        holder = root.named_descendant_for_byte_range(start, start + 1)
        written = holder and (holder.child_by_field_name("type") or holder.child_by_field_name("return_type"))
        if written and start < written.start_byte:
            yield start, written.end_byte


class Annotations:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def value(self, node: Node | None) -> Expression:
        return self._read(node, node, 0) if node else None

    def _read(self, node: Node, at: Node, depth: int) -> Expression:
        """`at` is where references are recorded, since a quoted annotation is parsed on its own."""
        children = parts(node)
        if depth > MAX_NESTING:
            return None
        match node.type:
            case "type" | "parenthesized_expression" | "expression_statement" | "module" if children:
                return self._read(children[0], at, depth)
            case "identifier" | "attribute" | "member_type":
                return self._named(text_of(node), at)
            case "none":
                return NOTHING
            case "string" if len(children) == 3:
                return self._read(parse("python", text_of(children[1]).strip().encode()), at, depth + 1)
            case "binary_operator" | "union_type":
                return either([self._read(child, at, depth + 1) for child in children])
            case "list" | "tuple":
                return Tuple(tuple(self._read(child, at, depth + 1) for child in children))
            case "subscript" | "generic_type" if len(children) > 1:
                arguments = parts(children[1]) if node.type == "generic_type" else children[1:]
                return self._generic(text_of(children[0]), arguments, at, depth + 1)
        self._reader.visit(node if node == at else None)
        return None

    def _named(self, dotted: str, at: Node) -> Expression:
        name = dotted.rpartition(".")[2]
        if name in _SAY_NOTHING or not _DOTTED.fullmatch(dotted):
            return None
        if name == "Self":
            return self._reader.this()
        first, *rest = dotted.split(".")[:MAX_NESTING]
        path = self._reader.lookup(first)
        for part in rest:
            path = Attribute(path, part)
        self._reader.use(Use.TYPE, path, at)
        return Typed(path)

    def _generic(self, dotted: str, nodes: list[Node], at: Node, depth: int) -> Expression:
        name = dotted.rpartition(".")[2]
        if name == "Literal" or not nodes:
            return builtin("str")
        if name == "Annotated":
            for extra in nodes[1:]:
                self._reader.visit(extra if at.start_byte <= extra.start_byte < at.end_byte else None)
            nodes = nodes[:1]
        arguments = tuple(self._read(node, at, depth) for node in nodes)
        if name in _QUALIFIERS:
            return arguments[0]
        match name:
            case "Union":
                return either(arguments)
            case "type" | "Type":
                return TypeOf(arguments[0])
            case "Callable":
                return Lambda(arguments[0].items if isinstance(arguments[0], Tuple) else (), arguments[-1])
            case "tuple" | "Tuple":
                return builtin("Sequence", arguments[0]) if text_of(nodes[-1]) == "..." else Tuple(arguments)
            case "Coroutine":
                return builtin("Awaitable", arguments[-1])
        generic = self._named(dotted, at)
        return Typed(generic.type, arguments) if isinstance(generic, Typed) else generic


def type_parameters(bases: tuple[Expression, ...]) -> tuple[str, ...]:
    """The variables of a class that is made generic by its bases. `Generic[...]` gives their order if it is there."""
    generic = [base for base in bases if isinstance(base, Typed) and base.arguments]
    explicit = [base for base in generic if last_name(base) in ("Generic", "Protocol")]
    names = (last_name(argument) for base in explicit or generic for argument in base.arguments)
    return tuple(dict.fromkeys(name for name in names if name))
