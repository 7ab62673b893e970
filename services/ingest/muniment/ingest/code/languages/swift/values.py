"""Swift's expressions."""

import re
from collections.abc import Callable, Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.swift.types import TypeReader, name_of
from muniment.ingest.code.reading.branches import with_all_branches
from muniment.ingest.code.reading.masks import overwritten
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.typed import RESULT

_OPERATIONS = ("additive_expression", "multiplicative_expression", "prefix_expression")
"""The grammar reads `a + b.c()` as `(a + b).c()`, and `!f()` as `(!f)()`."""
_UNKNOWN_TO_GRAMMAR = (
    (re.compile(rb"(\(\))(?=[,)])(?:(?<=\(\(\))|(?<=[,:] \(\)))"), b"V"),
    (re.compile(rb"(<(?<=\w<)[A-Z][\w, ]{0,80}+>)\.[a-z]"), b""),
    (re.compile(rb"= (consume) \w"), b""),
    (re.compile(rb"= (#)\w++(?!\()"), b""),
    (re.compile(rb"@\w++(\(\))"), b""),
    (re.compile(rb"throws(\([\w. ]++\))"), b""),
    (re.compile(rb" in (try) "), b""),
    (re.compile(rb"\n[ \t]++(& [A-Z][\w.]*+)(?=\r?\n)"), b""),
    (re.compile(rb"for (try) await "), b""),
    (re.compile(rb"(await)(?<=[\s(]await) [\w(]"), b""),
    (re.compile(rb"nonisolated(\(\w++\))"), b""),
    (re.compile(rb"(sending)(?<=[:>] sending) [\w(\[@]"), b""),
)
_PASS_ON = ("array_literal", "ternary_expression")
"""What is expected of these says what is expected of their parts."""
_CALLS = ("call_expression", "constructor_expression")
_IMPLIED = re.compile(rb"\.(\w+)")
_MAX_SHORTHANDS = 3


