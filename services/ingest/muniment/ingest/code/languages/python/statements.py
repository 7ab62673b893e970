"""Python's imports and control flow. Locals belong to the whole function, so the arms of a branch are joined."""

import re
from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Form, Use
from muniment.ingest.code.expressions import Expression, either
from muniment.ingest.code.languages.python.builds import outcome_of
from muniment.ingest.code.languages.python.values import ValueReader
from muniment.ingest.code.reading.narrowing import Narrowing
from muniment.ingest.code.reading.nodes import child_of_type, field_text, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND, Scope

_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})


class StatementReader(ValueReader):
    may_narrow = re.compile(rb"isinstance")
    operators: ClassVar[Mapping[str, str]] = {"not_operator": "!"}

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.imported: dict[str, Expression] = {}

    def on_import_statement(self, node: Node) -> None:
        for item in node.children_by_field_name("name"):
            if item.type == "aliased_import":
                self.add_import(field_text(item, "alias"), ex.Import(field_text(item, "name")), item, is_private=False)
                continue
            path = text_of(item)
            top = path.partition(".")[0]
            self.use(Use.IMPORT, ex.Import(path), item)
            if self.scope.context.is_local:
                self.scope.bind(top, ex.Import(top))
            else:
                self.declare(top, Form.ALIAS, ex.Import(top))

    def on_import_from_statement(self, node: Node) -> None:
        module = ex.Import("".join(field_text(node, "module_name").split()))
        if child_of_type(node, "wildcard_import"):
            self.add_import(WILDCARD, module, node, is_private=False)
        for item in node.children_by_field_name("name"):
            is_renamed = item.type == "aliased_import"
            name = field_text(item, "name") if is_renamed else text_of(item)
            alias = field_text(item, "alias") if is_renamed else name
            self.imported[alias] = ex.Attribute(module, name)
            self.add_import(alias, self.imported[alias], item, is_private=False)

    def on_global_statement(self, node: Node) -> None:
        for name in map(text_of, parts(node)):
            self.scope.bind(name, ex.Name(name))

    on_return_statement = Reader.visit_return

    def on_assert_statement(self, node: Node) -> None:
        self.visit_children(node)
        self.scope.names.update(self.narrowing(node.named_child(0), True))

    def on_if_statement(self, node: Node) -> None:
        arms: list[Scope | None] = []
        otherwise: Narrowing = {}
        final, is_decided = None, False
        for clause in (node, *node.children_by_field_name("alternative")):
            if clause.type == "else_clause":
                final = clause.child_by_field_name("body")
                break
            condition = clause.child_by_field_name("condition")
            self.visit(condition)
            narrowed = otherwise | self.narrowing(condition, True)
            outcome = None if self.scope.context.is_local else outcome_of(text_of(condition))
            body = clause.child_by_field_name("consequence")
            arms.append(self._arm(body, narrowed, is_variant=is_decided or outcome is False))
            is_decided |= outcome is True
            otherwise |= self.narrowing(condition, False)
        arms.append(self._arm(final, otherwise, is_variant=is_decided))
        live = [arm for arm in arms if arm]
        if len(live) == 1 and live[0].parent is not self.scope and live[0].parent:
            self.scope.names.update(live[0].parent.names)
        self.scope.join(live)

    def on_for_statement(self, node: Node) -> None:
        self.bind_loop(node)
        self._maybe(node.child_by_field_name("body"))
        self._maybe(node.child_by_field_name("alternative"))

    def on_while_statement(self, node: Node) -> None:
        self.visit_field(node, "condition")
        self._maybe(node.child_by_field_name("body"))
        self._maybe(node.child_by_field_name("alternative"))

    def on_except_clause(self, node: Node) -> None:
        *heads, body = parts(node) or [node]
        for head in heads:
            if head.type != "as_pattern":
                self.visit(head)
                continue
            caught = self.visit(head.named_child(0))
            self.bind_target(head.child_by_field_name("alias"), _instances(caught))
        if body is not node and (arm := self._arm(body, {})):
            self.scope.join([arm, self.scope])

    def on_with_item(self, node: Node) -> None:
        item = node.child_by_field_name("value")
        if item is None or item.type != "as_pattern":
            self.visit(item)
            return
        manager = self.visit(item.named_child(0))
        self.bind_target(item.child_by_field_name("alias"), manager and ex.Call(ex.Attribute(manager, "__enter__")))

    def on_case_clause(self, node: Node) -> None:
        with self.block() as arm:
            self.visit_children(node)
        self.scope.join([arm, self.scope])

    def on_case_pattern(self, node: Node) -> None:
        for pattern in parts(node):
            if pattern.type == "dotted_name" and pattern.named_child_count == 1:
                self.scope.bind(text_of(pattern), None)
            elif pattern.type == "class_pattern":
                self.use(Use.TYPE, self.lookup(text_of(pattern.named_child(0))), pattern)
            self.visit(pattern)

    def _maybe(self, body: Node | None) -> None:
        if body:
            with self.block() as arm:
                self.visit(body)
            self.scope.join([arm, self.scope] if arm.names else [])

    def _arm(self, body: Node | None, narrowed: Narrowing, *, is_variant: bool = False) -> Scope | None:
        """Read one arm of a branch, and return its scope unless it never reaches the code after the branch."""
        outer = self.scope
        if narrowed:
            self.scope = Scope(outer, outer.context)
            self.scope.names.update(narrowed)
        arm = self.scope = Scope(self.scope, outer.context)
        first = len(self.definitions)
        self.visit(body)
        for definition in self.definitions[first:] if is_variant else ():
            definition.is_variant = True
        self.scope = outer
        last = body.named_child(body.named_child_count - 1) if body and body.named_child_count else None
        return None if last and last.type in _EXITS else arm

    def narrowed_by(self, test: Node) -> Narrowing:
        match parts(test.child_by_field_name("arguments")):
            case [subject, classes] if field_text(test, "function") == "isinstance" and self._is_narrowable(subject):
                tested = self.annotations.value(classes)
                return {text_of(subject): either(tested.items) if isinstance(tested, ex.Tuple) else tested}
        return {}

    def _is_narrowable(self, subject: Node) -> bool:
        value = self.scope.get(text_of(subject)) if subject.type == "identifier" else UNBOUND
        return value is not UNBOUND and not isinstance(value, ex.Self)


def _instances(classes: Expression) -> Expression:
    return either(map(ex.Typed, classes.items)) if isinstance(classes, ex.Tuple) else ex.Typed(classes)
