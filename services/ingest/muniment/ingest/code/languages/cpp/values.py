"""What C++ adds to C's types and expressions: paths, templates, constructors, smart pointers and lambdas."""

from collections.abc import Collection
from itertools import pairwise
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.c.declarators import Declarator, take_apart
from muniment.ingest.code.languages.c.reader import CReader
from muniment.ingest.code.languages.c.rules import NAMESPACE
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of

GLOBAL = ex.Import(NAMESPACE)

_MAX_SEGMENTS = 16
_TEMPLATES = ("template_type", "template_function", "template_method")
_PATHS = frozenset({"identifier", "qualified_identifier", "template_function"})
_CASTS = frozenset({"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"})
_SCOPES = (ex.TypeOf, ex.AsType, ex.Defined, ex.Attribute)
_LISTS = ("argument_list", "initializer_list")


class Segment(NamedTuple):
    """One name of a path such as `std::vector<int>::iterator`. The global scope has an empty one."""

    name: str
    node: Node
    arguments: Node | None = None


def segments(node: Node) -> list[Segment]:
    found = []
    while node.type == "qualified_identifier" and (name := node.child_by_field_name("name")):
        scope = node.child_by_field_name("scope")
        found.append(_segment(scope) if scope else Segment("", node))
        node = name
    return [*found, _segment(node)][-_MAX_SEGMENTS:]


def _segment(node: Node) -> Segment:
    if node.type == "dependent_name":
        node = first_part(node) or node
    if node.type in _TEMPLATES:
        return Segment(field_text(node, "name"), node, node.child_by_field_name("arguments"))
    if node.type == "operator_cast":
        return Segment(f"operator {field_text(node, 'type')}", node)
    name = text_of(node)
    return Segment("".join(name.split()) if node.type == "operator_name" and name[-1] not in "we" else name, node)


