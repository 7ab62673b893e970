"""Scala's expressions."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.scala.types import TypeReader, name_of
from muniment.ingest.code.reading.masks import overwritten
from muniment.ingest.code.reading.nodes import (
    after,
    child_of_type,
    children_of_type,
    field_text,
    first_part,
    parts,
    text_of,
)
from muniment.ingest.code.reading.reader import Reader

_BLOCKS = ("block", "indented_block")
_FUNCTIONS = ("lambda_expression", "case_block", "indented_cases")
_COMPARISONS = frozenset({"==", "!=", "&&", "||", "eq", "ne"})
_HOLDS_PLACEHOLDER = ("field_expression", "call_expression", "infix_expression", "generic_function")
_TRAILING_COMMA = re.compile(rb"(,)\n\s*+\)")
_MAX_CHAIN = 12


class ValueReader(TypeReader):
    grammar = "scala"
    has_overloads = True
    names = ("identifier", "operator_identifier")
    literals: ClassVar[Mapping[str, str]] = {
        "integer_literal": "Int",
        "floating_point_literal": "Double",
        "boolean_literal": "Boolean",
        "character_literal": "Char",
        "string": "String",
    }
    nulls = ("null_literal",)
    wrappers = ("parenthesized_expression", "prefix_expression", "lazy_parameter_type", "repeated_parameter_type")
    skipped = ("comment", "block_comment", "modifiers")

    def mask(self, source: bytes) -> bytes:
        return overwritten(source, [(_TRAILING_COMMA, b"")])

    def lookup(self, name: str) -> Expression:
        if name in ("this", "super"):
            return self.this() if name == "this" else self.super()
        return ex.Import("") if name == "_root_" else super().lookup(name.strip("`"))

    on_identifier = Reader.visit_looked_up

    def on_wildcard(self, node: Node) -> Expression:
        return self.local("_")

    def on_interpolated_string_expression(self, node: Node) -> Expression:
        self.visit(child_of_type(node, "interpolated_string"))
        return builtin("String") if field_text(node, "interpolator") in ("s", "f", "raw") else None

    def callee(self, node: Node) -> tuple[Expression, Node]:
        if node.type == "generic_function":
            return self.callee(first_part(node) or node.children[0])
        if node.type not in ("field_expression", "stable_identifier", "postfix_expression"):
            return super().callee(node)
        receiver, name = self.visit(first_part(node)), node.children[-1]
        return ex.Attribute(receiver, text_of(name).strip("`")), name

    def on_field_expression(self, node: Node) -> Expression:
        value = self.visit_attribute(node)
        if isinstance(value, ex.Attribute) and value.name in ("_1", "_2", "_3"):
            return value.receiver and ex.Index(value.receiver, int(value.name[1]) - 1)
        return value

    on_stable_identifier = on_postfix_expression = on_field_expression

    def on_generic_function(self, node: Node) -> Expression:
        value, types = self.visit_field(node, "function"), self._type_arguments(node)
        return types[0] if types and ex.last_name(value) in ("asInstanceOf", "implicitly", "summon") else value

    def _type_arguments(self, function: Node) -> tuple[Expression, ...]:
        listed = function.child_by_field_name("type_arguments") if function.type == "generic_function" else None
        return tuple(map(self.visit, parts(listed)))

    def on_call_expression(self, node: Node) -> Expression:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or listed is None:
            return self.visit_children(node)
        callee, name = self.callee(function)
        if function.type == "identifier" and isinstance(callee, ex.Self):
            callee = ex.TypeOf(callee)
        arguments = parts(listed) if listed.type == "arguments" else [listed]
        return self.call(callee, name, arguments, self._type_arguments(function))

    def on_infix_expression(self, node: Node) -> Expression:
        left, operator, right = (node.child_by_field_name(field) for field in ("left", "operator", "right"))
        if not (left and operator and right) or (name := text_of(operator)) in _COMPARISONS:
            self.visit(left)
            self.visit(right)
            return builtin("Boolean")
        if name.endswith(":"):
            left, right = right, left
        receiver = self.share(self.visit(left))
        if name == "->":
            return ex.Tuple((receiver, self.visit(right)))
        arguments = parts(right) if right.type == "tuple_expression" else [right]
        if not receiver and operator.type == "operator_identifier":
            self.visit(right)
            return None
        return self.call(ex.Attribute(receiver, name), operator, arguments)

    def is_callback(self, argument: Node) -> bool:
        if argument.type in _BLOCKS:
            return (first := next(iter(parts(argument)), None)) is not None and self.is_callback(first)
        return argument.type in (*_FUNCTIONS, "colon_argument") or _starts_with_placeholder(argument)

    def visit_argument(self, argument: Node) -> Expression:
        if argument.type == "assignment_expression" and (name := first_part(argument)) and name.type == "identifier":
            return ex.Keyword(text_of(name).strip("`"), self.visit_field(argument, "right"))
        if not _starts_with_placeholder(argument):
            return self.visit(argument)

        def read(expected: Callable[[int], Expression]) -> Expression:
            self.scope.names["_"] = expected(0)
            return self.visit(argument)

        return self.read_lambda(read, 1)

    def on_block(self, node: Node) -> Expression:
        statements = parts(node)
        if statements and statements[0].type == "lambda_expression":
            # The grammar ends a function after its first statement.
            return self._function(statements[0].child_by_field_name("parameters"), statements[0], statements[1:])
        if len(statements) == 1 and self.expected:
            return self.visit_argument(statements[0])
        self.expected = None
        with self.block(None if self.scope.context.is_local else self.lambda_context()):
            return self.statements(statements)

    on_indented_block = on_block

    def statements(self, statements: Sequence[Node]) -> Expression:
        value = None
        for statement in statements:
            value = self.visit(statement)
        return value

    def on_lambda_expression(self, node: Node) -> Expression:
        return self._function(node.child_by_field_name("parameters"), node, [])

    def on_colon_argument(self, node: Node) -> Expression:
        start = node.child_by_field_name("lambda_start")
        return self._function(start, node, []) if start else self.visit_wrapper(node)

    def _function(self, listed: Node | None, node: Node, rest: list[Node]) -> Expression:
        parameters = parts(listed) if listed and listed.type == "bindings" else [listed] if listed else []

        def read(expected: Callable[[int], Expression]) -> Expression:
            for position, each in enumerate(parameters):
                self.scope.bind(name_of(each) or text_of(each), self.visit_field(each, "type") or expected(position))
            return self.statements([*filter(None, [after(node, "=>")]), *rest])

        return self.read_lambda(read, len(parameters))

    def on_case_block(self, node: Node) -> Expression:
        return self.read_lambda(lambda expected: self._cases(node, expected(0)), 1)

    on_indented_cases = on_case_block

    def on_match_expression(self, node: Node) -> Expression:
        return self._cases(node.child_by_field_name("body"), self.share(self.visit_field(node, "value")))

    def _cases(self, node: Node | None, subject: Expression) -> Expression:
        results = []
        for clause in children_of_type(node, "case_clause"):
            with self.block():
                self.bind_pattern(clause.child_by_field_name("pattern"), subject)
                results.append(self.statements(parts(clause)[1:]))
        return either(results)

    def on_for_expression(self, node: Node) -> Expression:
        with self.block():
            for enumerator in parts(child_of_type(node, "enumerators")):
                pattern, *rest = parts(enumerator) or [enumerator]
                value = self.statements(rest)
                self.bind_pattern(pattern, ex.Element(value) if child_of_type(enumerator, "<-") else value)
            return builtin("Seq", self.share(self.visit_field(node, "body")))

    on_if_expression = Reader.visit_conditional

    def on_try_expression(self, node: Node) -> Expression:
        return next(iter([self.visit(each) for each in parts(node)]), None)

    def on_throw_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return ex.NOTHING

    on_return_expression = on_throw_expression

    def on_ascription_expression(self, node: Node) -> Expression:
        return self.visit_wrapper(node)

    def on_instance_expression(self, node: Node) -> Expression:
        named, listed = first_part(node), child_of_type(node, "arguments")
        made = None if named is None or named.type == "template_body" else self.visit(named)
        if named and made:
            self.call(ex.TypeOf(made), named, parts(listed))
        bases = made.options if isinstance(made, ex.Either) else (made,) if made else ()
        return self.anonymous_class(bases, child_of_type(node, "template_body")) or made


def _starts_with_placeholder(node: Node) -> bool:
    """Whether it is a function like `_.name.trim`."""
    first: Node | None = node
    for _ in range(_MAX_CHAIN):
        if first is None or first.type not in _HOLDS_PLACEHOLDER:
            break
        first = first.child(0)
    return first is not None and first is not node and first.type == "wildcard"
