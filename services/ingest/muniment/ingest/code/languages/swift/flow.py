"""Swift's control flow, and the variables that its conditions bind."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.swift.values import ValueReader
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, first_part, parts, text_of


class FlowReader(ValueReader):
    def on_guard_statement(self, node: Node) -> None:
        for rest in self._conditions(node):
            self.visit(rest)

    def on_if_statement(self, node: Node) -> Expression:
        with self.block():
            rest = self._conditions(node)
            value = self.visit(rest.pop(0)) if rest and rest[0].type == "statements" else None
        for other in rest:
            self.visit(other)
        return value

    on_while_statement = on_if_statement

    def _conditions(self, node: Node) -> list[Node]:
        """Read the conditions, which the grammar leaves as a flat list, and return the nodes after them."""
        tokens = [child for child in node.children[1:] if not child.is_extra]
        condition: list[Node] = []
        depth = 0
        for position, token in enumerate(tokens):
            depth += (token.type == "(") - (token.type == ")")
            if depth > 0 or token.type not in (",", "{", "else"):
                condition.append(token)
                continue
            self._condition(condition)
            condition = []
            if token.type != ",":
                return [each for each in tokens[position:] if each.is_named]
        return [each for each in condition if each.is_named]

    def _condition(self, tokens: list[Node]) -> None:
        kinds = [token.type for token in tokens]
        if "=" in kinds[:-1]:
            pattern, value = tokens[: kinds.index("=")], self.visit(tokens[kinds.index("=") + 1])
            if pattern and pattern[-1].type == "type_annotation":
                value = self.visit(pattern.pop())
            self.bind_pattern(pattern, value, binds=False)
        elif kinds == ["value_binding_pattern", "simple_identifier"]:
            self.scope.bind(text_of(tokens[1]), self.visit(tokens[1]))
        else:
            for token in tokens:
                self.visit(token)

    def on_for_statement(self, node: Node) -> None:
        element = ex.Element(self.visit_field(node, "collection"))
        with self.block():
            if item := node.child_by_field_name("item"):
                self.bind_pattern(item.children, element, binds=True)
            self.visit(child_of_type(node, "where_clause"))
            self.visit(child_of_type(node, "statements"))

    def on_switch_statement(self, node: Node) -> Expression:
        subject, results = self.share(self.visit_field(node, "expr")), []
        for entry in children_of_type(node, "switch_entry"):
            with self.block():
                result = None
                for part in parts(entry):
                    if part.type == "switch_pattern":
                        self.bind_pattern((first_part(part) or part).children, subject, binds=False)
                    else:
                        result = self.visit_body(entry) if part.type == "statements" else self.visit(part)
                results.append(result)
        return either(results)

    def on_catch_block(self, node: Node) -> None:
        with self.block() as scope:
            scope.bind("error", builtin("Error"))
            if pattern := node.child_by_field_name("error"):
                self.bind_pattern(pattern.children, builtin("Error"), binds=False)
            self.visit(child_of_type(node, "statements"))

    def on_control_transfer_statement(self, node: Node) -> Expression:
        if child_of_type(node, "return"):
            return self.visit_returned(node)
        self.visit_children(node)
        return ex.NOTHING
