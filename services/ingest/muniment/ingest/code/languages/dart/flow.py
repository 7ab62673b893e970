"""Dart's statements, and the promotions that its conditions make."""

from collections.abc import Sequence

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.dart.types import name_of
from muniment.ingest.code.languages.dart.values import ValueReader
from muniment.ingest.code.reading.narrowing import MAX_TESTS, Narrowing
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, parts, text_of
from muniment.ingest.code.reading.typed import RESULT

_EXITS = (b"return", b"throw", b"continue", b"break", b"rethrow")


def split(nodes: Sequence[Node], token: str) -> tuple[Sequence[Node], Sequence[Node]]:
    """The siblings before and after the first token of this type."""
    at = next((position for position, node in enumerate(nodes) if node.type == token), len(nodes))
    return nodes[:at], nodes[at + 1 :]


class FlowReader(ValueReader):
    def on_block(self, node: Node) -> None:
        with self.block():
            self.visit_children(node)

    on_for_statement = on_for_element = on_block

    def on_initialized_variable_definition(self, node: Node) -> None:
        declared = self.written_type(split(node.children, "identifier")[0])
        for variable in (node, *children_of_type(node, "initialized_identifier")):
            value = self.value_of(split(split(variable.children, "=")[1], ",")[0], declared)
            self.scope.bind(name_of(variable), declared or self.share(value))

    def on_pattern_variable_declaration(self, node: Node) -> None:
        pattern, value = split(node.children, "=")
        if pattern:
            self.bind_pattern(pattern[-1], self.share(self.value_of(value)), declares=True)

    def on_for_loop_parts(self, node: Node) -> None:
        variable, iterable = split(node.children, "in")
        if not (variable and iterable):
            self.visit_children(node)
            return
        element = ex.Element(self.share(self.value_of(iterable)))
        if variable[-1].type == "identifier":
            self.scope.bind(text_of(variable[-1]), self.written_type(variable) or element)
        else:
            self.bind_pattern(variable[-1], element, declares=True)

    def on_try_statement(self, node: Node) -> None:
        children, caught = node.children, None
        for position, child in enumerate(children):
            if child.type == "on":
                caught = self.written_type(children[position : position + 5])
            elif child.type == "block":
                with self.block() as scope:
                    for order, name in enumerate(parts(child_of_type(children[position - 1], "catch_parameters"))):
                        scope.bind(text_of(name), ex.FOREIGN if order else caught)
                    self.visit(child)
                caught = None
            elif child.type == "finally_clause":
                self.visit(child)

    def on_return_statement(self, node: Node) -> None:
        self.scope.context.returns.append(self.value_of(node.children, self.local(RESULT)))

    def on_switch_statement(self, node: Node) -> Expression:
        subject, results = self.share(self.visit_field(node, "condition")), []
        for case in parts(child_of_type(node, "switch_block")) or children_of_type(node, "switch_expression_case"):
            with self.block():
                results.append(self._match(case.children, subject))
        return either(results)

    on_switch_expression = on_switch_statement

    def _match(self, nodes: Sequence[Node], subject: Expression) -> Expression:
        """Bind the patterns among the nodes, and read the rest."""
        for pattern in (each for each in nodes if each.type.endswith("_pattern")):
            self.bind_pattern(pattern, subject)
        return self.value_of([each for each in nodes if not each.type.endswith("_pattern")])

    def on_if_statement(self, node: Node) -> None:
        chosen, otherwise = split(node.children, "else")
        header, body = split(chosen, ")")
        condition, pattern = split(header[2:], "case")
        with self.block() as scope:
            self._match(pattern, self.value_of(condition))
            scope.names.update(self._promotions(condition, True))
            self.sequence(body)
        promoted = self._promotions(condition, False)
        self._promoted(otherwise, promoted)
        if promoted and body and self._leaves(body[-1]):
            self.scope.names.update(promoted)

    on_if_element = on_if_statement

    def on_conditional_expression(self, node: Node) -> Expression:
        condition, rest = split(node.children, "?")
        self.sequence(condition)
        sides = zip(split(rest, ":"), (True, False), strict=True)
        return either([self._promoted(side, self._promotions(condition, outcome)) for side, outcome in sides])

    def on_logical_and_expression(self, node: Node) -> Expression:
        is_and = node.type == "logical_and_expression"
        left, right = split(node.children, "logical_and_operator" if is_and else "logical_or_operator")
        self.sequence(left)
        self._promoted(right, self._promotions(left, is_and))
        return builtin("bool")

    on_logical_or_expression = on_logical_and_expression

    def _promoted(self, nodes: Sequence[Node], promotions: Narrowing) -> Expression:
        with self.block() as scope:
            scope.names.update(promotions)
            return self.value_of(nodes)

    def _promotions(self, condition: Sequence[Node], outcome: bool) -> Narrowing:
        """The types that variables have if a condition has this outcome."""
        promotions: Narrowing = {}
        joint = "logical_and_expression" if outcome else "logical_or_expression"
        pending = list(condition)
        for node in pending:
            if node.type == joint and len(pending) < MAX_TESTS:
                pending += parts(node)
            elif node.type == "type_test_expression" and node.named_child_count == 2:
                test = node.children[-1]
                if (text_of(test.child(0)) == "is") == outcome and (name := name_of(node)):
                    promotions[name] = self.visit(test)
        return promotions

    def _leaves(self, statement: Node) -> bool:
        last = next(reversed(parts(statement)), statement) if statement.type == "block" else statement
        return self.source.startswith(_EXITS, last.start_byte)