class CppValueReader(CReader):
    grammar = "cpp"
    spreads = ("parameter_pack_expansion",)
    implicit_self = True
    has_overloads = True
    callbacks = ("lambda_expression",)
    wrappers: ClassVar[Collection[str]] = (*CReader.wrappers, "decltype", "parameter_pack_expansion")
    blocks: ClassVar[Collection[str]] = (*CReader.blocks, "if_statement", "while_statement", "switch_statement")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._pointers: set[str] = set()
        """The names that were last declared as pointers."""

    def value_of(self, declarator: Declarator, base: Expression) -> Expression:
        (self._pointers.add if declarator.is_pointer else self._pointers.discard)(text_of(declarator.name))
        return super().value_of(declarator, base)

    def pointee(self, pointer: Expression) -> Expression:
        return pointer if not pointer or isinstance(pointer, ex.Self) else ex.Unwrap(pointer)

    def array_of(self, element: Expression) -> Expression:
        return builtin("array", element) if element != builtin("char") else element

    def path(self, names: list[Segment]) -> Expression:
        """What the last of these names stands for, without its template arguments."""
        value = self.lookup(names[0].name) if names[0].name else GLOBAL
        if len(names) > 1 and names[0].name and not isinstance(value, _SCOPES):
            # In front of `::`, a variable does not hide a namespace.
            value = self.free_name(names[0].name)
        for scope, member in pairwise(names):
            if scope.name and not isinstance(value, ex.TypeOf):
                self.use(Use.TYPE, value, scope.node)
                arguments = self.template_arguments(scope)
                value = ex.TypeOf(ex.Typed(value, arguments)) if arguments else ex.AsType(value)
            value = ex.Attribute(value, member.name)
        return value

    def template_arguments(self, segment: Segment) -> tuple[Expression, ...]:
        return tuple(self.visit(each) for each in parts(segment.arguments)) if segment.arguments else ()

    def type_of(self, node: Node | None) -> Expression:
        if node is None or node.type not in ("qualified_identifier", "template_type"):
            return self.visit(node)
        names = segments(node)
        path = self.path(names)
        self.use(Use.TYPE, path, names[-1].node)
        return ex.Typed(path, self.template_arguments(names[-1]))

    def written_type(self, node: Node) -> Expression:
        return self.type_of(node.child_by_field_name("type"))

    def on_template_type(self, node: Node) -> Expression:
        return self.type_of(node)

    def on_dependent_type(self, node: Node) -> Expression:
        return self.type_of(first_part(node))

    def on_qualified_identifier(self, node: Node) -> Expression:
        names = segments(node)
        value = self.path(names)
        self.template_arguments(names[-1])
        self.use(Use.REFERENCE, value, names[-1].node)
        return value

    on_template_function = on_qualified_identifier

    def on_this(self, node: Node) -> Expression:
        return self.this()

    def callee(self, node: Node) -> tuple[Expression, Node]:
        field = node.child_by_field_name("field") if node.type == "field_expression" else None
        if field is None:
            return super().callee(node)
        receiver, names = self.visit_field(node, "argument"), segments(field)
        if len(names) > 1:
            return self.path(names), field
        is_pointer = field_text(node, "operator") == "->"
        return ex.Attribute(self.pointee(receiver) if is_pointer else receiver, names[0].name), field

    def call_of(self, function: Node, arguments: list[Node]) -> Expression:
        named = function if function.type in _PATHS else function.child_by_field_name("field")
        if named is None:
            return super().call_of(function, arguments)
        names = segments(named)
        types = self.template_arguments(names[-1])
        if names[-1].name in _CASTS:
            self.call(None, function, arguments)
            return types[0] if types else None
        callee = self.path(names) if named is function else self.callee(function)[0]
        return self.share(self.call(callee, names[-1].node, arguments, types))

    def construct(self, made: Expression, at: Node, arguments: Node | None) -> None:
        """Record that a constructor runs."""
        if arguments and arguments.type == "initializer_list" and child_of_type(arguments, "initializer_pair"):
            self.initialize(arguments, made)
        else:
            is_class = isinstance(made, ex.Typed) and not isinstance(made.type, ex.Builtin)
            self.call(ex.TypeOf(made) if is_class else None, at, parts(arguments))

    def on_new_expression(self, node: Node) -> Expression:
        self.visit_field(node, "placement")
        self.visit_field(node, "declarator")
        written = node.child_by_field_name("type")
        made = self.type_of(written)
        self.parsed_calls.add(written.end_byte if written else 0)
        self.construct(made, written or node, node.child_by_field_name("arguments"))
        return made

    def on_compound_literal_expression(self, node: Node) -> Expression:
        made = self.written_type(node)
        self.construct(made, node, node.child_by_field_name("value"))
        return made

    def on_subscript_expression(self, node: Node) -> Expression:
        container = super().on_subscript_expression(node)
        # An index after a pointer steps through an array, even if what it points at has an `operator[]`.
        return container if field_text(node, "argument") in self._pointers else container and ex.Index(container)

    def declare_local(self, declarator: Declarator, base: Expression) -> None:
        name, initializer = declarator.name, declarator.initializer
        assert name is not None
        if declarator.is_function and declarator.function:
            # The grammar reads `Lock lock(mutex);` as a prototype.
            self.construct(base, name, None)
            self.recover_calls(name.end_byte, declarator.function.end_byte)
            self.scope.bind(text_of(name), base)
        elif base and initializer and initializer.type in _LISTS and not declarator.is_array:
            self.construct(base, name, initializer)
            self.scope.bind(text_of(name), base)
        else:
            value = self.value_of(declarator, base)
            initial = self.initialize(initializer, value)
            # A container's own name for its iterator says less than the method that made it.
            is_iterator = ex.last_name(value).endswith("iterator") and initial
            self._bind(name, initial if is_iterator else value or initial)

    def _bind(self, name: Node, value: Expression) -> None:
        value = self.share(value)
        if name.type != "structured_binding_declarator":
            self.scope.bind(text_of(name), value)
            return
        names = parts(name)
        for position, part in enumerate(names):
            is_pair = value and len(names) == 2
            self.scope.bind(text_of(part), ex.Attribute(value, ("first", "second")[position]) if is_pair else None)

    def on_for_range_loop(self, node: Node) -> None:
        with self.block():
            self.visit_field(node, "initializer")
            source, written = self.visit_field(node, "right"), self.written_type(node)
            if name := take_apart(node.child_by_field_name("declarator")).name:
                self._bind(name, written or (source and ex.Element(source)))
            self.visit_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.block() as scope:
            for parameter in self.parameters(node):
                scope.bind(parameter.name, parameter.value)
            self.visit_field(node, "body")

    def on_lambda_expression(self, node: Node) -> Expression:
        expected = self.expected
        with self.block() as scope:
            for capture in parts(node.child_by_field_name("captures")):
                if capture.type == "lambda_capture_initializer":
                    scope.bind(field_text(capture, "left"), self.visit_field(capture, "right"))
            declarator = node.child_by_field_name("declarator")
            parameters = self.parameters(declarator) if declarator else ()
            self.expected = expected
            return self.visit_lambda([(each.name, each.value) for each in parameters], node.child_by_field_name("body"))

    def on_return_statement(self, node: Node) -> None:
        returns = self.scope.context.returns
        value = self.visit_wrapper(node)
        if value and not returns:
            returns.append(value)
