"""Kotlin's control flow, and the smart casts that its conditions make."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.kotlin.types import name_of
from muniment.ingest.code.languages.kotlin.values import ValueReader
from muniment.ingest.code.reading.narrowing import Narrowing
from muniment.ingest.code.reading.reader import child_of_type, parts
from muniment.ingest.code.reading.recorder import text_of
from muniment.ingest.code.reading.typed import after


class FlowReader(ValueReader):
    def on_conjunction_expression(self, node: Node) -> Expression:
        with self.block() as scope:
            for operand in parts(node):
                self.visit(operand)
                scope.names.update(self._narrowing(operand, True) if operand.end_byte < node.end_byte else {})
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
        otherwise = self._narrowing(condition, False)
        value = self._narrowed(consequence, self._narrowing(condition, True))
        other = self._narrowed(node.child_by_field_name("alternative"), otherwise)
        if value == ex.NOTHING:
            self.scope.names.update(otherwise)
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
        narrowed = {subject: self.written_type(only)} if is_test else self._narrowing(only, True)
        return self._narrowed(child_of_type(entry, "control_structure_body"), narrowed)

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

    def _narrowed(self, body: Node | None, narrowed: Narrowing) -> Expression:
        with self.block() as scope:
            scope.names.update(narrowed)
            return self.visit(body)

    def _narrowing(self, condition: Node | None, outcome: bool) -> Narrowing:
        """The smart casts that hold if a condition has this outcome."""
        narrowed: Narrowing = {}
        if condition is None:
            return narrowed
        all_hold = condition.type == ("conjunction_expression" if outcome else "disjunction_expression")
        for node in parts(condition) if all_hold else [condition]:
            subject = node.named_child(0) if node.type == "check_expression" else None
            is_plain = subject is not None and subject.type in ("simple_identifier", "this_expression")
            if is_plain and child_of_type(node, "is" if outcome else "!is"):
                narrowed[text_of(subject)] = self.written_type(node)
        return narrowed
