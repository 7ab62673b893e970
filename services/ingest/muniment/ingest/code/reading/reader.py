"""The walk through a syntax tree, which a language steers with tables and `on_<node type>` methods.

Visiting a node records the definitions and sites in it and returns its value. A node that no table or method
mentions has its children visited, so half-written code loses only what the parser could not make out.
"""

import re
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, ClassVar, cast

from msgspec.structs import replace
from tree_sitter import Node, Parser, Tree
from tree_sitter_language_pack import SupportedLanguage, get_parser

from muniment.ingest.code.definitions import Declarations
from muniment.ingest.code.expressions import (
    NOTHING,
    Attribute,
    Call,
    Defined,
    Expected,
    Expression,
    Input,
    Keyword,
    Lambda,
    Name,
    Untyped,
    Unwrap,
    bounded,
    builtin,
    either,
    label_only,
    last_name,
    with_bounded_arguments,
)
from muniment.ingest.code.reading.mending import without_one_line
from muniment.ingest.code.reading.nodes import line_of, parts, text_of
from muniment.ingest.code.reading.noting.calls import CallNoter
from muniment.ingest.code.reading.noting.notes import Notes
from muniment.ingest.code.reading.quoting import Syntax
from muniment.ingest.code.reading.recorder import CALL, REFERENCE, Recorder
from muniment.ingest.code.reading.scopes import UNBOUND, Context
from muniment.ingest.code.reading.shapes import CallShape
from muniment.shared.outline import Outline

MAX_DEPTH = 160
MAX_ARGUMENTS = 12

_EMPTY_LIST = re.compile(rb"[^(){}=;\n]{0,100}\(\s*\)")

Handler = Callable[[Any, Node], Expression]


