"""JavaScript's patterns and control flow, and what a condition says about the locals that it tests."""

import re

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.typescript.types import BOOLEAN, STRING, element_of, property_name
from muniment.ingest.code.languages.typescript.values import ValueReader, operator_of
from muniment.ingest.code.reading.narrowing import Narrowing, ends_in
from muniment.ingest.code.reading.nodes import first_part, parts, text_of
from muniment.ingest.code.reading.scopes import Scope

RETURNS = "<returns>"
"""A local that holds what the function around it is declared to return."""

_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_PATH = re.compile(r"[\w$]+(\.#?[\w$]+)*")


class StatementReader(ValueReader):
    blocks = ("for_statement",)
    may_narrow = re.compile(rb"instanceof|\bis[A-Z]\w*\(")

    def take_apart(self, pattern: Node | None, value: Expression) -> list[tuple[Node, Expression]]:
        """The names in a pattern, each with its part of the value."""
        if pattern is None:
            return []
        kind = pattern.type
        if kind == "object_pattern":
            return [pair for each in parts(pattern) for pair in self._take_property(each, value)]
        if kind == "array_pattern":
            return self._take_items(pattern, value)
        if kind == "assignment_pattern":
            fallback = self.visit_field(pattern, "right")
            return self.take_apart(pattern.child_by_field_name("left"), value or (fallback if self.is_typed else None))
        if kind == "rest_pattern":
            return self.take_apart(first_part(pattern), value)
        return [(pattern, value)]

    def _take_property(self, pattern: Node, value: Expression) -> list[tuple[Node, Expression]]:
        if pattern.type == "rest_pattern":
            return self.take_apart(pattern, value)
        if pattern.type == "object_assignment_pattern":
            self.visit_field(pattern, "right")
        key = pattern.child_by_field_name("key") or pattern.child_by_field_name("left") or pattern
        part = value and ex.Attribute(value, property_name(key))
        return self.take_apart(pattern.child_by_field_name("value") or key, part)

    def _take_items(self, pattern: Node, value: Expression) -> list[tuple[Node, Expression]]:
        taken, position = [], 0
        for child in pattern.children:
            if child.type == ",":
                position += 1
            elif child.is_named and not child.is_extra:
                part = value if child.type == "rest_pattern" else value and ex.Index(value, position)
                taken += self.take_apart(child, part)
        return taken

    def bind_pattern(self, pattern: Node | None, value: Expression, scope: Scope | None = None) -> None:
        """Declare locals. In TypeScript a local keeps the type that it starts with."""
        for name, part in self.take_apart(pattern, value and self.share(value)):
            is_fixed = self.is_typed and bool(part) and part is not ex.NOTHING
            (scope or self.scope).bind(text_of(name), part, fixed=is_fixed)

    def on_for_in_statement(self, node: Node) -> None:
        values = self.visit_field(node, "right")
        with self.block():
            item = element_of(values) if operator_of(node) == "of" else STRING
            self.bind_pattern(node.child_by_field_name("left"), item)
            self.visit_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.block():
            self.bind_pattern(node.child_by_field_name("parameter"), None)
            self.visit_field(node, "body")

    def on_return_statement(self, node: Node) -> None:
        values = [self.visit_expecting(each, self.local(RETURNS)) for each in parts(node)]
        self.scope.context.returns.append(values[0] if values else ex.NOTHING)

    def on_if_statement(self, node: Node) -> None:
        condition, consequence = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
        self.visit(condition)
        self.visit_if(consequence, condition, True)
        self.visit_if(node.child_by_field_name("alternative"), condition, False)
        if ends_in(consequence, _EXITS):
            self.scope.names.update(self.narrowing(condition, False))

    def on_while_statement(self, node: Node) -> None:
        self.visit(condition := node.child_by_field_name("condition"))
        self.visit_if(node.child_by_field_name("body"), condition, True)

    def on_ternary_expression(self, node: Node) -> Expression:
        self.visit(condition := node.child_by_field_name("condition"))
        first = self.visit_if(node.child_by_field_name("consequence"), condition, True)
        return either((first, self.visit_if(node.child_by_field_name("alternative"), condition, False)))

    def on_binary_expression(self, node: Node) -> Expression:
        left, right, operator = node.child_by_field_name("left"), node.child_by_field_name("right"), operator_of(node)
        first = self.visit(left)
        if operator == "&&":
            return self.visit_if(right, left, True)
        if operator in ("||", "??"):
            return either((first, self.visit_if(right, left, False)))
        self.visit(right)
        return STRING if operator == "+" else BOOLEAN

    def narrowed_by(self, test: Node) -> Narrowing:
        if operator_of(test) == "instanceof":
            tested = self.path(test.child_by_field_name("right"))
            return self._narrow(test.child_by_field_name("left"), tested and ex.Typed(tested))
        return self._guarded(test) if test.type == "call_expression" else {}

    def _guarded(self, call: Node) -> Narrowing:
        guard, arguments = self.path(call.child_by_field_name("function")), call.child_by_field_name("arguments")
        if not self.is_typed or not ex.last_name(guard).startswith("is") or not arguments or not parts(arguments):
            return {}
        subject = parts(arguments)[0]
        before = self.path(subject)
        proven = builtin("Array", None) if ex.last_name(guard) == "isArray" else ex.Index(ex.Call(guard))
        # The function may be no guard at all, so what was known stays.
        return self._narrow(subject, either((proven, before)) if before else proven)

    def _narrow(self, subject: Node | None, value: Expression) -> Narrowing:
        path = text_of(subject)
        if not value or path == "this" or not _PATH.fullmatch(path):
            return {}
        if "." in path:
            self.narrowed_members.add(path.rpartition(".")[2])
        return {path: value}

    def path(self, node: Node | None) -> Expression:
        """The value of a name with dots, without recording a site."""
        text = text_of(node)
        return self.dotted(text) if _PATH.fullmatch(text) else None

    def dotted(self, path: str) -> Expression:
        first, *rest = path.split(".")
        value = self.local(first) if first == "this" else self.lookup(first)
        for name in rest:
            value = value and self.member(value, name)
        return value
