"""Functions, with a name or without, and the types of functions."""

from collections.abc import Mapping
from typing import NamedTuple

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Parameter
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.typescript.jsdoc import RETURNED, documented_types
from muniment.ingest.code.languages.typescript.statements import RETURNS, StatementReader
from muniment.ingest.code.languages.typescript.types import element_of
from muniment.ingest.code.reading.nodes import child_of_type, parts, text_of

IN_FUNCTION = "<function>"
"""A local that every function binds."""

_TYPED_PARAMETERS = frozenset({"required_parameter", "optional_parameter"})
_UNDOCUMENTED: Mapping[str, Expression] = {}


class Header(NamedTuple):
    type_parameters: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    returns: Expression
    receiver: Expression


class FunctionReader(StatementReader):
    def read_function(self, function: Definition, node: Node, this: Expression, expected: Expression = None) -> None:
        """Fill in a definition from the function's syntax. The body is read when the names around it are known."""
        body = node.child_by_field_name("body")
        with self.inside(function):
            is_documented = not self.is_typed and function.is_symbol
            documented = documented_types(self, self.symbol(function).doc) if is_documented else _UNDOCUMENTED
            header = self._header(node, this, expected, documented)
            function.type_parameters = header.type_parameters
            function.is_declaration = body is None
            if body is None or self.shapes or any(parameter.value for parameter in header.parameters):
                function.parameters = header.parameters
            function.value = header.returns
            if body:
                self.later(lambda: self._read_body(function, node, body))

    def _read_body(self, function: Definition, node: Node, body: Node) -> None:
        returned = self._result(node, body)
        function.value = function.value or returned

    def on_arrow_function(self, node: Node) -> Expression:
        expected, self.expected = self.expected, None
        body = node.child_by_field_name("body")
        with self.block(self.lambda_context()) as scope:
            if name := node.child_by_field_name("name"):
                scope.bind(text_of(name), None)
            header = self._header(node, expected and ex.Input(expected, ex.RECEIVER), expected, _UNDOCUMENTED)
            returns = header.returns
            if body and not returns and self._gives_value(body):
                returns = ex.bounded(self._result(node, body))
            elif body:
                self.later(lambda: self._result(node, body))
        return ex.Lambda(tuple(parameter.value for parameter in header.parameters), returns, header.receiver)

    on_function_expression = on_generator_function = on_function_type = on_constructor_type = on_arrow_function

    def _gives_value(self, body: Node) -> bool:
        return body.type != "statement_block" or self.source.find(b"return ", body.start_byte, body.end_byte) >= 0

    def _result(self, node: Node, body: Node) -> Expression:
        """Read a function's body, and say what a call of the function gives."""
        context = self.scope.context
        if body.type == "statement_block":
            self.read_statements(body)
            value = either(context.returns)
        else:
            value = self.visit_expecting(body, self.local(RETURNS))
        if context.yields:
            return builtin("Iterator", either(context.yields))
        return builtin("Promise", value and ex.Unwrap(value)) if child_of_type(node, "async") else value

    def read_statements(self, node: Node) -> None:
        self.visit_children(node)

    def _header(
        self, node: Node, this: Expression, expected: Expression, documented: Mapping[str, Expression]
    ) -> Header:
        """Bind the parameters and `this` in the current scope."""
        type_parameters = self.bind_type_parameters(node)
        single = node.child_by_field_name("parameter")
        nodes = [single] if single else parts(node.child_by_field_name("parameters"))
        receiver = None
        if nodes and (first := nodes[0].child_by_field_name("pattern")) and first.type == "this":
            receiver = self.visit_field(nodes.pop(0), "type")
        if node.type != "arrow_function":
            self.scope.bind("this", receiver or this)
        parameters = tuple(
            self._parameter(each, expected and ex.Input(expected, position), documented)
            for position, each in enumerate(nodes)
        )
        written = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        returns = self.visit(written) or documented.get(RETURNED)
        wanted = returns or (expected and ex.Call(expected))
        self.scope.names[RETURNS] = wanted and ex.Unwrap(wanted)
        self.scope.names[IN_FUNCTION] = ex.FOREIGN
        return Header(type_parameters, parameters, returns, receiver)

    def _parameter(self, node: Node, expected: Expression, documented: Mapping[str, Expression]) -> Parameter:
        kind = node.type
        pattern: Node | None = node
        default = written = None
        if kind in _TYPED_PARAMETERS:
            pattern, default = node.child_by_field_name("pattern"), node.child_by_field_name("value")
            written = node.child_by_field_name("type")
            for decorator in node.children_by_field_name("decorator"):
                self.visit(decorator)
        elif kind == "assignment_pattern":
            pattern, default = node.child_by_field_name("left"), node.child_by_field_name("right")
        name = text_of(pattern) if pattern and pattern.type == "identifier" else ""
        declared = ex.bounded(self.visit(written)) if written else documented.get(name)
        fallback = self.visit_expecting(default, declared)
        is_variadic = pattern is not None and pattern.type == "rest_pattern"
        if is_variadic:
            self.bind_pattern(pattern, declared or builtin("Array", expected))
            return Parameter(name, element_of(declared), is_variadic=True)
        if fallback and not self.is_typed:
            fallback = either((fallback, None))
        self.bind_pattern(pattern, declared if written else declared or expected or fallback)
        return Parameter(name, declared, default is not None or kind == "optional_parameter")