class Reader(Recorder):
    grammar: ClassVar[str]
    has_overloads: ClassVar[bool] = False
    """Whether the arguments decide which function a call means."""

    names: ClassVar[Collection[str]] = ("identifier",)
    literals: ClassVar[Mapping[str, str]] = {}
    """For a node type, the built-in type of its value. Its children are not visited."""
    nulls: ClassVar[Collection[str]] = ()
    attributes: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """For a node type, the fields that hold the receiver and the name."""
    calls: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """For a node type, the fields that hold the callee and the list of arguments."""
    callbacks: ClassVar[Collection[str]] = ()
    """Arguments whose handler wants to know what the callee expects there: it finds that in `expected`."""
    spreads: ClassVar[Collection[str]] = ()
    """Arguments that stand for any number of them."""
    wrappers: ClassVar[Collection[str]] = ()
    """Nodes that have the value of their last child, such as parentheses."""
    blocks: ClassVar[Collection[str]] = ()
    """Nodes that open a scope for locals. They too have the value of their last child."""
    skipped: ClassVar[Collection[str]] = ()
    syntax: ClassVar[Syntax] = {}
    """How to quote the language for frameworks. With it goes `family`, as in its rules."""
    family: ClassVar[str] = ""

    def __init__(self, text: str) -> None:
        # Every step of the walk is a Python frame, and those take no room on the machine's stack.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
        source = self.prepare(text).encode(errors="replace")
        self.root = parse(self.grammar, masked := self.mask(source))
        self.problems: list[str] = []
        if self.root.has_error:
            self.problems = [f"syntax error near line {_first_error(self.root)}"]
            self.try_repair(masked)
        super().__init__(source, self.root)
        self.expected: Expression = None
        self._handlers = self._dispatch_table(self.grammar)
        self._default_handler: Handler = type(self).visit_children
        self._depth = 0
        self.notes = Notes(self) if self.syntax else None
        self.noter = CallNoter(self.notes) if self.notes else None

    def prepare(self, text: str) -> str:
        """Blank out whatever the grammar should not see. Every line must stay where it is."""
        return text

    def mask(self, source: bytes) -> bytes:
        """Like `prepare`, but every byte must stay where it is, and signatures and digests still see the original."""
        return source

    def repair(self, source: bytes) -> bytes:
        """Like `mask`, for a file with syntax errors: blank out what would make the grammar lose the code after it."""
        return source

    def try_repair(self, source: bytes) -> None:
        """Replace the tree of a file with syntax errors, if a small change gives a better one."""
        repaired = self.repair(source)
        for attempt in [repaired] if repaired != source else without_one_line(source, self.root):
            if not (root := parse(self.grammar, attempt)).has_error:
                lines = zip(source.split(b"\n"), attempt.split(b"\n"), strict=True)
                first_changed = next(number for number, (old, new) in enumerate(lines, 1) if old != new)
                self.root, self.problems = root, [f"syntax error near line {first_changed}"]
                return

    def read(self) -> tuple[Declarations, Outline]:
        self.visit(self.root)
        return self.finish(self.problems)

    def visit(self, node: Node | None) -> Expression:
        if node is None:
            return None
        if self._depth > MAX_DEPTH:
            self.later(lambda: self.visit(node))
            return None
        self._depth += 1
        value = self._handlers.get(node.kind_id, self._default_handler)(self, node)
        self._depth -= 1
        return value

    def visit_field(self, node: Node, field: str) -> Expression:
        child = node.child_by_field_name(field)
        return child and self.visit(child)

    def visit_expecting(self, node: Node | None, declared: Expression) -> Expression:
        """Visit a value whose type is written down, which a callback takes its parameters from."""
        self.expected = declared if node and self.is_callback(node) else None
        return self.visit(node)

    def visit_children(self, node: Node) -> Expression:
        for child in node.named_children:
            self.visit(child)
        return None

    def visit_wrapper(self, node: Node) -> Expression:
        value = None
        for child in node.named_children:
            if not child.is_extra or child.is_error:
                value = self.visit(child)
        return value

    def visit_block(self, node: Node) -> Expression:
        with self.block():
            return self.visit_wrapper(node)

    def visit_alternatives(self, node: Node) -> Expression:
        return either([self.visit(child) for child in parts(node)])

    def visit_conditional(self, node: Node) -> Expression:
        self.visit_field(node, "condition")
        return either((self.visit_field(node, "consequence"), self.visit_field(node, "alternative")))

    def visit_await(self, node: Node) -> Expression:
        value = self.visit_wrapper(node)
        return value and Unwrap(value)

    def visit_return(self, node: Node) -> Expression:
        self.scope.context.returns.append(self.visit_wrapper(node) if node.named_child_count else NOTHING)
        return NOTHING

    def visit_looked_up(self, node: Node) -> Expression:
        """Like `visit_name`, for a language that has a `lookup` of its own."""
        value = self.lookup(text_of(node))
        if isinstance(value, (Name, Defined)):
            self.use(REFERENCE, value, node)
        return value

    def visit_name(self, node: Node) -> Expression:
        name = text_of(node)
        value = self.scope.get(name)
        if value is UNBOUND:
            value = self.free_name(name)
        elif not isinstance(value, Defined):
            return value
        self.use(REFERENCE, value, node)
        return value

    def visit_attribute(self, node: Node) -> Expression:
        value, name = self.callee(node)
        if isinstance(value, Attribute) and value.receiver:
            self.use(REFERENCE, value, name)
        return value

    def visit_call(self, node: Node) -> Expression:
        callee_field, arguments_field = self.calls[node.type]
        callee = node.child_by_field_name(callee_field)
        if callee is None:
            return self.visit_children(node)
        return self.call(*self.callee(callee), parts(node.child_by_field_name(arguments_field)))

    def meaning_of(self, name: Node) -> Expression:
        """What a name or a path of names means here. It records no site."""
        was_muted, self.is_muted = self.is_muted, True
        value = self.visit(name)
        self.is_muted = was_muted
        return bounded(value)

    def local(self, name: str) -> Expression:
        value = self.scope.get(name)
        return None if value is UNBOUND else value

    def lookup(self, name: str) -> Expression:
        """What a name means here. It records no site."""
        value = self.scope.get(name)
        return self.free_name(name) if value is UNBOUND else value

    def callee(self, node: Node) -> tuple[Expression, Node]:
        """The value of a name or attribute, without a reference to it, and the node of its last name."""
        kind = node.type
        if kind in self.names:
            return self.lookup(text_of(node)), node
        if fields := self.attributes.get(kind):
            receiver = self.visit(node.child_by_field_name(fields[0]))
            name = node.child_by_field_name(fields[1])
            return (Attribute(receiver, text_of(name)), name) if name else (None, node)
        return self.visit(node), node

    def call(
        self, callee: Expression, name: Node, arguments: Sequence[Node], type_arguments: tuple[Expression, ...] = ()
    ) -> Expression:
        """Visit the arguments, record a call on the line of `name`, and return its result."""
        values: list[Expression] = []
        called = last_name(callee)
        may_route = self.notes and called in self.notes.needs.routing and len(arguments) > 1
        for position, argument in enumerate(arguments):
            if callee and self.is_callback(argument) and position < MAX_ARGUMENTS:
                so_far = (*values, self.shape_of(argument), *[None] * (len(arguments) - position - 1))
                partial = bounded(Call(callee, so_far, type_arguments))
                self.expected = Expected(partial, position) if isinstance(partial, Call) else None
            if may_route and self.noter and position == len(arguments) - 1:
                value = self.visit_last_argument(self.noter.handler_name(called, arguments), argument)
            else:
                value = self.visit_argument(argument)
            self.expected = None
            values.append(value if position < MAX_ARGUMENTS else label_only(value))
        # A tag or a decorator is a call too, but its arguments are not written.
        if self.shapes and (arguments or _EMPTY_LIST.match(self.source, name.end_byte)):
            self.record_shape(callee, name, arguments, values)
        call = Call(callee, tuple(values), type_arguments)
        if self.noter and callee and not self.is_muted:
            self.noter.note(called, call, name, arguments)
        return self.record_call(call, name)

    def visit_last_argument(self, handler_name: str, argument: Node) -> Expression:
        """A route's handler becomes a symbol, so that a request runs it and not the handlers beside it."""
        if not (handler_name and self.noter):
            return self.visit_argument(argument)
        with self.block(self.lambda_context()):
            handler = self.define("fn", handler_name, argument, argument.child_by_field_name("body"))
        self.noter.name_function(argument, handler)
        with self.inside(handler):
            return self.visit_argument(argument)

    def record_shape(
        self, callee: Expression, name: Node, arguments: Sequence[Node], values: Sequence[Expression] = ()
    ) -> None:
        if self.shapes and callee:
            labels = [
                self.label_of(argument, values[position] if values else None)
                for position, argument in enumerate(arguments)
                if not self.is_spread(argument)
            ]
            keywords = tuple(filter(None, labels))
            has_spread = len(labels) < len(arguments)
            self.shapes.calls.append(CallShape(callee, line_of(name), labels.count(""), keywords, has_spread))

    def label_of(self, argument: Node, value: Expression) -> str:
        """The name by which an argument is passed, or nothing if it is passed by position."""
        return value.name if isinstance(value, Keyword) else ""

    def is_spread(self, argument: Node) -> bool:
        return argument.type in self.spreads

    def visit_argument(self, argument: Node) -> Expression:
        return self.visit(argument)

    def is_callback(self, argument: Node) -> bool:
        return argument.type in self.callbacks

    def shape_of(self, callback: Node) -> Expression:
        """What stands for one of the `callbacks` while the overload that gives it its types is chosen."""
        return Lambda()

    def record_call(self, call: Call, name: Node) -> Expression:
        """Like `call`, for arguments that are already visited."""
        if not call.callee:
            return None
        if self.has_overloads:
            self.use(CALL, with_bounded_arguments(call), name)
        else:
            self.use(CALL, Call(call.callee) if isinstance(call.callee, Call) else call.callee, name)
        return call

    def visit_lambda(self, parameters: Sequence[tuple[str, Expression]], body: Node | None) -> Lambda:
        """Read a function without a name. A parameter that has no value of its own gets the one that is `expected`."""
        expected, self.expected = self.expected, None
        with self.block(self.lambda_context()) as scope:
            for position, (name, value) in enumerate(parameters):
                scope.bind(
                    name, value or (Input(expected, position) if expected else Untyped(name)), fixed=value is not None
                )
            result = self.visit(body)
            returns = either(scope.context.returns) if scope.context.returns else result
        return Lambda(tuple(value for _, value in parameters), bounded(returns))

    def lambda_context(self) -> Context:
        """The context in a function without a name, for `block`. Its calls count as those of the symbol around it."""
        return replace(self.scope.context, owner=None, is_local=True, returns=[], yields=[])

    @classmethod
    @cache
    def _dispatch_table(cls, grammar: str) -> dict[int, Handler]:
        by_type: dict[str, Handler] = {
            **dict.fromkeys(cls.skipped, _constant(None)),
            **dict.fromkeys(cls.nulls, _constant(NOTHING)),
            **{kind: _constant(builtin(name)) for kind, name in cls.literals.items()},
            **dict.fromkeys(cls.names, cls.visit_name),
            **dict.fromkeys(cls.attributes, cls.visit_attribute),
            **dict.fromkeys(cls.calls, cls.visit_call),
            **dict.fromkeys(cls.wrappers, cls.visit_wrapper),
            **dict.fromkeys(cls.blocks, cls.visit_block),
            **{name.removeprefix("on_"): getattr(cls, name) for name in dir(cls) if name.startswith("on_")},
        }
        language = _parser(grammar).language
        assert language is not None
        kinds = ((number, language.node_kind_for_id(number)) for number in range(language.node_kind_count))
        return {number: by_type[kind] for number, kind in kinds if kind in by_type}


def parse(grammar: str, source: bytes) -> Node:
    return _tree(grammar, source).root_node


@lru_cache(1)  # Masking may have parsed the very same bytes a moment ago.
def _tree(grammar: str, source: bytes) -> Tree:
    return _parser(grammar).parse(source)


def _first_error(node: Node) -> int:
    while not node.is_error and (broken := next((child for child in node.children if child.has_error), None)):
        node = broken
    return line_of(node)


@cache
def _parser(grammar: str) -> Parser:
    return get_parser(cast(SupportedLanguage, grammar))


def _constant(value: Expression) -> Handler:
    return lambda _reader, _node: value
