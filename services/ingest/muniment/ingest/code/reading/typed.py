"""What the readers of statically typed languages with classes have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Parameter, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.reading.nodes import first_part
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import Context

MAX_PATH = 20

RESULT = "<the result>"
"""The local that holds a function's written result type, which is expected of what it returns."""


class TypedReader(Reader):
    """Visiting a type gives some value of that type. Types and variables may share a name."""

    implicit_self = True
    array_type: ClassVar[str] = "Array"

    def type_name(self, name: str) -> Expression:
        """What a name means as a type. Type parameters and local types are bound with a mark."""
        return self.local(f"<{name}>") or self.free_name(name)

    def named_type(self, path: Expression, node: Node, arguments: tuple[Expression, ...] = ()) -> Expression:
        """Some value of the type at this path, which is referred to."""
        if isinstance(path, ex.TypeOf):
            return path.value
        self.use(Use.TYPE, path, node)
        return ex.Typed(path, arguments) if path else None

    def dotted_type(self, names: Sequence[str]) -> Expression:
        return attributes(self.type_name(names[0]), names[1:]) if names else None

    def bind_type_parameters(
        self, names: Iterable[str], bounds: Iterable[tuple[str, Node | None]] = ()
    ) -> tuple[str, ...]:
        """A bound may mention any of the parameters, and a parameter may have several bounds."""
        names = tuple(names)
        for name in names:
            self.scope.bind(f"<{name}>", ex.TypeOf(ex.Variable(name)))
        known: dict[str, list[Expression]] = {}
        for name, node in bounds:
            if bound := self.visit(node):
                known.setdefault(name, []).append(bound)
        for name, values in known.items():
            self.scope.bind(f"<{name}>", ex.TypeOf(ex.Variable(name, ex.either(values))))
        return names

    def bind_parameter(self, parameter: Parameter, name: str = "") -> Parameter:
        value = ex.builtin(self.array_type, parameter.value) if parameter.is_variadic else parameter.value
        self.scope.bind(name or parameter.name, value)
        return parameter

    @contextmanager
    def type_header(self, definition: Definition) -> Iterator[Context]:
        """The scope of a type's header, in which its own members are not visible. It gives the context of its body."""
        if definition.is_local:
            self.scope.bind(f"<{definition.name}>", ex.Defined(definition.key))
        body = self.context_of(definition)
        with self.block(replace(body, within=self.scope.context.within)):
            yield body

    def anonymous_class(self, bases: tuple[Expression, ...], body: Node | None) -> Expression:
        if body is None:
            return None
        anonymous = self.anonymous_type(bases)
        with self.inside(anonymous) as scope:
            scope.bind("this", self.this())
            self.visit(body)
        return ex.Typed(ex.Defined(anonymous.key))

    def own_instance(self) -> Expression:
        """Some value of the type whose body this is, as a constant of an enum is."""
        owner = self.scope.context.owner
        return ex.Typed(ex.Defined(owner.key)) if owner else None

    def delegated_type(self, *, is_base: bool) -> Expression:
        """The callee in one constructor's call of another."""
        owner = self.find_definition(self.scope.context.self_key)
        return ex.TypeOf(next(iter(owner.bases), None) if is_base else self.this()) if owner else None

    def mark_test(self, function: Definition, node: Node, *, is_test: bool, is_set_up: bool) -> None:
        """A method that sets up or tears down runs for every test of its class, so the class refers to it."""
        self.symbol(function).is_test = is_test
        if is_set_up:
            self.use(Use.FUNCTION, ex.Defined(function.key), node)

    def visit_returned(self, node: Node) -> Expression:
        self.scope.context.returns.append(self.visit_expecting(first_part(node), self.local(RESULT)))
        return ex.NOTHING

    def read_lambda(self, read: Callable[[Callable[[int], Expression]], Expression], count: int) -> ex.Lambda:
        """Read a function without a name by `read`, which is told what each of its parameters is expected to be."""
        expected, self.expected = self.share(self.expected), None
        with self.block(self.lambda_context()) as scope:
            scope.names[RESULT] = expected and ex.Input(expected, ex.RETURNED)
            result = read(lambda position: expected and ex.Input(expected, position))
            returns = ex.either(scope.context.returns) if scope.context.returns else result
        return ex.Lambda((None,) * count, self.share(returns))


def attributes(value: Expression, names: Sequence[str]) -> Expression:
    for name in names[:MAX_PATH]:
        value = ex.Attribute(value, name)
    return value
