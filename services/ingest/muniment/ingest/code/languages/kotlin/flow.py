"""Kotlin's control flow, and the smart casts that its conditions make."""

import re
from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.kotlin.types import name_of
from muniment.ingest.code.languages.kotlin.values import ValueReader
from muniment.ingest.code.reading.narrowing import Narrowing, NarrowingReader
from muniment.ingest.code.reading.nodes import after, child_of_type, first_part, parts, text_of


class FlowReader(ValueReader, NarrowingReader):
    may_narrow = re.compile(rb"\bis\b")
    operators: ClassVar[Mapping[str, str]] = {"conjunction_expression": "&&", "disjunction_expression": "||"}

    def on_conjunction_expression(self, node: Node) -> Expression:
        with self.block() as scope:
            for operand in parts(node):
                self.visit(operand)
                scope.names.update(self.narrowing(operand, True) if operand.end_byte < node.end_byte else {})
        return builtin("Boolean")

    def on_for_statement(self, node: Node) -> None:
        iterable = self.visit(after(node, "in"))
        with self.block():
            variables = child_of_type(node, "variable_declaration", "multi_variable_declaration")
            self.bind_variables(variables, iterable and ex.Element(iterable))
            self.visit(child_of_type(node, "control_structure_body"))

    def on_if_expression(self, node: Node) -> Expression:
        condition, consequence = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
        self.visit(condition)
        value = self.visit_if(consequence, condition, True)
        other = self.visit_if(node.child_by_field_name("alternative"), condition, False)
        if value == ex.NOTHING:
            self.scope.names.update(self.narrowing(condition, False))
        return either((value, other))

    def on_when_expression(self, node: Node) -> Expression:
        with self.block():
            subject = child_of_type(node, "when_subject")
            variable = child_of_type(subject, "variable_declaration")
            self.bind_variables(variable, self.visit(parts(subject)[-1] if parts(subject) else None))
            entries = (each for each in parts(node) if each.type == "when_entry")
            return either([self._when_entry(entry, name_of(variable or subject)) for entry in entries])

    def _when_entry(self, entry: Node, subject: str) -> Expression:
        conditions = [each.named_child(0) for each in parts(entry) if each.type == "when_condition"]
        for condition in conditions:
            self.visit(condition)
        only = conditions[0] if len(conditions) == 1 else None
        is_test = only is not None and only.type == "type_test" and child_of_type(only, "is")
        with self.block() as scope:
            scope.names.update({subject: self.written_type(only)} if is_test else self.narrowing(only, True))
            return self.visit(child_of_type(entry, "control_structure_body"))

    def on_try_expression(self, node: Node) -> Expression:
        with self.block():
            return next(iter([self.visit(each) for each in parts(node)]), None)

    def on_catch_block(self, node: Node) -> None:
        with self.block():
            self.bind_variables(node, None)
            self.visit(child_of_type(node, "statements"))

    def on_jump_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return ex.NOTHING

    def narrowed_by(self, test: Node) -> Narrowing:
        return self._smart_cast(test, "is")

    def narrowed_by_failing(self, test: Node) -> Narrowing:
        return self._smart_cast(test, "!is")

    def _smart_cast(self, test: Node, operator: str) -> Narrowing:
        subject = first_part(test) if test.type == "check_expression" and child_of_type(test, operator) else None
        is_plain = subject is not None and subject.type in ("simple_identifier", "this_expression")
        return {text_of(subject): self.written_type(test)} if is_plain else {}
