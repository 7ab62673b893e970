"""Kotlin's expressions."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.kotlin.mask import masked
from muniment.ingest.code.languages.kotlin.types import TypeReader, name_of
from muniment.ingest.code.reading.nodes import after, child_of_type, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND

_STRING = builtin("String")
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_SCOPE_FUNCTIONS = frozenset({"apply", "run", "with", "buildString", "buildList"})
"""Their lambdas have a `this` of their own and no `it`."""


class ValueReader(TypeReader):
    grammar = "kotlin"
    has_overloads = True
    names = ("simple_identifier", "interpolated_identifier")
    literals: ClassVar[Mapping[str, str]] = {
        "integer_literal": "Int",
        "hex_literal": "Int",
        "long_literal": "Long",
        "real_literal": "Double",
        "boolean_literal": "Boolean",
        "character_literal": "Char",
    }
    nulls = ("null_literal",)
    callbacks = ("annotated_lambda", "lambda_literal", "anonymous_function")
    wrappers = ("parenthesized_expression", "prefix_expression", "postfix_expression", "function_body", "statements")
    blocks = ("control_structure_body",)
    skipped = ("line_comment", "multiline_comment", "label", "file_annotation")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._called = ""

    def mask(self, source: bytes) -> bytes:
        return masked(source)

    def shape_of(self, callback: Node) -> Expression:
        if callback.type == "annotated_lambda":
            return ex.Keyword(ex.TRAILING, ex.Lambda())
        return ex.Keyword(name_of(callback), ex.Lambda()) if child_of_type(callback, "=") else ex.Lambda()

    def is_callback(self, argument: Node) -> bool:
        is_wrapped = argument.type == "value_argument" and argument.named_child_count
        return super().is_callback(argument.named_children[-1] if is_wrapped else argument)

    def on_annotated_lambda(self, node: Node) -> Expression:
        return ex.Keyword(ex.TRAILING, self.visit(child_of_type(node, "lambda_literal")))

    def on_string_literal(self, node: Node) -> Expression:
        self.visit_children(node)
        return _STRING

    def on_this_expression(self, node: Node) -> Expression:
        if label := name_of(node):
            named = (each for each in self.scope.context.within if ex.last_name(each) == label)
            return next(named, None)
        local = self.scope.get("this")
        return self.this() if local is UNBOUND else local

    def on_super_expression(self, node: Node) -> Expression:
        return self.written_type(node) or self.super()

    def callee(self, node: Node) -> tuple[Expression, Node]:
        suffix = child_of_type(node, "navigation_suffix")
        if suffix is None:
            return super().callee(node)
        receiver = self.visit(node.named_child(0))
        name = child_of_type(suffix, "simple_identifier")
        return (ex.Attribute(receiver, name_of(suffix)), name) if name else (None, suffix)

    def on_navigation_expression(self, node: Node) -> Expression:
        return self.visit_attribute(node) if child_of_type(node, "navigation_suffix") else self.visit_children(node)

    on_directly_assignable_expression = on_navigation_expression

    def on_call_expression(self, node: Node) -> Expression:
        function = node
        suffixes: list[Node] = []
        # The grammar reads `f(a) { b }` as two calls.
        while function.type == "call_expression" and len(suffixes) < 2 and (children := parts(function))[1:]:
            if suffixes and child_of_type(suffixes[0], "value_arguments"):
                break
            suffixes.insert(0, children[-1])
            function = children[0]
        if not suffixes:
            return self.visit_children(node)
        callee, name = self.callee(function)
        if function.type == "simple_identifier" and self._is_not_callable(callee):
            callee = self.free_name(text_of(function))
        arguments = [argument for suffix in suffixes for argument in self.arguments(suffix)]
        outer, self._called = self._called, text_of(name) if name.type == "simple_identifier" else ""
        result = self.call(callee, name, arguments, self.type_arguments(suffixes[0]))
        self._called = outer
        return result

    def arguments(self, node: Node | None) -> list[Node]:
        """The arguments in a node's parentheses, and the lambda after them."""
        trailing = child_of_type(node, "annotated_lambda")
        return [*parts(child_of_type(node, "value_arguments")), *([trailing] if trailing else [])]

    def _is_not_callable(self, local: Expression) -> bool:
        """Whether `val size = size()` has hidden a function's name, which stays callable."""
        return isinstance(local, ex.Call | ex.Typed) and ex.last_name(local) in ("", "String", "Int", "Boolean")

    def on_value_argument(self, node: Node) -> Expression:
        if value := after(node, "="):
            return ex.Keyword(name_of(node), self.visit(value))
        return self.visit_wrapper(node)

    def on_infix_expression(self, node: Node) -> Expression:
        match parts(node):
            case [left, name, right]:
                return self.call(ex.Attribute(self.visit(left), text_of(name)), name, [right])
        return self.visit_children(node)

    def on_additive_expression(self, node: Node) -> Expression:
        operator = child_of_type(node, *_OPERATORS)
        values = [self.visit(each) for each in parts(node)]
        if operator is None or len(values) != 2 or values[0] is None:
            return None
        if isinstance(values[0], ex.Typed) and isinstance(values[0].type, ex.Builtin):
            return values[0]
        method = ex.Attribute(ex.bounded(values[0]), _OPERATORS[operator.type])
        self.use(Use.FUNCTION, method, operator)
        return ex.Call(method, (values[1],))

    on_multiplicative_expression = on_additive_expression

    on_elvis_expression = Reader.visit_alternatives

    def on_as_expression(self, node: Node) -> Expression:
        self.visit(node.named_child(0))
        return self.written_type(node)

    def on_indexing_expression(self, node: Node) -> Expression:
        values = [self.visit(each) for each in parts(node)]
        return ex.Index(values[0]) if values and values[0] else None

    def on_callable_reference(self, node: Node) -> Expression:
        holder, name = child_of_type(node, "type_identifier"), child_of_type(node, "simple_identifier")
        receiver = self.lookup(text_of(holder)) if holder else None
        if name is None:
            self.use(Use.REFERENCE, receiver, node)
            return ex.FOREIGN
        function = ex.Attribute(receiver, text_of(name)) if holder else self.lookup(text_of(name))
        self.use(Use.FUNCTION, function, name)
        return ex.Lambda((), ex.Call(function))

    def on_lambda_literal(self, node: Node) -> Expression:
        expected, self.expected = self.share(self.expected), None
        declared = parts(child_of_type(node, "lambda_parameters"))
        context = self.lambda_context()
        receiver = expected and ex.Input(expected, ex.RECEIVER)
        if receiver:
            context.within = (receiver, *context.within)
        with self.block(context) as scope:
            if self._called in _SCOPE_FUNCTIONS:
                scope.bind("this", either((receiver, self.this())) if self._called == "run" else receiver)
            elif not declared:
                scope.bind("it", expected and ex.Input(expected, 0))
            for position, parameter in enumerate(declared):
                self.bind_variables(parameter, expected and ex.Input(expected, position))
            outer, self._called = self._called, ""
            result = self.visit(child_of_type(node, "statements"))
            self._called = outer
        return ex.Lambda((None,) * len(declared), self.share(result))

    def on_anonymous_function(self, node: Node) -> Expression:
        with self.block(self.lambda_context()):
            parameters = self.parameters(child_of_type(node, "function_value_parameters"))
            result = self.visit(child_of_type(node, "function_body"))
        return ex.Lambda(tuple(parameter.value for parameter in parameters), self.written_type(node) or result)

    def bind_variables(self, node: Node | None, value: Expression) -> None:
        if node and node.type == "multi_variable_declaration":
            for position, variable in enumerate(parts(node)):
                self.bind_variables(variable, value and ex.Call(ex.Attribute(value, f"component{position + 1}")))
        elif node:
            self.scope.bind(name_of(node), self.written_type(node) or self.share(value))
