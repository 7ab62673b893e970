"""Python's expressions."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.python.annotations import Annotations
from muniment.ingest.code.languages.python.repair import without_broken_lines
from muniment.ingest.code.reading.narrowing import NarrowingReader
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.reader import Reader

MAX_ITEMS = 6

_STR, _BOOL = builtin("str"), builtin("bool")
_SOME_KEYWORD = ex.Keyword("")
_NAMED = (ex.Name, ex.Attribute)
_SPECIAL = frozenset({"super", "type", "cast"})
_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_OPERATORS = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__", "|": "__or__", "&": "__and__"}


class ValueReader(NarrowingReader):
    grammar = "python"
    literals: ClassVar[Mapping[str, str]] = {"integer": "int", "float": "int", "true": "bool", "false": "bool"}
    nulls = ("none", "ellipsis")
    attributes: ClassVar[Mapping[str, tuple[str, str]]] = {"attribute": ("object", "attribute")}
    callbacks = ("lambda",)
    spreads = ("list_splat", "dictionary_splat")
    wrappers = ("parenthesized_expression",)
    skipped = ("comment", "future_import_statement", "dotted_name", "type_conversion")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.annotations = Annotations(self)
        self.block_lengths: list[int] = []

    def repair(self, source: bytes) -> bytes:
        return without_broken_lines(source)

    def bind_target(self, target: Node | None, value: Expression) -> None:
        """Assign to a name, or take the value apart for a pattern."""
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self.bind_name(text_of(target), value)
        elif kind in _PATTERNS:
            for position, item in enumerate(parts(target)):
                known = isinstance(value, ex.Tuple) and position < len(value.items)
                part = value.items[position] if known and isinstance(value, ex.Tuple) else ex.Index(value, position)
                self.bind_target(item, part if value else None)
        elif kind in ("as_pattern_target", "parenthesized_expression", "list_splat_pattern", "list_splat"):
            for item in parts(target):
                self.bind_target(item, None if "splat" in kind else value)
        else:
            self.assign_to(target, value)

    def bind_name(self, name: str, value: Expression) -> None:
        self.scope.bind(name, value)

    def assign_to(self, target: Node, value: Expression) -> None:
        """Assign to an attribute or an item."""
        self.visit(target)

    def on_call(self, node: Node) -> Expression:
        children = node.named_children
        function, listed = children[0], children[-1]
        callee, name = self.callee(function)
        arguments = parts(listed) if listed.type == "argument_list" else [listed]
        if isinstance(callee, _NAMED) and callee.name in _SPECIAL:
            match callee:
                case ex.Name("super"):
                    return self.super()
                case ex.Name("type") if len(arguments) == 1:
                    return ex.TypeOf(self.visit(arguments[0]))
                case ex.Name("cast") | ex.Attribute(ex.Name("typing" | "t"), "cast") if len(arguments) == 2:
                    self.visit(arguments[1])
                    return self.annotations.value(arguments[0])
        return self.call(callee, name, arguments)

    def callee(self, node: Node) -> tuple[Expression, Node]:
        kind = node.type
        if kind == "identifier":
            return self.lookup(self.source[node.start_byte : node.end_byte].decode()), node
        if kind != "attribute":
            return self.visit(node), node
        children = node.named_children
        receiver, last = self.visit(children[0]), children[-1]
        name = self.source[last.start_byte : last.end_byte].decode()
        return ex.TypeOf(receiver) if name == "__class__" else ex.Attribute(receiver, name), last

    def label_of(self, argument: Node, value: Expression) -> str:
        return field_text(argument, "name") if argument.type == "keyword_argument" else ""

    def on_keyword_argument(self, node: Node) -> Expression:
        children = node.named_children
        value = self.visit(children[-1])
        # A literal says nothing about the result, and without it many more calls are alike.
        return ex.Keyword(text_of(children[0]), value) if value and not _is_builtin(value) else _SOME_KEYWORD

    def on_block(self, node: Node) -> None:
        statements = parts(node)
        self.block_lengths.append(len(statements))
        for statement in statements:
            if statement.type == "expression_statement":
                self.visit_children(statement)
            else:
                self.visit(statement)

    def on_string(self, node: Node) -> Expression:
        if node.descendant_count > 4:
            for child in node.named_children:
                if child.type == "interpolation":
                    self.visit_children(child)
        return _STR

    def on_concatenated_string(self, node: Node) -> Expression:
        self.visit_children(node)
        return _STR

    def on_comparison_operator(self, node: Node) -> Expression:
        self.visit_children(node)
        return _BOOL

    on_not_operator = on_comparison_operator

    def on_binary_operator(self, node: Node) -> Expression:
        left = self.visit_field(node, "left")
        self.visit_field(node, "right")
        if _is_builtin(left):
            return left
        method = _OPERATORS.get(field_text(node, "operator"))
        return ex.bounded(ex.Call(ex.Attribute(left, method))) if left and method else None

    def on_boolean_operator(self, node: Node) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        return either((self.visit(left), self.visit_if(right, left, field_text(node, "operator") == "and")))

    def on_conditional_expression(self, node: Node) -> Expression:
        match parts(node):
            case [first, condition, second]:
                self.visit(condition)
                return either((self.visit_if(first, condition, True), self.visit_if(second, condition, False)))
        return self.visit_children(node)

    on_await = Reader.visit_await

    def on_yield(self, node: Node) -> None:
        value = self.visit_wrapper(node)
        delegates = any(child.type == "from" for child in node.children)
        self.scope.context.yields.append(value and ex.Element(value) if delegates else value)

    def on_named_expression(self, node: Node) -> Expression:
        value = self.visit_field(node, "value")
        self.bind_target(node.child_by_field_name("name"), value)
        return value

    def on_subscript(self, node: Node) -> Expression:
        value = self.visit_field(node, "value")
        index = node.child_by_field_name("subscript")
        for each in node.children_by_field_name("subscript"):
            self.visit(each)
        if not value:
            return None
        if index is None or index.type == "slice":
            return value
        digits = text_of(index) if index.type == "integer" else ""
        return ex.Index(value, int(digits) if digits.isdigit() and len(digits) < 3 else None)

    def on_tuple(self, node: Node) -> Expression:
        items = [self.visit(child) for child in parts(node)]
        return ex.Tuple(tuple(items)) if len(items) <= MAX_ITEMS else builtin("list", None)

    on_expression_list = on_tuple

    def on_list(self, node: Node) -> Expression:
        items = [self.visit(child) for child in parts(node)]
        return builtin("list", either(items) if 0 < len(items) <= MAX_ITEMS else None)

    on_set = on_list

    def on_dictionary(self, node: Node) -> Expression:
        values = [self.visit(child) for child in parts(node)]
        return builtin("dict", None, either(values) if 0 < len(values) <= MAX_ITEMS else None)

    def on_pair(self, node: Node) -> Expression:
        return self.visit_wrapper(node)

    def on_list_comprehension(self, node: Node) -> Expression:
        return builtin("list", self._comprehension(node))

    on_set_comprehension = on_generator_expression = on_list_comprehension

    def on_dictionary_comprehension(self, node: Node) -> Expression:
        return builtin("dict", None, self._comprehension(node))

    def _comprehension(self, node: Node) -> Expression:
        with self.block(self.lambda_context()):
            for clause in parts(node)[1:]:
                if clause.type == "for_in_clause":
                    self.bind_loop(clause)
                else:
                    self.visit(clause)
                    self.scope.names.update(self.narrowing(clause.named_child(0), True))
            return self.visit_field(node, "body")

    def bind_loop(self, node: Node) -> None:
        iterable = self.visit_field(node, "right")
        self.bind_target(node.child_by_field_name("left"), ex.Element(iterable) if iterable else None)

    def on_lambda(self, node: Node) -> Expression:
        parameters = parts(node.child_by_field_name("parameters"))
        for parameter in parameters:
            self.visit_field(parameter, "value")
        return self.visit_lambda(
            [(parameter_name(each), None) for each in parameters], node.child_by_field_name("body")
        )


def _is_builtin(value: Expression) -> bool:
    return isinstance(value, ex.Typed) and isinstance(value.type, ex.Builtin) and not any(value.arguments)


def parameter_name(node: Node) -> str:
    while node.type != "identifier" and node.named_child_count:
        node = node.named_children[0]
    return text_of(node)