class ValueReader(TypeReader):
    grammar = "swift"
    has_overloads = True
    names = ("simple_identifier",)
    literals: ClassVar[Mapping[str, str]] = {
        "integer_literal": "Int",
        "hex_literal": "Int",
        "real_literal": "Double",
        "boolean_literal": "Bool",
    }
    wrappers = (
        *("try_expression", "await_expression", "directly_assignable_expression", "interpolated_expression"),
        *("optional_type", "opaque_type", "existential_type", "type_annotation", "inheritance_specifier"),
    )
    blocks = ("statements",)
    skipped = ("comment", "multiline_comment", "statement_label", "value_binding_pattern", "tuple_type_item")

    def mask(self, source: bytes) -> bytes:
        return with_all_branches(overwritten(source, _UNKNOWN_TO_GRAMMAR))

    def on_line_string_literal(self, node: Node) -> Expression:
        self.visit_children(node)
        return builtin("String")

    on_multi_line_string_literal = on_raw_string_literal = on_line_string_literal

    def on_self_expression(self, node: Node) -> Expression:
        return self.this()

    def on_super_expression(self, node: Node) -> Expression:
        return self.super()

    def lookup(self, name: str) -> Expression:
        if name == "Self" or self.scope.holder(f"<{name}>"):
            return self.type_name(name)
        return super().lookup(name.strip("`"))

    on_simple_identifier = Reader.visit_looked_up

    def is_callback(self, argument: Node) -> bool:
        """Besides closures, `.member` and key paths take their meaning from what is expected."""
        value = _value_of(argument)
        return value.type in _PASS_ON or self.source.startswith((b"{", b".", b"\\."), value.start_byte)

    def shape_of(self, callback: Node) -> Expression:
        value = _value_of(callback)
        if implied := _IMPLIED.match(self.source, value.start_byte):
            return _labelled(callback, ex.Implied(implied[1].decode()))
        return _labelled(callback, ex.Lambda() if value.type == "lambda_literal" else None)

    def visit_argument(self, argument: Node) -> Expression:
        value = self.visit(_value_of(argument))
        # What `.member` stands for depends on the choice of overload, so only its name takes part in that choice.
        is_implied = self.is_callback(argument) and not isinstance(value, ex.Lambda | ex.Typed)
        return self.shape_of(argument) if is_implied else _labelled(argument, value)

    def on_value_argument(self, node: Node) -> Expression:
        return self.visit_field(node, "value")

    def on_attribute(self, node: Node) -> None:
        """One with arguments makes a property wrapper."""
        named, *rest = parts(node) or [node.children[0]]
        wrapper = self.visit(named)
        if arguments := [each for each in rest if not ((after := each.next_sibling) and after.type == ":")]:
            self.call(ex.TypeOf(wrapper), named, arguments)

    def callee(self, node: Node) -> tuple[Expression, Node]:
        if node.type == "prefix_expression" and field_text(node, "operation") == ".":
            expected, self.expected = self.share(self.expected), None
            name = node.child_by_field_name("target") or node
            return _member(expected and ex.TypeOf(expected), text_of(name)), name
        if node.type in _OPERATIONS:
            return self.callee(self._last_operand(node))
        if node.type == "navigation_expression":
            return self._navigate(node)
        if node.type == "array_literal" and node.named_child_count == 1:
            return ex.TypeOf(builtin("Array", ex.Typed(self.visit_wrapper(node)))), node
        return super().callee(node)

    def _last_operand(self, node: Node) -> Node:
        self.visit_field(node, "lhs")
        return node.children[-1]

    def _navigate(self, node: Node) -> tuple[Expression, Node]:
        target = node.child_by_field_name("target")
        while target and target.type in _OPERATIONS and field_text(target, "operation") != ".":
            target = self._last_operand(target)
        receiver = self.visit(target)
        if target and target.type == "user_type":
            receiver = ex.TypeOf(receiver)
        name = (node.child_by_field_name("suffix") or node).child_by_field_name("suffix")
        if name is None:
            return None, node
        if target and target.type == "super_expression" and text_of(name) == "init":
            return self.delegated_type(is_base=True), name
        if target and target.type == "self_expression" and text_of(name) == "init":
            return ex.TypeOf(receiver), name
        return _member(receiver, text_of(name)), name

    def on_navigation_expression(self, node: Node) -> Expression:
        if self.source.startswith(b"\\.", node.start_byte):
            expected, self.expected = self.expected, None
            return self.key_path(expected and ex.Input(expected, 0), node)
        return self.visit_attribute(node)

    def on_prefix_expression(self, node: Node) -> Expression:
        return self.visit_attribute(node) if field_text(node, "operation") == "." else self.visit_wrapper(node)

    def on_postfix_expression(self, node: Node) -> Expression:
        return self.visit_field(node, "target")

    def on_call_expression(self, node: Node) -> Expression:
        function, suffix = first_part(node), child_of_type(node, "call_suffix", "constructor_suffix")
        if function is None or suffix is None:
            return self.visit_children(node)
        listed, closures = child_of_type(suffix, "value_arguments"), children_of_type(suffix, "lambda_literal")
        if listed is None and function.type in _CALLS and function.named_child_count == 2:
            # The grammar may read `f(a) { b }` as two calls.
            function, suffix = function.named_children
            listed = child_of_type(suffix, "value_arguments")
            closures = [*children_of_type(suffix, "lambda_literal"), *closures]
        arguments = [*parts(listed), *closures]
        if listed and self.source.startswith(b"[", listed.start_byte):
            container = self.visit(function)
            self.visit(listed)
            return container and ex.Index(container)
        if function.type == "user_type":
            return self.call(ex.TypeOf(self.visit(function)), function, arguments)
        callee, name = self.callee(function)
        if arguments and arguments[0].child_by_field_name("reference_specifier"):
            self.use(Use.FUNCTION, callee, name)
            return None
        if isinstance(callee, ex.Name) and callee.name == "type" and len(arguments) == 1:
            return ex.TypeOf(self.visit_field(arguments[0], "value"))
        if function.type == "simple_identifier" and self._is_hidden(text_of(function), arguments):
            callee = self.free_name(text_of(function))
        return self.call(callee, name, arguments)

    on_constructor_expression = on_call_expression

    def _is_hidden(self, name: str, arguments: list[Node]) -> bool:
        """A closure takes no labels, so such a call means a function that a local of the same name hides."""
        is_labelled = any(each.child_by_field_name("name") for each in arguments if each.type == "value_argument")
        return is_labelled and not isinstance(self.lookup(name), ex.Defined | ex.TypeOf)

    def on_lambda_literal(self, node: Node) -> Expression:
        signature = node.child_by_field_name("type")
        parameters = parts(child_of_type(signature, "lambda_function_type_parameters"))

        def read(expected: Callable[[int], Expression]) -> Expression:
            for capture in parts(node.child_by_field_name("captures")):
                if value := capture.child_by_field_name("value"):
                    self.scope.bind(field_text(capture, "name"), self.visit(value))
            for position in range(0 if parameters else _MAX_SHORTHANDS):
                self.scope.names[f"${position}"] = expected(position)
            for position, each in enumerate(parameters):
                self.scope.bind(name_of(each), self.type_after(each, ":") or expected(position))
            if written := signature and self.type_after(signature, "->"):
                self.scope.names[RESULT] = written
            result = self.visit_body(node)
            return written or result

        return self.read_lambda(read, len(parameters))

    def visit_body(self, node: Node) -> Expression:
        """A body of one expression returns it."""
        statements = parts(body := child_of_type(node, "statements"))
        return self.visit_expecting(statements[0], self.local(RESULT)) if len(statements) == 1 else self.visit(body)

    def on_array_literal(self, node: Node) -> Expression:
        expected, self.expected = self.share(self.expected), None
        items = [self.visit_expecting(each, expected and ex.Element(expected)) for each in parts(node)]
        return builtin("Array", items[0] if items and not self.is_callback(parts(node)[0]) else None)

    def on_tuple_expression(self, node: Node) -> Expression:
        items = [self.visit(each) for each in node.children_by_field_name("value")]
        return items[0] if len(items) == 1 else ex.Tuple(tuple(items))

    def on_as_expression(self, node: Node) -> Expression:
        self.visit_field(node, "expr")
        return self.visit(node.children[-1])

    def on_nil_coalescing_expression(self, node: Node) -> Expression:
        value = self.visit_field(node, "value")
        other = self.visit_expecting(node.child_by_field_name("if_nil"), value)
        return value or other

    def on_ternary_expression(self, node: Node) -> Expression:
        expected, self.expected = self.share(self.expected), None
        self.visit_field(node, "condition")
        return either(
            [self.visit_expecting(node.child_by_field_name(side), expected) for side in ("if_true", "if_false")]
        )

    def on_equality_expression(self, node: Node) -> Expression:
        self.visit_expecting(node.child_by_field_name("rhs"), self.visit_field(node, "lhs"))
        return builtin("Bool")

    def on_assignment(self, node: Node) -> None:
        self.visit_expecting(node.child_by_field_name("result"), self.visit_field(node, "target"))


def _member(receiver: Expression, name: str) -> Expression:
    return receiver if name in ("self", "init") else ex.Attribute(receiver, name.strip("`"))


def _value_of(argument: Node) -> Node:
    return (argument.child_by_field_name("value") if argument.type == "value_argument" else None) or argument


def _labelled(argument: Node, value: Expression) -> Expression:
    """The value as an argument. Only a trailing closure and an attribute's arguments have no node around them."""
    if argument.type == "value_argument":
        label = field_text(argument, "name").strip("`")
    elif argument.type == "lambda_literal":
        label = ex.TRAILING
    else:
        colon = argument.prev_sibling
        label = text_of(colon.prev_sibling) if colon and colon.type == ":" else ""
    return ex.Keyword(label, value) if label else value
