"""Dart's expressions. The grammar gives `a.b(c)` no node: its start and its selectors are siblings."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.dart.mask import TYPE_ARGUMENT, masked
from muniment.ingest.code.languages.dart.types import TypeReader, name_of
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, first_part, parts, text_of
from muniment.ingest.code.reading.specs import Block, spec_block
from muniment.ingest.code.reading.symbols import Stretch
from muniment.ingest.code.reading.typed import RESULT

_MEMBERS = frozenset({"unconditional_assignable_selector", "conditional_assignable_selector", "cascade_selector"})
_SELECTORS = _MEMBERS | {"selector", "argument_part", "cascade_section"}
_NAMES = ("identifier", "identifier_dollar_escaped")
_SPECS = {
    "group": Block.SUITE,
    **dict.fromkeys(("test", "testWidgets", "blocTest"), Block.TEST),
    **dict.fromkeys(("setUp", "setUpAll", "tearDown", "tearDownAll"), Block.HOOK),
}


class ValueReader(TypeReader):
    grammar = "dart"
    names = _NAMES
    literals: ClassVar[Mapping[str, str]] = {
        "decimal_integer_literal": "int",
        "decimal_floating_point_literal": "double",
        "true": "bool",
        "false": "bool",
        "void_type": "void",
    }
    nulls = ("null_literal",)
    callbacks = ("function_expression",)
    skipped = ("comment", "documentation_comment", "label", "break_statement", "continue_statement")

    def mask(self, source: bytes) -> bytes:
        return masked(source)

    def visit_children(self, node: Node) -> Expression:
        self.sequence(node.children)
        return None

    def value_of(self, nodes: Sequence[Node], expected: Expression = None) -> Expression:
        values = self.sequence(nodes, expected)
        return values[-1] if values else None

    def on_parenthesized_expression(self, node: Node) -> Expression:
        return self.value_of(node.children)

    on_unary_expression = on_assignable_expression = on_type_cast_expression = on_parenthesized_expression

    def sequence(self, nodes: Sequence[Node], expected: Expression = None) -> list[Expression]:
        values, position = [], 0
        while position < len(nodes):
            node, end = nodes[position], position + 1
            if node.type == "type_identifier":
                end = self.type_at(nodes, position)[1]
            elif node.is_named and (node.is_error or not node.is_extra):
                while end < len(nodes) and (nodes[end].type in _SELECTORS or nodes[end].is_extra):
                    end += 1
                chain = nodes[position:end]
                values.append(self._chain(chain, expected) if chain[1:] else self.visit_expecting(node, expected))
            position = end
        return values

    def _chain(self, nodes: Sequence[Node], expected: Expression) -> Expression:
        start, *selectors = nodes
        if start.type not in _NAMES:
            value = self.visit_expecting(start, expected)
            if start.type != "function_expression" or not isinstance(value, ex.Lambda):
                return self._select(value, None, selectors)
            # The grammar ends the function in `() => a..b()..c()` after `b`.
            self._select(None, None, selectors[:1])
            self._select(value.returns, None, selectors[1:])
            return value
        value = self.lookup(text_of(start))
        with self._spec(start, selectors[0]) if isinstance(value, ex.Name) and value.name in _SPECS else nullcontext():
            return self._select(value, start, selectors, is_local=not isinstance(value, ex.Name | ex.Defined))

    def _select(
        self, value: Expression, name: Node | None, selectors: Sequence[Node], *, is_local: bool = False
    ) -> Expression:
        """Apply selectors to a value. `name` is its last name, whose use is recorded once it is known to be no call."""
        for selector in selectors:
            step = (first_part(selector) if selector.type == "selector" else selector) or selector
            if step.type == "argument_part":
                arguments = parts(child_of_type(step, "arguments"))
                value = self.call(value, name or step, arguments, self._type_arguments(step, name))
                name = None
                continue
            if step.type not in _MEMBERS and step.type != "cascade_section":
                self.visit(step)
                continue
            if name and not is_local:
                self.use(Use.REFERENCE, value, name)
            name, is_local = child_of_type(step, "identifier"), False
            if step.type == "cascade_section":
                value, name = self.share(value), None
                self._cascade(value, step)
            elif name:
                # `f.call()` is `f()`.
                value = value if text_of(name) == "call" else ex.Attribute(ex.bounded(value), text_of(name))
            else:
                self.visit_children(step)
                value = value and ex.Index(value)
        if name and not is_local:
            self.use(Use.REFERENCE, value, name)
        return value

    def _type_arguments(self, call: Node, name: Node | None) -> tuple[Expression, ...]:
        if listed := child_of_type(call, "type_arguments"):
            return self.types(listed.children)
        if name and (hidden := TYPE_ARGUMENT.match(self.source, name.end_byte)):
            return (self.named_type(self.dotted_type(hidden[1].decode().split(".")), name),)
        return ()

    def _cascade(self, receiver: Expression, section: Node) -> None:
        children = section.children[1:]
        end = next((at for at, child in enumerate(children) if child.type not in _SELECTORS), len(children))
        if len(children) == 1 and (name := child_of_type(children[0], "identifier")):
            # Only reading a member would be pointless, so the grammar has cut off the arguments.
            self.call(ex.Attribute(receiver, text_of(name)), name, [])
        else:
            self.sequence(children[end:], self._select(receiver, None, children[:end]))

    def _spec(self, name: Node, selector: Node) -> AbstractContextManager[None]:
        """The test, suite or hook that a call declares, if it has a title and a callback."""
        arguments = parts(child_of_type(first_part(selector), "arguments"))
        block = _SPECS[text_of(name)]
        is_titled = bool(arguments) and child_of_type(arguments[0], "string_literal") is not None
        if not (is_titled or block is Block.HOOK) or not any(map(self.is_callback, arguments)):
            return nullcontext()
        title = re.sub(r"""['"]\s*['"]""", "", text_of(arguments[0])).strip("'\"") if is_titled else text_of(name)
        whole = Stretch(name.start_byte, selector.end_byte, name.start_point, selector.end_point)
        return spec_block(self, block, title, whole)

    def is_callback(self, argument: Node) -> bool:
        if argument.type.endswith("argument"):
            return child_of_type(argument, *self.callbacks) is not None
        return super().is_callback(argument)

    def shape_of(self, callback: Node) -> Expression:
        return ex.Keyword(label, ex.Lambda()) if (label := name_of(child_of_type(callback, "label"))) else ex.Lambda()

    def on_argument(self, node: Node) -> Expression:
        return self.value_of(node.children, self.expected)

    def on_named_argument(self, node: Node) -> Expression:
        return ex.Keyword(name_of(node.child(0)), self.value_of(node.children[1:], self.expected))

    def on_this(self, node: Node) -> Expression:
        return self.this()

    def on_super(self, node: Node) -> Expression:
        return self.super()

    def on_string_literal(self, node: Node) -> Expression:
        for substitution in children_of_type(node, "template_substitution"):
            self.visit(substitution)
        return builtin("String")

    def on_new_expression(self, node: Node) -> Expression:
        names = [each for each in parts(node) if each.type in ("type_identifier", "identifier")]
        path, listed = self.dotted_type([text_of(each) for each in names]), child_of_type(node, "type_arguments")
        arguments = parts(child_of_type(node, "arguments"))
        return self.call(path, names[-1] if names else node, arguments, self.types(listed.children) if listed else ())

    on_const_object_expression = on_constructor_invocation = on_new_expression

    def on_function_expression(self, node: Node) -> Expression:
        listed = node.child_by_field_name("parameters")

        def read(expected: Callable[[int], Expression]) -> Expression:
            for position, parameter in enumerate(self.parameters(listed)):
                self.scope.bind(parameter.name, parameter.value or expected(position))
            return self.visit_field(node, "body")

        return self.read_lambda(read, len(parts(listed)))

    def on_function_body(self, node: Node) -> Expression:
        return self.value_of(node.children, self.local(RESULT))

    on_function_expression_body = on_function_body

    def on_await_expression(self, node: Node) -> Expression:
        value = self.value_of(node.children)
        return value and ex.Unwrap(value)

    def on_if_null_expression(self, node: Node) -> Expression:
        return next(filter(None, self.sequence(node.children)), None)

    def on_throw_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return ex.NOTHING

    def on_list_literal(self, node: Node) -> Expression:
        listed = child_of_type(node, "type_arguments")
        arguments = self.types(listed.children) if listed else ()
        items = self.sequence([each for each in node.children if each.type not in ("type_arguments", "const_builtin")])
        if node.type == "list_literal":
            return builtin("List", *(arguments or items[:1]))
        return builtin("Set" if len(arguments) == 1 else "Map", *arguments)

    on_set_or_map_literal = on_list_literal

    def on_assignment_expression(self, node: Node) -> Expression:
        target = self.visit(node.child(0))
        return self.value_of(node.children[1:], target)
