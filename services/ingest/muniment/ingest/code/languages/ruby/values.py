"""Ruby's expressions. Every construct has a value, and a bare word that is not a local is a call."""

import re
from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.reading.narrowing import Narrowing, NarrowingReader
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND

SELF = "self"
METHOD = "<method>"
"""A local that holds what `super` calls."""
IN_SUITE = "<in suite>"
"""A local that each `describe` binds."""
STRING = builtin("String")

_TYPE_TESTS = frozenset({"is_a?", "kind_of?", "instance_of?"})
_PATTERNS = frozenset({"left_assignment_list", "destructured_left_assignment", "destructured_parameter"})


class ValueReader(NarrowingReader):
    grammar = "ruby"
    literals: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("integer", "float", "true", "false"), "Numeric"),
        **dict.fromkeys(("simple_symbol", "hash_key_symbol", "character"), "String"),
        **dict.fromkeys(("string_array", "symbol_array"), "Words"),
    }
    nulls = ("nil",)
    wrappers = ("parenthesized_statements", "argument_list", "block_body", "superclass", "in", "pattern")
    blocks = ("then", "else", "do")
    skipped = ("comment", "string_content", "heredoc_content", "uninterpreted", "undef")
    may_narrow = re.compile(rb"(is_a|kind_of|instance_of)\?")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.scope.names[SELF] = None

    def on_self(self, node: Node) -> Expression:
        return self.lookup(SELF)

    def on_constant(self, node: Node) -> Expression:
        self.use(Use.REFERENCE, constant := self.constant(node), node)
        return constant

    on_scope_resolution = on_constant

    def constant(self, node: Node) -> Expression:
        """The value of `A` or `A::B`, without a reference to it."""
        if node.type == "constant":
            return self.free_name(text_of(node))
        if node.type != "scope_resolution":
            return self.visit(node)
        scope = node.child_by_field_name("scope")
        return ex.Attribute(self.constant(scope) if scope else ex.Import(""), field_text(node, "name"))

    def on_instance_variable(self, node: Node) -> Expression:
        this = self.lookup(SELF)
        if self.scope.holder(text_of(node)):
            return self.lookup(text_of(node))
        return ex.Attribute(this, field_name(text_of(node), this)) if this else ex.Untyped(text_of(node)[1:])

    def on_string(self, node: Node) -> Expression:
        if node.descendant_count > 4:
            self.visit_children(node)
        return STRING

    on_regex = on_heredoc_beginning = on_delimited_symbol = on_chained_string = on_string

    def on_array(self, node: Node) -> Expression:
        items = [self.visit(child) for child in parts(node)]
        return builtin("Array", either(items) if items else None)

    def on_right_assignment_list(self, node: Node) -> Expression:
        return ex.Tuple(tuple(self.visit(child) for child in parts(node)))

    def on_hash(self, node: Node) -> Expression:
        self.visit_children(node)
        return builtin("Hash", None)

    def on_pair(self, node: Node) -> None:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        self.visit(key)
        if value:
            self.visit(value)
        elif key and key.type == "hash_key_symbol":
            self.on_identifier(key)

    def on_identifier(self, node: Node) -> Expression:
        value = self.scope.get(text_of(node))
        if isinstance(value, ex.Defined) and value.key.startswith("var:"):
            self.use(Use.REFERENCE, value, node)
        elif value is UNBOUND or (isinstance(value, ex.Defined) and value.key.startswith("fn:")):
            return self.send(node, None, node)
        return value

    def send(self, node: Node, receiver: Node | None, method: Node) -> Expression:
        raise NotImplementedError

    def on_element_reference(self, node: Node) -> Expression:
        indexed, *_ = map(self.visit, node.named_children)
        if isinstance(indexed, ex.Name | ex.Self | ex.Call | ex.Attribute):
            self.use(Use.FUNCTION, ex.Attribute(ex.bounded(indexed), "[]"), node)
        return indexed and ex.Index(indexed)

    def on_body_statement(self, node: Node) -> Expression:
        value: Expression = None
        for statement in node.named_children:
            result = self.visit(statement)
            if statement.type not in ("rescue", "ensure", "comment", "heredoc_body"):
                value = result
        return value

    on_begin = on_body_statement

    on_return = Reader.visit_return

    def on_binary(self, node: Node) -> Expression:
        left, right, operator = (
            node.child_by_field_name("left"),
            node.child_by_field_name("right"),
            field_text(node, "operator"),
        )
        first = self.visit(left)
        if operator in ("&&", "and"):
            return self.visit_if(right, left, True)
        second = self.visit(right)
        if operator in ("||", "or"):
            return either((first, second))
        return first if isinstance(first, ex.Typed) and isinstance(first.type, ex.Builtin) else None

    def on_if(self, node: Node) -> Expression:
        self.visit(condition := node.child_by_field_name("condition"))
        outcome = not node.type.startswith("unless")
        body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        alternative = node.child_by_field_name("alternative")
        with self.block():
            first = self.visit_if(body, condition, outcome)
        if node.type.endswith("modifier") and first is ex.NOTHING:
            self.scope.names.update(self.narrowing(condition, not outcome))
        return either((first, self.visit_if(alternative, condition, not outcome))) if alternative else first

    on_unless = on_elsif = on_conditional = on_if_modifier = on_unless_modifier = on_if

    def narrowed_by(self, test: Node) -> Narrowing:
        classes = parts(test.child_by_field_name("arguments")) if field_text(test, "method") in _TYPE_TESTS else []
        return self._narrow(test.child_by_field_name("receiver"), classes)

    def _narrow(self, subject: Node | None, classes: list[Node]) -> Narrowing:
        is_local = subject and subject.type == "identifier" and self.scope.holder(text_of(subject))
        if not is_local or not classes or any(each.type not in ("constant", "scope_resolution") for each in classes):
            return {}
        return {text_of(subject): either(ex.Typed(self.constant(each)) for each in classes)}

    def on_case(self, node: Node) -> Expression:
        subject = node.child_by_field_name("value")
        values = []
        for arm in parts(node):
            with self.block() as scope:
                patterns = arm.children_by_field_name("pattern") if arm.type == "when" else []
                scope.names.update(self._narrow(subject, [first_part(each) or each for each in patterns]))
                value = self.visit(arm) if arm == subject else self.visit_wrapper(arm)
            values += [] if arm == subject else [value]
        return either(values)

    def on_in_clause(self, node: Node) -> None:
        pending = [node.child_by_field_name("pattern") or node]
        for pattern in pending:
            if pattern.type in ("identifier", "hash_key_symbol"):
                self.scope.declare_or_assign(text_of(pattern), None)
            pending += pattern.named_children
        self.visit_children(node)

    def on_rescue(self, node: Node) -> None:
        classes = [self.visit(each) for each in parts(node.child_by_field_name("exceptions"))]
        caught = either(each and ex.Typed(each) for each in classes) if classes else builtin("StandardError")
        with self.block():
            for variable in parts(node.child_by_field_name("variable")):
                self.assign_to(variable, caught)
            self.visit_field(node, "body")

    def on_for(self, node: Node) -> None:
        values = self.visit_field(node, "value")
        self.assign_to(node.child_by_field_name("pattern"), values and ex.Element(values))
        self.visit_field(node, "body")

    def on_operator_assignment(self, node: Node) -> Expression:
        target = node.child_by_field_name("left")
        if target and target.type == "identifier" and not self.scope.holder(text_of(target)):
            self.scope.declare_or_assign(text_of(target), ex.NOTHING)
        before = self.visit(target) if target and target.type in ("identifier", "call") else ex.NOTHING
        value = self.visit_field(node, "right")
        if field_text(node, "operator") != "||=":
            return None
        self.assign_to(
            target, either((before, value)) if target and target.type == "identifier" else value, is_read=True
        )
        return value

    def assign_to(self, target: Node | None, value: Expression, *, is_read: bool = False) -> None:
        """`is_read` says that the target has been visited already."""
        kind, this = target.type if target else "", self.lookup(SELF)
        if target is None or (is_read and kind == "call"):
            return
        if kind == "identifier":
            self.scope.declare_or_assign(text_of(target), value and self.share(value))
        elif kind == "instance_variable" and (suite := self.scope.holder(IN_SUITE)):
            # A suite's hooks and tests share it like a local.
            suite.bind(text_of(target), value)
        elif kind == "instance_variable" and this and (key := self.scope.context.self_key):
            self.variables.assign(key, field_name(text_of(target), this), value)
        elif kind in _PATTERNS or kind == "rest_assignment":
            for position, item in enumerate(parts(target)):
                self.assign_to(item, ex.Index(value, position) if value and kind in _PATTERNS else None)
        elif kind == "call" and (method := target.child_by_field_name("method")):
            self.record_call(ex.Call(ex.Attribute(self.visit_field(target, "receiver"), f"{text_of(method)}=")), method)
        else:
            self.visit(target)

    def bind_parameters(self, listed: Node | None, first: Expression = None) -> None:
        for position, parameter in enumerate(parts(listed)):
            if parameter.type == "destructured_parameter":
                self.bind_parameters(parameter)
                continue
            self.visit_field(parameter, "value")
            name = field_text(parameter, "name") or text_of(parameter)
            self.scope.bind(name, first if position == 0 and parameter.type == "identifier" else None)

    def read_block(self, block: Node | None, first: Expression = None) -> Expression:
        """Read a block whose first parameter has this value, and give the block's own value."""
        if block is None:
            return None
        with self.block() as scope:
            if listed := block.child_by_field_name("parameters"):
                self.bind_parameters(listed, first)
            else:
                scope.names["_1"] = first
            return self.visit_field(block, "body")

    def on_block(self, node: Node) -> Expression:
        return self.read_block(node)

    on_do_block = on_block

    def on_lambda(self, node: Node) -> Expression:
        with self.block(self.lambda_context()):
            self.bind_parameters(node.child_by_field_name("parameters"))
            self.visit_field(node, "body")
        return builtin("Proc", None)


def field_name(variable: str, this: Expression) -> str:
    """The member that stands for an instance variable. Underscores keep it apart from the method of its name."""
    return ("____" if isinstance(this, ex.TypeOf) else "___") + variable.lstrip("@")
