"""Code that runs only under a condition, and what the condition says about the locals that it tests."""

import re
from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.reading.nodes import field_text, parts
from muniment.ingest.code.reading.reader import Reader

MAX_TESTS = 16
MAX_BYTES = 400

Narrowing = dict[str, Expression]


class NarrowingReader(Reader):
    may_narrow: ClassVar[re.Pattern[bytes]]
    """Most conditions test no type. Those in which this is not found are not looked into."""

    operators: ClassVar[Mapping[str, str]] = {}
    """For a node type that has no field called `operator`, whether it means `!`, `&&` or `||`."""

    def narrowed_by(self, test: Node) -> Narrowing:
        """The values that locals have if this test holds."""
        raise NotImplementedError

    def narrowed_by_failing(self, test: Node) -> Narrowing:
        """The values that locals have if a test such as `x !is T` does not hold."""
        return {}

    def visit_if(self, node: Node | None, condition: Node | None, outcome: bool) -> Expression:
        """Visit code that runs only if the condition has this outcome."""
        if node is None or not (narrowed := self.narrowing(condition, outcome)):
            return self.visit(node)
        with self.block() as scope:
            scope.names.update(narrowed)
            return self.visit(node)

    def narrowing(self, condition: Node | None, outcome: bool) -> Narrowing:
        narrowed: Narrowing = {}
        if condition is None:
            return narrowed
        # Searching the whole of each link in a long chain would take quadratic time.
        end = condition.end_byte
        if not self.may_narrow.search(self.source, max(condition.start_byte, end - MAX_BYTES), end):
            return narrowed
        pending = [(condition, outcome)]
        for node, holds in pending:
            operator = self.operators.get(node.type) or field_text(node, "operator")
            if len(pending) > MAX_TESTS:
                break
            if node.type.startswith("parenthesized") or operator == "!":
                pending += [(inner, holds != (operator == "!")) for inner in parts(node)[-1:]]
            elif operator in (("&&", "and") if holds else ("||", "or")):
                pending += [(side, holds) for side in parts(node)]
            else:
                narrowed |= self.narrowed_by(node) if holds else self.narrowed_by_failing(node)
        return narrowed


def ends_in(statement: Node | None, exits: frozenset[str]) -> bool:
    """Whether a statement, or the last one in a block, is of one of these types."""
    while statement and statement.type.endswith(("block", "compound_statement", "expression_statement")):
        statement = next(reversed(parts(statement)), None)
    return statement is not None and statement.type in exits
